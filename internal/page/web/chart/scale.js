// Where a time or a value lies in a chart, and which of them its axes name.

import { date, dateAndMinute, day, hour, minute, zoneOffset } from "../time.js";

// The margins around the lines, in pixels.
export const left = 34;
export const right = 8;
export const bottom = 20;

const timeSteps = [
  ...[1, 2, 5, 10, 15, 30].map((n) => n * minute),
  ...[1, 2, 3, 6, 12].map((n) => n * hour),
  ...[1, 2, 7, 14].map((n) => n * day),
];

/** @typedef {ReturnType<typeof timeScale>} TimeScale */

/** @param {Span} span @param {number} width of the whole chart */
export function timeScale({ after, before }, width) {
  const perPixel = (before - after) / (width - left - right);
  const within = (/** @type {Time} */ time) => Math.max(after, Math.min(before, time));
  return {
    after, before, perPixel,
    x: (/** @type {Time} */ time) => left + (within(time) - after) / perPixel,
    timeAt: (/** @type {number} */ x) => within(after + (x - left) * perPixel),
  };
}

/** Round times by the local clock, with room for each one's label. @param {TimeScale} scale */
export function timeTicks({ after, before, perPixel }) {
  const apart = 76 * perPixel;
  const last = before - 24 * perPixel;
  const every = timeSteps.find((step) => step >= apart) ?? day * Math.ceil(apart / day);
  const ticks = [];
  for (let local = Math.ceil((after + zoneOffset(after)) / every) * every; local - zoneOffset(last) <= last; local += every) {
    const time = local - zoneOffset(local - zoneOffset(local));
    ticks.push({ time, label: local % day === 0 ? date(time) : dateAndMinute(time).slice(11) });
  }
  return ticks;
}

/** Round values from 0 to the highest or just above. @param {number} highest */
export function valueTicks(highest) {
  const wanted = Math.max(1, highest / 4);
  const power = 10 ** Math.floor(Math.log10(wanted));
  const rise = power * ([1, 2, 5].find((factor) => factor * power >= wanted) ?? 10);
  return Array.from({ length: Math.ceil(Math.max(4, highest) / rise) + 1 }, (_, i) => i * rise);
}
