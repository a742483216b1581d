// The rows of the HCs.

import { cancelHCRestart, drain, isDrained, restartHC, retire, undrain } from "../actions.js";
import { colourOf } from "../colours.js";
import { html } from "../dom.js";
import { badge, facts, prose } from "../parts.js";
import { button } from "../prompt.js";
import { byName, isolated } from "../words.js";
import { processDetails, restartSteps } from "./process.js";

/**
 * One HC, by all that is known of it.
 * @typedef {object} Known
 * @property {string} name
 * @property {HC} [hc] its connection
 * @property {SupervisedHC} [process]
 * @property {boolean} drained
 * @property {number} bearers how many connected HCs have its name
 */

const steps = {
  queued: "Wait for its turn",
  draining: "Wait for its AI to go",
  ending: "End it",
  starting: "Start it, and wait for its report",
};

/** By name, so that an HC keeps its place when it reconnects. @param {Status} status @returns {import("./box.js").Row[]} */
export function hcRows(status) {
  const named = [...status.hcs, ...status.expected_hcs, ...status.supervised ?? []].map(({ name }) => name);
  const names = new Set([...named, ...Object.keys(status.settings.drained ?? {})]);
  const claimed = (/** @type {string} */ name) => status.supervised?.some((process) => process.name === name && connectionOf(process, status));
  return [...names].sort(byName).flatMap((name) => {
    const known = knownAs(name, status);
    // An HC that the roster shows under another name has its row there.
    return known[0].hc || !claimed(name) ? known.map((one, i) => row(one, i, status)) : [];
  });
}

/** @param {SupervisedHC} process @param {Status} status */
const connectionOf = (process, { hcs }) => hcs.find((hc) => hc.owner === process.owner);

/** Those of a name that are connected, and as many more as are expected. @param {string} name @param {Status} status @returns {Known[]} */
function knownAs(name, status) {
  const bearers = status.hcs.filter((hc) => hc.name === name);
  const processes = status.supervised ?? [];
  const unconnected = processes.find((process) => process.name === name && !connectionOf(process, status));
  const absent = status.expected_hcs.filter((hc) => hc.name === name && !hc.present).length;
  const common = { name, drained: isDrained(status, name), bearers: bearers.length };
  const connected = bearers.map((hc) => ({
    ...common, hc, process: processes.find((process) => process.owner === hc.owner) ?? (absent === 0 ? unconnected : undefined),
  }));
  return [...connected, ...Array.from({ length: Math.max(absent, 1 - bearers.length) }, () => ({ ...common, process: unconnected }))];
}

/** @param {Known} known @param {number} place among those of its name @param {Status} status */
function row(known, place, status) {
  const { name, hc, process, bearers } = known;
  const label = name && bearers < 2 || !hc ? isolated(name) : `${isolated(name) || "No name"} (owner ${hc.owner})`;
  return {
    // A name that is not shared is key enough, so its buttons keep the focus when the HC reconnects.
    key: `hc ${bearers > 1 && hc ? hc.owner : place} ${name}`,
    name: [bearers < 2 && html(`i.swatch.${colourOf(name)}`), label],
    state: state(known, status),
    figures: hc,
    details: [
      connectionDetails(known, status),
      process && processDetails(process, status),
      process?.restart_step && !process.stale && restartSteps(steps, process.restart_step, process.restart_deadline, status.time),
    ],
    actions: actions(known, status),
  };
}

/** @param {Known} known @param {Status} status */
function state({ hc, process, drained }, { phase, stale, supervised_server }) {
  const supervisorKnowsMore = stale && process && !process.stale && process.state !== "running";
  if (hc && !supervisorKnowsMore) return badge(hc.state, phase === "ended" ? "" : undefined); // Silence is no trouble then.
  // Without scripts no HC is ever seen in the mission, and its process is all that is known.
  if (process && !process.stale && (process.state !== "running" || supervised_server && phase === "waiting")) {
    return badge(process.state, process.state === "running" ? "" : undefined);
  }
  return drained ? badge("retired") : badge("absent");
}

/** @param {Known} known @param {Status} status */
function connectionDetails({ name, hc, process, drained }, { phase }) {
  if (!hc && drained) return facts(["drained, and not connected"]);
  if (!hc) return phase !== "waiting" && facts(["expected, but not connected"]);
  return facts([
    process && process.name !== name && `started as ${isolated(process.name)}`,
    hc.reason && prose(hc.reason),
    hc.side && `side ${isolated(hc.side)}`,
    hc.registered !== undefined && (hc.registered ? "registered" : html("b.warn", {}, "not registered")),
    hc.weight !== 1 && `weight ${hc.weight}`,
  ]);
}

/** A change goes by name, so an HC without one has no buttons. @param {Known} known @param {Status} status */
function actions({ name, hc, process, drained, bearers }, { supervised_server: server }) {
  // It is the game server that it waits for, so it is neither lost nor in need of a restart.
  const awaitsServer = process?.state === "waiting" && server?.outage !== undefined;
  /** @param {string} text @param {string} about @param {() => void} act */
  const action = (text, about, act) => button(text, act, { "aria-label": `${text} ${about}` });
  const canCancel = process?.restart_step === "queued" || process?.restart_step === "draining";
  return name && [
    drained && action("Undrain", name, () => undrain(name)),
    !drained && hc && action("Drain", name, () => drain(name, bearers)),
    !drained && bearers === 0 && !awaitsServer && action("Retire", name, () => retire(name)),
    process && canCancel && action("Cancel restart", process.name, () => cancelHCRestart(process.name, process)),
    process && !process.stale && !process.restart_step && !awaitsServer && action("Restart", process.name, () => restartHC(process.name, process)),
  ];
}
