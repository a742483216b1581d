// A week in one view: how long everything worked, and what went wrong. Each entry leads to its match.

import { address, momentAddress, reportAddress, spanAddress } from "../address.js";
import { recall } from "../api.js";
import { html } from "../dom.js";
import { card, empty, jump, prose, shortened, table, tile } from "../parts.js";
import { dateAndMinute, day, duration, unix } from "../time.js";
import { counted, isolated, sentence, unknown } from "../words.js";
import { lackOfScripts, readLogs } from "./advice.js";

/** @typedef {{time?: Stamp, match?: string, text: string}} Entry */

/** @type {View} */
export const week = {
  tab: "#/week",
  keep: 60000,
  async load(query) {
    /** @type {Week} */
    const summary = await recall("week", { before: query.get("before") ?? undefined });
    const known = summary.working_seconds + summary.trouble_seconds + summary.crashes.length + summary.restarts.length > 0;
    return (status) => [
      chooser(summary, status.time),
      known ? [tiles(summary), lists(summary)] : card("Nothing is known of this week", empty(...lackOfScripts(status), readLogs), "wide"),
    ];
  },
};

/** @param {Week} summary @param {Time} now */
function chooser({ from, until }, now) {
  const span = { after: unix(from), before: unix(until) };
  const next = span.before + 7 * day;
  return card("Week", html("div.chooser", {},
    html("p", {}, `From ${dateAndMinute(span.after)} to ${dateAndMinute(span.before)}`),
    html("div.row", {},
      jump("‹ Earlier", address("week", { before: span.after })),
      jump("Later ›", span.before < now - day && (next < now - day ? address("week", { before: next }) : "#/week")),
      jump("Charts", spanAddress(span)))), "wide");
}

/** @param {Week} summary */
function tiles({ working_seconds: working, trouble_seconds: trouble, crashes, restarts, hc_losses, new_script_errors, match_count, unsupervised }) {
  const known = working + trouble;
  // Rounded down, so that trouble never reads as 100%.
  const share = known > 0 ? `${Math.floor(1000 * working / known) / 10}%` : unknown;
  /** Only a supervisor sees the server's process and its log. @type {typeof tile} */
  const supervisorsTile = (title, figure, remark) => unsupervised
    ? tile(title, unknown, prose("not known until `hcd setup` lets hcd watch the server"))
    : tile(title, figure, remark);
  return html("div.tiles.wide", { "data-key": "tiles" },
    tile("Everything worked", share, `of the ${duration(known)} that there is evidence for${trouble > 0 ? `; trouble for ${duration(trouble)}` : ""}`),
    supervisorsTile("Server crashes", crashes.length, `and ${counted(restarts.length, "restart")}`),
    tile("HCs lost", hc_losses, `in ${counted(match_count, "match", "matches")}`),
    supervisorsTile("New script errors", new_script_errors.length, "that the run before did not have"));
}

/** @param {Week} summary */
function lists({ crashes, restarts, new_script_errors, worst_minutes }) {
  const worded = (/** @type {ServerEnd} */ end) => ({ ...end, text: sentence(end.text) });
  return [
    list("Crashes", crashes.map(worded)),
    list("New script errors", new_script_errors.map(({ file, line, text, count, match }) => (
      { match, text: `${file && `${isolated(file)}, line ${line}: `}${isolated(text)} (${counted(count, "time")})` }))),
    list("Worst minutes", worst_minutes.map(({ time, match, fps, ai }) => (
      { time, match, text: `The server ran at ${fps} fps${ai ? `, with ${ai} AI` : ""}.` }))),
    list("Restarts", restarts.map(worded)),
  ];
}

/** @param {string} title @param {Entry[]} entries */
function list(title, entries) {
  return entries.length > 0 && card(title, shortened(entries, 5, `Show more ${title.toLowerCase()}`, (shown) =>
    table(shown, ({ time, text }) => `${time} ${text}`, [
      ["", "name", ({ time }) => time && html("a", { href: momentAddress(unix(time)) }, dateAndMinute(unix(time)))],
      ["", "prose", ({ text }) => prose(text)],
      ["", "actions", ({ match }) => match && html("div.row", {}, jump("Its match", reportAddress(match)))],
    ])));
}
