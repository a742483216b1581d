// Reads the mouse, fingers and keys on a chart. All charts share the one cursor and selection that these move.

import { around, lengthOf, shortestSpan, spanAddress } from "../address.js";
import { redraw } from "../dom.js";

/** @import { TimeScale } from "./scale.js" */

/** A press that moves by fewer pixels is a tap. */
const slop = 6;
const zoomFactor = 4;

/** The time that the charts are being read at. @type {Time | undefined} */
export let cursor;
/** The ends of what a drag or a pinch would zoom to. @type {Time[] | undefined} */
export let selection;
/** The pointers that are down: where each began, and where it is. @type {Map<number, {from: number, to: number}>} */
const pointers = new Map();

addEventListener("hashchange", () => {
  cursor = undefined;
  selection = undefined;
});

/** @param {Time | undefined} time @param {Time[]} [ends] */
function point(time, ends) {
  cursor = time;
  selection = ends;
  redraw();
}

/** @param {Span} span */
function zoom(span) {
  pointers.clear();
  location.hash = spanAddress(span);
}

/** @param {Time} at @param {Span} span */
const closer = (at, span) => around(at, Math.max(shortestSpan, lengthOf(span) / zoomFactor));

/** @param {Span} span @param {TimeScale} scale @param {(time: Time) => Time} snap gives the time of the nearest sample
 * @returns {Attributes} the listeners of the surface on which a chart's lines lie */
export function pointerListeners(span, scale, snap) {
  /** @typedef {PointerEvent & {currentTarget: SVGGraphicsElement}} Touch */
  /** @param {Touch} event */
  const xOf = ({ clientX, currentTarget }) => clientX - (currentTarget.ownerSVGElement?.getBoundingClientRect().left ?? 0);

  /** A drag takes what it has crossed. A pinch keeps under each finger the time that it began on. */
  function wanted() {
    const [first, second] = pointers.values();
    if (!second) return Math.abs(first.to - first.from) < slop ? undefined : [first.from, first.to].map(scale.timeAt).sort((a, b) => a - b);
    const perPixel = scale.perPixel * Math.max(slop, Math.abs(second.from - first.from)) / Math.max(slop, Math.abs(second.to - first.to));
    const after = scale.timeAt(first.from) - (first.to - scale.x(span.after)) * perPixel;
    return [after, after + lengthOf(span) * perPixel / scale.perPixel];
  }

  return {
    onpointerdown(/** @type {Touch} */ event) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, { from: xOf(event), to: xOf(event) });
    },
    onpointermove(/** @type {Touch} */ event) {
      const pointer = pointers.get(event.pointerId);
      if (pointer) pointer.to = xOf(event);
      point(scale.timeAt(xOf(event)), pointer && wanted());
    },
    onpointerup(/** @type {Touch} */ event) {
      if (!pointers.has(event.pointerId)) return;
      const ends = wanted();
      zoom(ends ? { after: ends[0], before: ends[1], at: span.at } : closer(snap(scale.timeAt(xOf(event))), span));
    },
    // The browser has taken the touch for scrolling.
    onpointercancel() {
      pointers.clear();
      point(undefined);
    },
    onpointerleave() {
      if (pointers.size === 0) point(undefined);
    },
  };
}

/** @param {Span} span @param {Time[]} times those of the samples @returns {Attributes} the listeners of a chart that has the focus */
export function keyListeners(span, times) {
  const here = () => cursor ?? span.at ?? times.at(-1) ?? span.before;
  /** @param {number} samples @param {boolean} selecting */
  function move(samples, selecting) {
    const place = times.findLastIndex((time) => time <= here());
    const to = times[Math.max(0, Math.min(times.length - 1, place + samples))];
    point(to, selecting ? [selection?.[0] ?? here(), to] : undefined);
  }
  const zoomIn = () => zoom(selection ? { after: Math.min(...selection), before: Math.max(...selection) } : closer(here(), span));
  const zoomOut = () => zoom(around(here(), zoomFactor * lengthOf(span)));
  const page = Math.ceil(times.length / 10);
  const moves = new Map(Object.entries({ ArrowLeft: -1, ArrowRight: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }));
  const commands = new Map(Object.entries({ "Enter": zoomIn, "+": zoomIn, "-": zoomOut, "Escape": () => point(undefined) }));

  return {
    onkeydown(/** @type {KeyboardEvent} */ event) {
      if (event.target !== event.currentTarget || event.ctrlKey || event.altKey || event.metaKey) return;
      const samples = moves.get(event.key);
      if (samples) move(samples, event.shiftKey);
      commands.get(event.key)?.();
      if (samples || commands.has(event.key)) event.preventDefault();
    },
    onblur() {
      // Drawing is no part of a blur, which the removal of the chart may have caused.
      if (pointers.size === 0) queueMicrotask(() => point(undefined));
    },
  };
}
