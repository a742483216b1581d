// The game server's row.

import { cancelServerRestart, restartServer } from "../actions.js";
import { badge, facts, prose } from "../parts.js";
import { button } from "../prompt.js";
import { deadline, moment, unix } from "../time.js";
import { isolated, people } from "../words.js";
import { processDetails, restartSteps } from "./process.js";

const steps = {
  "ending-hcs": "End the HCs",
  "ending": "End the server",
  "preparing": "Keep its log, and prepare the start",
  "starting": "Start it, and wait for the mission",
  "starting-hcs": "Start the HCs",
};

/** @param {Status} status @returns {import("./box.js").Row} */
export function serverRow(status) {
  const process = status.supervised_server;
  const step = process && !process.stale ? stepOf(process) : undefined;
  return {
    key: "server",
    name: "Game server",
    state: badge(stateOf(status, step)),
    figures: status.server,
    details: [
      facts([
        status.people === null ? "who is playing is not known" : `${people(status.people)} playing`,
        process?.query?.map && isolated(process.query.map),
        process && !process.stale && !step && nextStart(process, status.time),
      ]),
      process ? processDetails(process, status) : facts([prose("not supervised: `hcd setup` lets hcd bring it back after a crash")]),
      process && step && sequence(process, step, status.time),
    ],
    actions: process && !process.stale && action(status, process, step),
  };
}

/** @param {SupervisedServer} process */
function stepOf({ state, restart_due }) {
  if (Object.hasOwn(steps, state)) return state;
  return restart_due ? "due" : undefined;
}

/** Only a planned restart waits, so the wait is shown only while it lasts. @param {SupervisedServer} process @param {string} step @param {Time} now */
function sequence({ restart_by, deadline: until }, step, now) {
  if (step === "due") return restartSteps({ due: "Wait for a good moment", ...steps }, step, restart_by, now);
  return restartSteps(steps, step, until, now);
}

/** A process is not proof that the server works, so "running" takes a roster or a query. @param {Status} status @param {string} [step] */
function stateOf({ phase, stale, supervised_server: process }, step) {
  if (step && step !== "due") return "restarting";
  if (process && !process.stale && process.state !== "running") return process.state;
  if (phase === "running" && !stale) return "running";
  if (process?.query && !process.stale) return process.query.playing && phase === "waiting" ? "running" : "answering";
  return { waiting: "not heard yet", running: "silent", ended: "match ended" }[phase];
}

/** @param {SupervisedServer} process @param {Time} now */
function nextStart({ state, deadline: retry, next_restart, restart_by }, now) {
  if (state === "backing-off" && retry) return `next try at ${deadline(retry, now)}`;
  if (!next_restart) return "no restart is planned";
  const planned = `next restart at ${deadline(next_restart, now)}`;
  if (!restart_by) return `${planned}, but maintenance holds it`;
  return unix(restart_by) > unix(next_restart) ? `${planned}, or by ${moment(unix(restart_by), now)} if people are playing` : planned;
}

/** Once the first game has been ended, a restart can only go on. @param {Status} status @param {SupervisedServer} process @param {string} [step] */
function action(status, process, step) {
  const restart = button("Restart", () => restartServer(status, process), { "aria-label": "Restart the game server" });
  const cancel = button("Cancel restart", () => cancelServerRestart(process), { "aria-label": "Cancel restart of the game server" });
  return step === "due" ? [cancel, restart] : !step && restart;
}
