// The table of the box: the game server, and each HC that is connected, expected, supervised or drained.

import { html } from "../dom.js";
import { empty, table } from "../parts.js";
import { unknown } from "../words.js";
import { lackOfScripts } from "./advice.js";
import { hcRows } from "./hc-row.js";
import { serverRow } from "./server-row.js";

/**
 * @typedef {object} Row
 * @property {string} key
 * @property {Child} name
 * @property {Child} state
 * @property {Child} details
 * @property {Child} actions
 * @property {Load & {load?: number, pending?: number}} [figures]
 */

/** @param {Load} load */
export const isCurrent = (load) => load.reported && !load.stale;

/** @param {Status} status */
export function boxTable(status) {
  /** @param {(figures: NonNullable<Row["figures"]>) => string | number | undefined} value @returns {(row: Row) => Child} */
  const reported = (value) => ({ figures }) => (figures && isCurrent(figures) ? value(figures) : undefined) ?? unknown;
  const advice = lackOfScripts(status);
  return [
    table([serverRow(status), ...hcRows(status)], (row) => row.key, [
      ["Name", "name", (row) => row.name],
      ["State", "state", (row) => row.state],
      ["Details", "prose", (row) => row.details],
      ["Units", "figure", reported(({ units }) => units)],
      ["Pending", "figure", ({ figures }) => figures?.pending ?? unknown],
      ["Groups", "figure", reported(({ groups }) => groups)],
      ["Load", "figure", reported(({ load }) => load && Math.round(load))],
      ["FPS", "figure", reported(({ fps }) => Math.round(fps))],
      ["Lag", "figure", reported(({ lag }) => `${lag.toFixed(1)} s`)],
      ["", "actions", (row) => html("div.row", {}, row.actions)],
    ]),
    advice.length > 0 && empty(...advice),
  ];
}
