// The list of matches, and each one's report.

import { reportAddress, spanAddress } from "../address.js";
import { readDocument, recall } from "../api.js";
import { colourOf } from "../colours.js";
import { html } from "../dom.js";
import { card, empty, facts, jump, shortened, table } from "../parts.js";
import { dateAndMinute, duration, minute, unix, zoneQuery } from "../time.js";
import { isolated, unknown } from "../words.js";
import { lackOfScripts, readLogs } from "./advice.js";

/** @type {View} */
export const matches = {
  tab: "#/matches",
  keep: 60000,
  async load() {
    /** @type {Match[]} */
    const all = (await recall("matches")).matches.reverse();
    return (status) => card("Matches", all.length === 0
      ? empty("No match has been recorded yet.", ...lackOfScripts(status), readLogs)
      : shortened(all, 100, "Show older matches", list), "wide");
  },
};

/** @param {Match[]} shown */
function list(shown) {
  return table(shown, ({ id }) => id, [
    ["Started", "name", ({ id, started }) => html("a", { href: reportAddress(id) }, dateAndMinute(unix(started)))],
    ["Match", "prose", (match) => facts([
      match.world && html("b", {}, isolated(match.world)), length(match), outcome(match), isolated(match.id)])],
    ["Most players", "figure", (match) => match.players_peak ?? unknown],
    ["HCs", "figure", (match) => match.hc_count ?? unknown],
    ["HCs lost", "figure", ({ losses }) => losses ? html("b.bad", {}, losses) : losses ?? unknown],
    ["Lowest FPS", "figure", (match) => match.server_fps_min ?? unknown],
    ["Findings", "figure", (match) => match.finding_count ?? unknown],
  ]);
}

/** @param {Match} match */
const length = ({ minutes }) => minutes > 0 ? duration(minute * minutes) : "under a minute";

/** @param {Match} match */
function outcome({ state, result }) {
  if (state === "ended") return result ? `ended: ${isolated(result)}` : "ended";
  return state === "stopped" ? "stopped without an end" : state;
}

/** The agent writes the report, the same as for `hcd report --html`. @type {View} */
export const report = {
  tab: "#/matches",
  keep: 60000,
  async load(query) {
    const id = query.get("match") ?? "last";
    /** @type {[Document, {matches: Match[]}]} */
    const [page, { matches: [match] }] = await Promise.all([readDocument("report.html", { match: id, ...zoneQuery() }), recall("report", { match: id })]);
    const article = page.querySelector("article.report");
    for (const mark of article?.querySelectorAll("[data-hc]") ?? []) mark.classList.add(colourOf(mark.getAttribute("data-hc") ?? ""));
    const started = unix(match.started);
    return () => [
      html("div.row.wide", {},
        jump("‹ All matches", "#/matches"),
        jump("Charts and events", spanAddress({ after: started - minute, before: started + minute * (match.minutes + 2) }))),
      html("div.wide", {}, article?.cloneNode(true)),
    ];
  },
};
