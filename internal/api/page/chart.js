// @ts-check
// A line chart of the agent's samples: one line for each HC, and one for the server.

import { html, redraw, svg } from "./dom.js";
import { card, empty, widthOf } from "./parts.js";
import { byName, clock, day, isolated, minute, stretch, unknown } from "./words.js";

/**
 * @import { Sample, Samples } from "./types.js"
 * @typedef {keyof typeof titles} Measure
 * @typedef {{after: number, before: number, live?: boolean}} Span a live one ends now
 * @typedef {{label: string, look: string, values: Map<number, number>}} Series values go by time
 */

const titles = { load: "Load", fps: "Frames a second", units: "AI units", lag: "Script lag, in seconds", players: "Players" };
const height = 180, left = 34, right = 8, top = 8, bottom = 20;
const colours = 8; // As many as drawings.css has.
const timeSteps = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 2880, 10080, 20160].map((minutes) => 60 * minutes);

/** An HC keeps the colour that it got first. @type {Map<string, number>} */
const colourOf = new Map();
/** The time that all charts are being read at. @type {number | undefined} */
let cursor;
addEventListener("hashchange", () => { cursor = undefined; });

/** @param {Measure} measure @param {Samples} history @param {Span} span */
export function chart(measure, { samples, step }, span) {
  const series = split(samples, measure), id = `${measure}-chart`;
  if (series.length === 0) return card(titles[measure], empty(`Nothing has been recorded ${span.live ? "in the last hour" : "for this time"}.`));
  const width = widthOf(id);

  // A finger cannot hover, so what it has touched stays until it touches something else.
  /** @param {PointerEvent} event */
  const onpointerleave = (event) => { if (event.pointerType === "mouse") point(undefined); };
  const reach = Math.max(2.5 * step, cursor === undefined ? 0 : (span.before - span.after) / 100);
  const wanted = cursor ?? (span.live ? span.before : undefined);
  const time = wanted === undefined ? undefined : nearest(samples, wanted, reach) ?? wanted;
  return card(titles[measure], html("div.chart", { id, onpointerleave },
    width > 0 && plot(titles[measure], series, step, span, width, cursor === undefined ? undefined : time),
    legend(series, span, time)));
}

/** @param {number | undefined} time */
function point(time) {
  cursor = time;
  redraw();
}

addEventListener("pointerdown", ({ target }) => {
  if (cursor !== undefined && target instanceof Element && !target.closest(".chart")) point(undefined);
});

/** The time of the nearest sample, if one is within reach. @param {Sample[]} samples @param {number} time @param {number} reach */
function nearest(samples, time, reach) {
  const best = samples.reduce((a, b) => Math.abs(a.time - time) < Math.abs(b.time - time) ? a : b).time;
  return Math.abs(best - time) <= reach ? best : undefined;
}

/** @param {string} title @param {Series[]} series @param {number} step @param {Span} span @param {number} width @param {number} [marked] */
function plot(title, series, step, { after, before }, width, marked) {
  const highest = Math.max(4, ...series.map(({ values }) => Math.max(...values.values())));
  const rise = roundUp(highest / 5), ceiling = Math.ceil(highest / rise) * rise;
  const secondsPerPixel = (before - after) / (width - left - right);
  const x = (/** @type {number} */ time) => left + (time - after) / secondsPerPixel;
  const y = (/** @type {number} */ value) => top + (1 - value / ceiling) * (height - top - bottom);
  /** @param {PointerEvent & {currentTarget: Element}} event */
  const follow = ({ clientX, currentTarget }) =>
    point(Math.max(after, Math.min(before, after + (clientX - currentTarget.getBoundingClientRect().left - left) * secondsPerPixel)));

  /** A gap in the reports is a gap in the line, and h0 makes a lone sample a dot. @param {Series} series */
  const line = ({ look, values }) => {
    let last = -Infinity, d = "";
    for (const [time, value] of values) {
      d += `${time - last > 2.5 * step ? "M" : "L"}${x(time).toFixed(1)} ${y(value).toFixed(1)}h0`;
      last = time;
    }
    return svg("path", { d, class: look });
  };
  return svg("svg", { height, role: "img", "aria-label": title, onpointerdown: follow, onpointermove: follow },
    Array.from({ length: ceiling / rise + 1 }, (_, i) => [
      svg("line", { x1: left, x2: width - right, y1: y(i * rise), y2: y(i * rise) }),
      svg("text", { x: left - 6, y: y(i * rise) + 4, "text-anchor": "end" }, i * rise)]),
    ticks(after, before - 12 * secondsPerPixel, 64 * secondsPerPixel).map((time) =>
      svg("text", { x: x(time), y: height - 4, "text-anchor": "middle" }, minute(time) === "00:00" ? day(time) : minute(time))),
    series.map(line),
    marked !== undefined && svg("line", { class: "cursor", x1: x(marked), x2: x(marked), y1: top, y2: height - bottom }));
}

/** Round times by the local clock, at least `apart` seconds apart. @param {number} after @param {number} before @param {number} apart */
function ticks(after, before, apart) {
  const every = timeSteps.find((step) => step >= apart) ?? 86400 * Math.ceil(apart / 86400);
  const offset = (/** @type {number} */ time) => 60 * new Date(time * 1000).getTimezoneOffset();
  const times = [];
  for (let local = Math.ceil((after - offset(after)) / every) * every; local + offset(before) <= before; local += every) {
    times.push(local + offset(local + offset(local)));
  }
  return times;
}

/** @param {Series[]} series @param {Span} span @param {number} [time] whose values it gives */
function legend(series, { after, before }, time) {
  const closer = Math.max(150, (before - after) / 12);
  return html("div.legend", {},
    series.map(({ label, look, values }) => [
      html("span", {}, html(`i.${look}`), label, time !== undefined && [" ", html("b", {}, values.get(time) ?? unknown)]), " "]),
    html("span.when", {}, time === undefined ? "Point at the chart to read it."
      : cursor === undefined ? `at ${clock(time)}`
        : [`${day(time)} ${clock(time)} `, html("a", { href: stretch(time - closer, time + closer) }, "Look closer")]));
}

/** A line goes by name, so that it runs on when an HC reconnects.
 * @param {Sample[]} samples @param {Measure} measure @returns {Series[]} */
function split(samples, measure) {
  /** @type {Map<string, Map<number, number>>} */
  const byLabel = new Map();
  /** @type {Map<number, number>} */
  const own = new Map();
  const tenths = (value = 0) => Math.round(10 * value) / 10;
  for (const sample of samples) {
    if (measure === "players") {
      if (sample.players !== undefined) own.set(sample.time, sample.players);
      continue;
    }
    if (sample.server) own.set(sample.time, tenths(sample.server[measure]));
    const taken = new Set();
    for (const hc of sample.hcs) {
      const name = hc.name.toLowerCase() === "server" ? `HC “${hc.name}”` : isolated(hc.name) || "No name";
      let label = name;
      for (let n = 2; taken.has(label); n++) label = `${name} (${n})`;
      taken.add(label);
      byLabel.set(label, (byLabel.get(label) ?? new Map()).set(sample.time, tenths(hc[measure])));
      if (!colourOf.has(label)) colourOf.set(label, colourOf.size % colours);
    }
  }
  const series = [...byLabel].sort(([a], [b]) => byName(a, b)).map(([label, values]) => ({ label, values, look: `colour-${colourOf.get(label)}` }));
  return own.size > 0 ? [...series, { label: measure === "players" ? "players" : "server", values: own, look: "server" }] : series;
}

/** The next of 1, 2, 5, 10, 20 and so on. @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}
