// What an operator can change from the page, and the questions that go with it.

import { send } from "./change.js";
import { ask } from "./prompt.js";
import { duration, hour, minute } from "./time.js";
import { isolated, listed, people } from "./words.js";

/** @import { Choice } from "./prompt.js" */

/** @param {Status} status @param {string} name */
export const isDrained = (status, name) => Object.hasOwn(status.settings.drained ?? {}, name);

/** @param {Status} status @param {string} name */
const processOf = (status, name) => status.supervised?.find((process) => process.name === name);

/** @param {string} name @param {number} bearers how many HCs have that name */
export function drain(name, bearers) {
  const go = () => send({
    verb: "Drain", object: isolated(name), route: "drain", body: { name },
    done: `${isolated(name)} is drained: it gets no new work.`,
    shows: (status) => isDrained(status, name),
  });
  if (bearers < 2) go();
  else ask(`${bearers} HCs are named ${isolated(name)}. A drain goes by name, so it takes them all.`, [[`Drain all ${bearers}`, go]]);
}

/** A drain, in the words that suit an HC which is away. @param {string} name */
export const retire = (name) => send({
  verb: "Retire", object: isolated(name), route: "drain", body: { name },
  done: `${isolated(name)} is retired: hcd does not expect it until you undrain it.`,
  shows: (status) => isDrained(status, name),
});

/** @param {string} name */
export const undrain = (name) => send({
  verb: "Undrain", object: isolated(name), route: "undrain", body: { name },
  done: `${isolated(name)} may take work again.`,
  shows: (status) => !isDrained(status, name),
});

/** @param {string} name @param {SupervisedHC} process */
export function restartHC(name, process) {
  /** @param {boolean} now */
  const go = (now) => () => send({
    verb: "Restart", object: isolated(name), route: "restart", body: { name, now },
    done: `The restart of ${isolated(name)} has begun. Its row shows each step.`,
    shows: (status) => Boolean(processOf(status, name)?.restart_step) || (processOf(status, name)?.restarts ?? 0) > process.restarts,
  });
  ask(`Restart ${isolated(name)}? It gets no new work meanwhile. Any AI that it still holds falls to the server.`,
    [["When it is empty, or in 10 min", go(false)], ["Now", go(true)]]);
}

/** @param {string} name @param {SupervisedHC} process */
export const cancelHCRestart = (name, process) => send({
  verb: "Cancel", object: `the restart of ${isolated(name)}`, route: "restart", body: { name, cancel: true },
  done: `The restart of ${isolated(name)} is called off.`,
  shows: (status) => !processOf(status, name)?.restart_step && processOf(status, name)?.pid === process.pid,
});

/** @param {Status} status @param {SupervisedServer} server */
export function restartServer(status, server) {
  /** @param {boolean} now */
  const go = (now) => () => send({
    verb: "Restart", object: "the game server", route: "restart", body: { server: true, now },
    done: "The restart of the game server is ordered. Its row shows each step.",
    shows: ({ supervised_server: later }) => later !== null && (Boolean(later.restart_due) || later.pid !== server.pid),
  });
  /** @type {Choice[]} */
  const choices = status.people === 0
    ? [["Restart", go(false)]]
    : [[`At a good moment, or in ${duration(server.restart_within)}`, go(false)], ["Now", go(true), "force"]];
  ask(`Restart the game server and its HCs? ${whoLeaves(status.people, server.query?.names ?? [])}`, choices);
}

/** @param {number | null} count @param {string[]} names */
function whoLeaves(count, names) {
  const mostNamed = 10;
  if (count === null) return "It is not known who is playing. Anyone who is would be thrown out.";
  if (count === 0) return "Nobody is playing.";
  const named = names.slice(0, mostNamed);
  const others = count > named.length ? [`${count - named.length} more`] : [];
  return `Now, that would throw out ${people(count)}${named.length > 0 ? `: ${listed([...named, ...others])}` : ""}. ` +
    "A good moment is when nobody plays, or the match has ended.";
}

/** @param {SupervisedServer} server */
export const cancelServerRestart = (server) => send({
  verb: "Cancel", object: "the restart of the game server", route: "restart", body: { server: true, cancel: true },
  done: "The restart of the game server is called off.",
  shows: ({ supervised_server: later }) => later !== null && !later.restart_due && later.pid === server.pid,
});

export function startMaintenance() {
  /** @param {number} seconds @returns {Choice} */
  const lasting = (seconds) => [duration(seconds), () => send({
    verb: "Start", object: "maintenance", route: "maintenance", body: { seconds },
    done: "Maintenance has begun.",
    shows: (status) => status.maintenance > 0,
  })];
  ask("During maintenance no alert is sent, and no game is started or ended. Picks go on. For how long?", [15 * minute, hour, 4 * hour].map(lasting));
}

export const endMaintenance = () => send({
  verb: "End", object: "maintenance", route: "maintenance", body: { seconds: 0 },
  done: "Maintenance has ended.",
  shows: (status) => status.maintenance === 0,
});
