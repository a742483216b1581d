// The pieces that every view is made of.

import { html, redraw } from "./dom.js";

/** The tone of each state and kind of event that has one. */
const tones = new Map(Object.entries({
  good: ["live", "alive", "running", "passed", "joined", "node-up", "hc-back", "server-back", "incident-ended", "resolved"],
  warn: ["slow", "suspect", "absent", "lapsed", "lost", "duplicate", "ignoring", "backing-off", "hc-ended", "server-ended"],
  bad: ["silent", "stalled", "gone", "failed", "hc-failed", "node-down", "incident", "alert", "disk failing", "given-up", "second-server"],
  calm: ["draining", "drain", "maintenance", "held", "restart", "restarting", "starting", "match", "match-ended",
    "hc-started", "hc-renewed", "server-started"],
}).flatMap(([tone, states]) => states.map((state) => [state, tone])));

/** @param {string} state */
export const badge = (state, tone = tones.get(state) ?? "") => html(`span.badge.${tone}`, {}, state);

/** A text in which a command or a setting stands between backticks, as in the agent's messages. @param {string} text @returns {Child} */
export const prose = (text) => text.split(/(?<=^|[ (])`([^`]+)`/).map((piece, i) => i % 2 === 0 ? piece : html("code", {}, piece));

/** @param {string} title @param {Child} content @param {"" | "wide"} [width] */
export const card = (title, content, width = "") => html(`section.card.${width}`, { "data-key": title }, html("h2", {}, title), content);

/** A card for one figure. @param {string} title @param {Child} figure @param {Child} remark */
export const tile = (title, figure, remark) => card(title, [html("b", {}, figure), html("span.muted", {}, remark)]);

/** What stands in place of a list or a drawing that has nothing in it. @param {string[]} paragraphs */
export const empty = (...paragraphs) => html("div.empty", {}, paragraphs.map((text) => html("p", {}, prose(text))));

/** @param {string} text */
export const note = (text, tone = "") => html(`p.note.wide.${tone}`, {}, prose(text));

/** Short facts in one line, which breaks only between them. @param {Child[]} items */
export const facts = (items) => html("p.facts", {}, items.filter(Boolean).map((item) => [html("span", {}, item), " "]));

/** A link that looks like a button. Without an address it is greyed out. @param {string} text @param {string | false} href */
export const jump = (text, href) => html("a.button", { href, "aria-disabled": !href }, text);

/** The width of a drawing's box. That is 0 until the box is in the page, and then the view is drawn again. @param {string} id */
export function widthOf(id) {
  const measure = () => document.getElementById(id)?.clientWidth ?? 0;
  const width = measure();
  if (width === 0) queueMicrotask(() => measure() > 0 && redraw());
  return width;
}

/**
 * On a phone each row is a block, in which a figure stands under its heading.
 * @template T
 * @param {T[]} rows
 * @param {(row: T) => string} key
 * @param {[heading: string, kind: "name" | "state" | "prose" | "figure" | "actions", cell: (row: T) => Child][]} columns
 */
export function table(rows, key, columns) {
  return html("table.list", {},
    columns.some(([heading]) => heading) && html("thead", {}, html("tr", {}, columns.map(([heading, kind]) => html(`th.${kind}`, {}, heading)))),
    html("tbody", {}, rows.map((row) => html("tr", { "data-key": key(row) },
      columns.map(([heading, kind, cell]) => html(`td.${kind}`, { "data-heading": heading }, html("div", {}, cell(row))))))));
}

/** How many entries each list shows that the reader has lengthened. @type {Map<string, number>} */
const lengthened = new Map();

/**
 * The start of a list, with a button for more.
 * @template T
 * @param {T[]} entries @param {number} atFirst @param {string} more the button's text, which also names the list
 * @param {(shown: T[]) => Child} draw
 */
export function shortened(entries, atFirst, more, draw) {
  const length = lengthened.get(more) ?? atFirst;
  const onclick = () => {
    lengthened.set(more, 4 * length);
    redraw();
  };
  return [draw(entries.slice(0, length)), entries.length > length && html("button", { onclick }, more)];
}
