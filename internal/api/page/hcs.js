// @ts-check
// The table of HCs: those that are connected, and those that are only supervised or drained.

import { button, cancelRestart, drain, restart, undrain } from "./actions.js";
import { html } from "./dom.js";
import { badge, empty, facts, table } from "./parts.js";
import { byName, counted, isolated, unknown } from "./words.js";

/**
 * @import { HC, Report, Status, Supervised } from "./types.js"
 * @typedef {{name: string, hc?: HC, process?: Supervised, drained: boolean, bearers: number}} Row
 */

/** @param {Report} report */
export const isCurrent = (report) => report.reported && !report.stale;

/** @param {Status} status */
export function hcTable(status) {
  const list = rows(status);
  /** @param {(hc: HC) => string | number} value @returns {(row: Row) => string | number} */
  const reported = (value) => ({ hc }) => hc && isCurrent(hc) ? value(hc) : unknown;
  return [
    // A name that is not shared is key enough, so its buttons keep the focus when the HC reconnects.
    list.length > 0 && table(list, ({ name, hc, bearers }) => bearers > 1 ? `${hc?.owner} ${name}` : ` ${name}`, [
      ["Name", "name", label],
      ["State", "state", (row) => state(row, status)],
      ["Details", "prose", details],
      ["Units", "figure", reported((hc) => hc.units)],
      ["Pending", "figure", ({ hc }) => hc?.pending ?? unknown],
      ["Groups", "figure", reported((hc) => hc.groups)],
      ["Load", "figure", reported((hc) => Math.round(hc.load))],
      ["FPS", "figure", reported((hc) => Math.round(hc.fps))],
      ["Lag", "figure", reported((hc) => `${hc.lag.toFixed(1)} s`)],
      ["", "actions", actions],
    ]),
    status.hcs.length === 0 && empty(status.phase === "waiting"
      ? `No game server has called ${status.bridge} yet. Start a mission that has hcd's scripts; if one is running, try “hcd doctor”.`
      : "No HC is in the game server's last roster."),
  ];
}

/** @param {Status} status @returns {Row[]} by name, so that an HC keeps its place when it reconnects */
function rows({ hcs, supervised, settings }) {
  const drained = Object.keys(settings.drained ?? {}), processes = supervised ?? [];
  const names = new Set([...hcs.map((hc) => hc.name), ...processes.map((process) => process.name), ...drained]);
  return [...names].sort(byName).flatMap((name) => {
    const bearers = hcs.filter((hc) => hc.name === name);
    const row = { name, process: processes.find((process) => process.name === name), drained: drained.includes(name), bearers: bearers.length };
    return bearers.length > 0 ? bearers.map((hc) => ({ ...row, hc })) : [row];
  });
}

/** @param {Row} row */
function label({ name, hc, bearers }) {
  return name && bearers < 2 ? isolated(name) : `${isolated(name) || "No name"} (owner ${hc?.owner})`;
}

/** @param {Row} row @param {Status} status */
function state({ hc, process }, { phase }) {
  if (hc) return badge(hc.state, phase === "ended" ? "" : undefined); // Silence is no trouble then.
  return badge(process && !process.stale && process.state !== "running" ? process.state : "absent");
}

/** @param {Row} row */
function details({ hc, process, drained }) {
  return [
    facts(hc ? [
      hc.reason,
      hc.side && `side ${isolated(hc.side)}`,
      hc.registered !== undefined && (hc.registered ? "registered" : html("b.warn", {}, "not registered")),
      hc.weight !== 1 && `weight ${hc.weight}`,
    ] : [drained ? "drained, and not connected" : "not connected"]),
    process && facts(process.stale ? [html("b.warn", {}, `its supervisor on ${isolated(process.node)} is not reporting`)] : [
      `supervised on ${isolated(process.node)}: ${process.state}`,
      process.pid > 0 && `process ${process.pid}`,
      counted(process.restarts, "restart"),
      process.reason,
    ]),
    process?.output && html("details", {}, html("summary", {}, "Output of its last start"), html("pre", {}, process.output)),
  ];
}

/** A change goes by name, so an HC without one has no buttons. @param {Row} row */
function actions({ name, process, drained, bearers }) {
  /** @param {string} text @param {(name: string, bearers: number) => void} act */
  const action = (text, act) => button(text, () => act(name, bearers), { "aria-label": `${text} ${name}` });
  return name && html("div.row", {},
    drained ? action("Undrain", undrain) : action("Drain", drain),
    process && (process.restarting ? action("Cancel restart", cancelRestart) : action("Restart", restart)));
}
