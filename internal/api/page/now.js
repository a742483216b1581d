// @ts-check
// The view of the present: how the match stands, and the last hour.

import { button, endMaintenance, startMaintenance } from "./actions.js";
import { causeOf, recall } from "./api.js";
import { chart } from "./chart.js";
import { html } from "./dom.js";
import { loadEvents } from "./events.js";
import { hcTable, isCurrent } from "./hcs.js";
import { badge, card, facts, note, table } from "./parts.js";
import { address, counted, duration, isolated, unknown } from "./words.js";

/**
 * @import { Child } from "./dom.js"
 * @import { HC, Samples, Status, View } from "./types.js"
 */

const hour = 3600, shortestSpan = 300;

/** The last hour's samples, and the agent's time when they were all read. @type {Samples & {at: number}} */
let recent = { step: 5, samples: [], at: -Infinity };

/** @type {View} */
export const now = {
  tab: "#/",
  keep: 0,
  meanwhile: (status) => layout(status, undefined, undefined),
  async load(_, { time }) {
    const [events, samples] = await Promise.all([loadEvents({}), loadRecent(time).catch(causeOf)]);
    return (status) => layout(status,
      typeof samples === "string" ? note(`There are no charts: ${samples}.`, "warn") : charts(samples, status.time),
      events(status.time));
  },
};

/** @param {Status} status @param {Child} lastHour @param {Child} events */
function layout(status, lastHour, events) {
  return [
    headline(status),
    status.mode === "observe" && note("Observe mode: the mission places the AI, and hcd only watches. “hcd mode on” ends it."),
    tiles(status),
    card("Headless clients", hcTable(status), "wide"),
    lastHour,
    events && card("Events", events),
    html("div.stack", {}, work(status), nodes(status)),
  ];
}

/** Asks only for the newest samples, but now and then for all, in case the agent's past has changed.
 * @param {number} time */
async function loadRecent(time) {
  const whole = time < recent.at || time > recent.at + 120;
  const after = whole ? time - hour : (recent.samples.at(-1)?.time ?? recent.at) - 2 * recent.step;
  const kept = recent.samples.filter((sample) => sample.time > time - hour && sample.time <= after);
  /** @type {Samples} */
  const { step, samples } = await recall("history", { after });
  return recent = { step, samples: whole ? samples : [...kept, ...samples], at: whole ? time : recent.at };
}

/** @param {Samples} samples @param {number} time */
function charts(samples, time) {
  const span = { after: Math.min(samples.samples[0]?.time ?? time, time - shortestSpan), before: time, live: true };
  return [chart("load", samples, span), chart("fps", samples, span)];
}

/** @param {Status} status */
function headline(status) {
  const { summary, incidents, maintenance } = status;
  const tone = { well: "good", unknown: "", trouble: "bad" }[summary.level];
  return html(`section.card.wide.headline.${tone}`, { "data-key": "headline" },
    html("div", {},
      html("h2", {}, summary.text),
      incidents.length > 0 && html("ul", { id: "incidents" }, incidents.map(({ text }) => html("li", {}, text))),
      status.phase !== "waiting" && matchFacts(status),
      maintenance > 0 && note(`Maintenance for ${duration(Math.ceil(maintenance / 60) * 60)} more: no alert is sent, and no HC is started or ended.`, "calm")),
    maintenance > 0 ? button("End maintenance", endMaintenance) : button("Maintenance…", startMaintenance));
}

/** @param {Status} status */
function matchFacts({ match, phase, world, result, players, groups, stale, match_age, ended_age, roster_age }) {
  const sides = Object.entries(groups ?? {}).map(([side, count]) => `${isolated(side)} ${count}`).join(", ");
  return facts([
    world && html("b", {}, isolated(world)),
    phase === "ended"
      ? `ended ${duration(ended_age ?? 0)} ago${result ? `: ${isolated(result)}` : ""}`
      : stale ? `began ${duration(match_age)} ago` : `running for ${duration(match_age)}`,
    !stale && players !== undefined && counted(players, "player"),
    !stale && sides && `groups: ${sides}`,
    `last roster ${duration(roster_age)} ago`,
    html("a", { href: address("report", { match }) }, `match ${isolated(match)}`),
  ]);
}

/** @param {Status} status */
function tiles({ hcs, server, imbalance, phase, stale }) {
  const current = hcs.filter(isCurrent), known = current.length > 0, serverKnown = isCurrent(server);
  /** @param {(hc: HC) => number} value */
  const sum = (value) => current.reduce((total, hc) => total + value(hc), 0);
  /** @param {string} title @param {string | number | false} figure @param {string} more */
  const tile = (title, figure, more) => card(title, [html("b", {}, figure === false ? unknown : figure), html("span.muted", {}, more)]);
  const silence = server.reported ? `no report for ${duration(server.report_age)}` : "not reported yet";
  const share = hcs.some((hc) => hc.stale && hc.units > 0) ? "its share is not known" : `${Math.round(100 * server.share)}% of all`;
  return html("div.tiles.wide", { "data-key": "tiles" },
    tile("Server FPS", serverKnown && Math.round(server.fps), serverKnown ? `script lag ${server.lag.toFixed(1)} s` : silence),
    tile("Live HCs", phase !== "waiting" && hcs.filter((hc) => hc.state === "live" && !hc.stale).length,
      `of ${hcs.length} ${stale ? "in the last roster" : "connected"}`),
    tile("AI on HCs", known && sum((hc) => hc.units),
      known ? `in ${counted(sum((hc) => hc.groups), "group")}; imbalance ${imbalance}` : "no HC is reporting"),
    tile("AI on the server", serverKnown && server.units, serverKnown ? share : silence));
}

/** @param {Status} status */
function work({ work }) {
  return work && work.length > 0 && card("Work in this match", table(work, ({ kind }) => kind, [
    ["Kind", "name", ({ kind }) => isolated(kind)],
    ["Sent", "figure", ({ sent }) => sent],
    ["Confirmed", "figure", ({ confirmed }) => confirmed],
    ["Lost", "figure", ({ lost }) => lost],
    ["Sent again", "figure", ({ resent }) => resent],
  ]));
}

/** @param {Status} status */
function nodes({ nodes, leader }) {
  const senders = nodes.filter((node) => node.alerts).map((node) => node.name);
  return card("Nodes", [
    table(nodes, (node) => `${node.name} ${node.address}`, [
      ["Name", "name", (node) => isolated(node.name)],
      ["State", "state", (node) => badge(node.degraded ? "disk failing" : node.state)],
      ["Details", "prose", (node) => facts([
        node.voter ? (node.name === leader ? "leader" : "voter") : node.state !== "left" && "spare", node.address, node.version])],
    ]),
    html("p.muted", {}, senders.length > 0 ? `Alerts are set up on ${senders.join(", ")}.` : "No alerts are set up."),
  ]);
}
