// The charts of a span of time.

import { html, svg } from "../dom.js";
import { card, widthOf } from "../parts.js";
import { moment } from "../time.js";
import { unknown } from "../words.js";
import { cursor, keyListeners, pointerListeners, selection } from "./gestures.js";
import { bands, links, marksOf } from "./marks.js";
import { bottom, left, right, timeScale, timeTicks, valueTicks } from "./scale.js";
import { pathOf, seriesOf } from "./series.js";

/**
 * @import { Measure, Series } from "./series.js"
 * @typedef {object} Scene what all the charts of a view show
 * @property {Span} span
 * @property {Samples} history
 * @property {Timeline} timeline
 * @property {Time} now
 * @property {boolean} [live] the span ends now, so the legend gives the latest values
 * @property {boolean} [target] the first chart is to be brought into sight
 */
/** @typedef {Scene & {marks: import("./marks.js").Mark[]}} MarkedScene */

const titles = { load: "Load", fps: "Frames a second", units: "AI units", lag: "Script lag, in seconds", players: "Players" };
const plotHeight = 130;
const help = "Arrow keys move the cursor, and select with Shift. Enter zooms in, and minus zooms out.";

/** The lines are worked out once, since the cursor has the charts drawn at each move.
 * @param {Measure[]} measures @param {Scene} scene @param {"" | "wide"} [width] @returns {() => Child} */
export function charts(measures, scene, width = "") {
  const marks = marksOf(scene.timeline, scene.now).filter((mark) => mark.until >= scene.span.after && mark.since <= scene.span.before);
  const drawers = measures.map((measure, i) => chart(measure, { ...scene, marks }, i === 0));
  return () => drawers.map((draw, i) => {
    const content = draw();
    return content && card(titles[measures[i]], content, width);
  });
}

/** @param {Measure} measure @param {MarkedScene} scene @param {boolean} first @returns {() => Child} */
function chart(measure, scene, first) {
  const { span, history } = scene;
  const series = seriesOf(history.samples, measure);
  if (series.length === 0 && !first) return () => undefined;
  const id = `${measure}-chart`;
  const times = history.samples.map((sample) => sample.time);
  const reach = Math.max(2.5 * history.step, (span.before - span.after) / 200);
  /** @param {Time} time */
  const snap = (time) => {
    const nearest = times.reduce((a, b) => Math.abs(a - time) <= Math.abs(b - time) ? a : b, Infinity);
    return Math.abs(nearest - time) <= reach ? nearest : time;
  };
  /** @type {{width: number, draw: (time?: Time) => Child} | undefined} */
  let drawn;

  return () => {
    const width = widthOf(id);
    if (width > 0 && drawn?.width !== width) drawn = { width, draw: plot(series, scene, width, snap, first) };
    const pointed = cursor ?? span.at;
    const read = pointed ?? (scene.live ? span.before : undefined);
    return html("div.chart", {
      id, tabindex: 0, role: "group", "aria-label": `${titles[measure]}. ${help}`, "data-target": first && scene.target, ...keyListeners(span, times),
    }, drawn?.draw(cursor && snap(cursor)), legend(series, read && snap(read), scene.now, first));
  };
}

/** @param {Series[]} series @param {MarkedScene} scene @param {number} width @param {(time: Time) => Time} snap @param {boolean} first */
function plot(series, { span, history, marks, now }, width, snap, first) {
  const top = parseInt(getComputedStyle(document.body).getPropertyValue("--control"));
  const floor = top + plotHeight;
  const scale = timeScale(span, width);
  const values = valueTicks(Math.max(0, ...series.map((line) => Math.max(...line.values.values()))));
  const y = (/** @type {number} */ value) => floor - (plotHeight - 6) * value / values[values.length - 1];
  const paths = series.map((line) => ({ class: `line ${line.look}`, d: pathOf(line, history.step, scale.x, y) }));
  const ticks = timeTicks(scale);
  /** @param {string} look @param {Time} time */
  const upright = (look, time) => svg("line", { class: look, x1: scale.x(time), x2: scale.x(time), y1: top, y2: floor });
  /** @param {number} from @param {number} to */
  const box = (from, to) => ({ x: Math.min(from, to), width: Math.abs(to - from), y: top, height: plotHeight });

  return (/** @type {Time | undefined} */ time) => svg("svg", { height: floor + bottom },
    svg("g", { "aria-hidden": true },
      bands(marks, scale, top, floor),
      values.map((value) => [
        svg("line", { x1: left, x2: width - right, y1: y(value), y2: y(value) }),
        svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, value)]),
      ticks.map((tick) => svg("text", { x: scale.x(tick.time), y: floor + 16, "text-anchor": "middle" }, tick.label))),
    svg("g", { "aria-hidden": true }, paths.map((path) => svg("path", path))),
    svg("g", { "aria-hidden": true },
      selection && svg("rect", { class: "selection", ...box(scale.x(selection[0]), scale.x(selection[1])) }),
      span.at !== undefined && upright("moment", span.at),
      time !== undefined && upright("cursor", time)),
    svg("rect", { class: "surface", ...box(left, width - right), ...pointerListeners(span, scale, snap) }),
    svg("g", {}, links(marks, scale, { width, size: top, now, tabbable: first })));
}

/** @param {Series[]} series @param {Time | undefined} time whose values it gives @param {Time} now @param {boolean} first */
function legend(series, time, now, first) {
  return html("div.legend", { "aria-live": cursor === undefined ? undefined : "polite" },
    series.map(({ label, look, values }) => [
      html("span", {}, html(`i.${look}`), label, " ", html("b", {}, time === undefined ? "" : values.get(time) ?? unknown)), " "]),
    html("span.when", {}, time === undefined ? first && "Drag, pinch or tap to zoom." : `at ${moment(time, now)}`));
}
