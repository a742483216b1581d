// The view of the present: how the box stands, and the last hour.

import { endMaintenance, startMaintenance } from "../actions.js";
import { momentAddress, reportAddress, shortestSpan } from "../address.js";
import { causeOf, recall } from "../api.js";
import { charts } from "../chart/chart.js";
import { html } from "../dom.js";
import { badge, card, facts, note, prose, table, tile } from "../parts.js";
import { button } from "../prompt.js";
import { duration, hour, minute, moment, unix } from "../time.js";
import { counted, isolated, listed, unknown } from "../words.js";
import { boxTable, isCurrent } from "./box.js";
import { loadEvents } from "./events.js";
import { jobs } from "./jobs.js";

/** The last hour's samples, and the agent's time when they were all read. @type {Samples & {at: Time}} */
let recent = { step: 5, samples: [], at: -Infinity };

/** @type {View} */
export const now = {
  tab: "#/",
  keep: 0,
  meanwhile: (status) => layout(status, undefined, undefined),
  async load(_, { time }) {
    const [events, lastHour] = await Promise.all([
      loadEvents(),
      loadCharts(time).catch((error) => () => note(`There are no charts: ${causeOf(error)}.`, "warn")),
    ]);
    return (status) => layout(status, lastHour(), events(status.time));
  },
};

/** A run of the server without hcd's scripts has no match, and the last one says nothing about it. @param {Status} status @returns {Status} */
function ofThisRun(status) {
  return status.stale && status.supervised_server?.unscripted ? { ...status, phase: "waiting", hcs: [] } : status;
}

/** @param {Status} whole @param {Child} lastHour @param {Child} events */
function layout(whole, lastHour, events) {
  const status = ofThisRun(whole);
  return [
    headline(status),
    status.phase !== "waiting" && tiles(status),
    card("The box", boxTable(status), "wide"),
    lastHour,
    events && card("Events", events),
    html("div.stack", {}, jobs(status), nodes(status), alerts(status)),
  ];
}

/** @param {Time} time @returns {Promise<() => Child>} */
async function loadCharts(time) {
  const [history, timeline] = await Promise.all([loadRecent(time), recall("timeline", { after: time - hour })]);
  if (history.samples.length === 0) return () => undefined;
  const span = { after: Math.min(history.samples[0].time, time - shortestSpan), before: time };
  return charts(["fps", "load"], { span, history, timeline, now: time, live: true });
}

/** Asks only for the newest samples, but now and then for all, in case the agent's past has changed. @param {Time} time */
async function loadRecent(time) {
  const whole = time < recent.at || time > recent.at + 2 * minute;
  const after = whole ? time - hour : (recent.samples.at(-1)?.time ?? recent.at) - 2 * recent.step;
  const kept = whole ? [] : recent.samples.filter((sample) => sample.time > time - hour && sample.time <= after);
  /** @type {Samples} */
  const { step, samples } = await recall("history", { after });
  recent = { step, samples: [...kept, ...samples], at: whole ? time : recent.at };
  return recent;
}

/** @param {Status} status */
function headline(status) {
  const { summary, incidents, maintenance } = status;
  const tone = { well: "good", unknown: "", trouble: "bad" }[summary.level];
  /** @param {Incident} incident */
  const entry = ({ text, since }) => html("li", {}, prose(text), " ",
    since && html("a", { href: momentAddress(unix(since)) }, `since ${moment(unix(since), status.time)}`));
  return html(`section.card.wide.headline.${tone}`, { "data-key": "headline" },
    html("div", {},
      html("h2", {}, prose(summary.text)),
      incidents.length > 0 && html("ul", { id: "incidents" }, incidents.map(entry)),
      status.phase !== "waiting" && matchFacts(status),
      maintenance > 0 && note(`Maintenance for ${duration(Math.ceil(maintenance / minute) * minute)} more: no alert is sent, and no game is started or ended.`, "calm")),
    maintenance > 0 ? button("End maintenance", endMaintenance) : button("Maintenance…", startMaintenance));
}

/** @param {Status} status */
function matchFacts({ match, phase, world, result, groups, stale, match_age, ended_age, roster_age }) {
  const sides = Object.entries(groups ?? {}).map(([side, count]) => `${isolated(side)} ${count}`).join(", ");
  const running = stale ? `began ${duration(match_age)} ago` : `running for ${duration(match_age)}`;
  return facts([
    world && html("b", {}, isolated(world)),
    phase === "ended" ? `ended ${duration(ended_age ?? 0)} ago${result ? `: ${isolated(result)}` : ""}` : running,
    !stale && sides && `groups: ${sides}`,
    `last roster ${duration(roster_age)} ago`,
    html("a", { href: reportAddress(match) }, `match ${isolated(match)}`),
  ]);
}

/** @param {Status} status */
function tiles(status) {
  const { hcs, server, expected, stale } = status;
  const silence = server.reported ? `no report for ${duration(server.report_age)}` : "not reported yet";
  const share = status.ai_on_hcs.partial ? "its share is not known" : `${Math.round(100 * server.share)}% of all`;
  const live = hcs.filter((hc) => hc.state === "live" && !hc.stale).length;
  const roster = `${hcs.length} ${stale ? "in the last roster" : "connected"}`;
  return html("div.tiles.wide", { "data-key": "tiles" },
    isCurrent(server) ? tile("Server FPS", Math.round(server.fps), `script lag ${server.lag.toFixed(1)} s`) : tile("Server FPS", unknown, silence),
    tile("Live HCs", live, expected > hcs.length ? `of ${expected} expected; ${roster}` : `of ${roster}`),
    unitsOnHCs(status),
    isCurrent(server) ? tile("AI on the server", server.units, share) : tile("AI on the server", unknown, silence));
}

/** A sum that lacks some HCs says so. @param {Status} status */
function unitsOnHCs({ hcs, ai_on_hcs: { units, groups, partial }, imbalance }) {
  const title = "AI on HCs";
  const reporting = hcs.filter(isCurrent).length;
  if (reporting === 0) return tile(title, unknown, "no HC is reporting");
  if (partial) return tile(title, `${units}+`, `only ${reporting} of ${hcs.length} HCs counted: the rest do not report`);
  return tile(title, units, `in ${counted(groups, "group")}; imbalance ${imbalance}`);
}

/** One box has no fleet to speak of. @param {Status} status */
function nodes({ nodes: members, leader }) {
  /** @param {Member} node */
  const role = (node) => node.voter ? (node.name === leader ? "leader" : "voter") : node.state !== "left" && "spare";
  return members.length > 1 && card("Nodes", table(members, (node) => `${node.name} ${node.address}`, [
    ["Name", "name", (node) => isolated(node.name)],
    ["State", "state", (node) => badge(node.degraded ? "disk failing" : node.state)],
    ["Details", "prose", (node) => facts([role(node), node.address, node.version])],
  ]));
}

/** @param {Status} status */
function alerts({ nodes: members }) {
  const senders = members.filter((node) => node.alerts).map((node) => node.name);
  return card("Alerts", html("p", {}, senders.length > 0
    ? `Alerts are set up on ${listed(senders)}.`
    : prose("No alerts are set up, so nobody hears of trouble. `hcd setup --webhook URL` mends that.")));
}
