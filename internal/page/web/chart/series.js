// Turns the agent's samples into the lines of a chart: one for each HC, and one for the server.

import { colourOf } from "../colours.js";
import { byName, isolated } from "../words.js";

/**
 * @typedef {"load" | "fps" | "units" | "lag" | "players"} Measure
 * @typedef {{label: string, look: string, values: Map<Time, number>}} Series
 */

/** A line goes by name, so that it runs on when an HC reconnects.
 * @param {Sample[]} samples @param {Measure} measure @returns {Series[]} */
export function seriesOf(samples, measure) {
  /** @type {Map<string, Map<Time, number>>} */
  const hcs = new Map();
  /** @type {Map<Time, number>} */
  const own = new Map();
  for (const { time, server, players, hcs: readings } of samples) {
    const value = measure === "players" ? players : server?.[measure];
    if (value !== undefined) own.set(time, tenths(value));
    if (measure === "players") continue;
    for (const hc of readings) {
      const label = hc.twin ? `${hc.name} (${hc.twin})` : hc.name;
      if (!hcs.has(label)) hcs.set(label, new Map());
      hcs.get(label)?.set(time, tenths(hc[measure]));
    }
  }
  const series = [...hcs].sort(([a], [b]) => byName(a, b)).map(([label, values]) => ({ label: shown(label), look: colourOf(label), values }));
  if (own.size > 0) series.push({ label: measure === "players" ? "players" : "server", look: "server", values: own });
  return series;
}

/** @param {number} value */
const tenths = (value) => Math.round(10 * value) / 10;

/** @param {string} label */
const shown = (label) => label.toLowerCase() === "server" ? `HC “${label}”` : isolated(label) || "No name";

/** The path of a line. A gap in the reports is a gap in it, and h0 makes a lone sample a dot.
 * @param {Series} series @param {number} step @param {(time: Time) => number} x @param {(value: number) => number} y */
export function pathOf({ values }, step, x, y) {
  let last = -Infinity;
  let path = "";
  for (const [time, value] of values) {
    const point = `${x(time).toFixed(1)} ${y(value).toFixed(1)}`;
    path += time - last > 2.5 * step ? `M${point}h0` : `L${point}`;
    last = time;
  }
  return path;
}
