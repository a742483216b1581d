// @ts-check
// The list of matches, and each one's report.

import { readDocument, recall } from "./api.js";
import { html, redraw } from "./dom.js";
import { card, empty, facts, jump, table } from "./parts.js";
import { address, day, duration, isolated, minute, stretch, unix, unknown } from "./words.js";

/** @import { Match, View } from "./types.js" */

const atOnce = 100;
let shown = atOnce;

/** @returns {Promise<Match[]>} newest first */
const loadMatches = async () => (await recall("matches")).matches.reverse();

/** @type {View} */
export const matches = {
  tab: "#/matches",
  keep: 60000,
  async load() {
    const list = await loadMatches();
    const showOlder = () => {
      shown += atOnce;
      redraw();
    };
    return () => card("Matches", list.length === 0 ? empty("No match has been played yet.") : [
      table(list.slice(0, shown), ({ id }) => id, [
        ["Started", "name", ({ id, started }) => html("a", { href: address("report", { match: id }) }, `${day(unix(started))} ${minute(unix(started))}`)],
        ["Match", "prose", (match) => facts([match.world && html("b", {}, isolated(match.world)), duration(60 * match.minutes), outcome(match), isolated(match.id)])],
        ["Most players", "figure", (match) => match.players_peak ?? unknown],
        ["HCs", "figure", (match) => match.hc_count ?? unknown],
        ["HCs lost", "figure", ({ losses }) => losses ? html("b.bad", {}, losses) : losses ?? unknown],
        ["Lowest FPS", "figure", (match) => match.server_fps_min ?? unknown],
        ["Findings", "figure", (match) => match.finding_count ?? unknown],
      ]),
      list.length > shown && html("button", { onclick: showOlder }, "Show older matches"),
    ], "wide");
  },
};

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
    const [page, list] = await Promise.all([readDocument("report.html", { match: id, offset: -new Date().getTimezoneOffset() }), loadMatches()]);
    const match = id === "last" ? list[0] : list.find((listed) => listed.id === id);
    const article = page.querySelector("article.report");
    return () => [
      html("div.row.wide", {},
        jump("‹ All matches", "#/matches"),
        match && jump("Charts and events", stretch(unix(match.started) - 60, unix(match.started) + 60 * (match.minutes + 2)))),
      html("div.wide", {}, article?.cloneNode(true)),
    ];
  },
};
