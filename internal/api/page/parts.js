// @ts-check
// The pieces that every view is made of.

import { html, redraw } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

const tones = new Map(Object.entries({
  good: ["live", "alive", "running", "joined", "node-up", "hc-back", "resolved"],
  warn: ["slow", "suspect", "lapsed", "lost", "duplicate", "ignoring", "starting", "backing-off", "hc-ended"],
  bad: ["silent", "stalled", "gone", "failed", "node-down", "alert", "disk failing", "given-up", "second-server"],
  calm: ["draining", "drain", "maintenance", "held", "restart", "match", "match-ended", "hc-started", "hc-renewed"],
}).flatMap(([tone, states]) => states.map((state) => [state, tone])));

/** @param {string} state */
export const badge = (state, tone = tones.get(state) ?? "") => html(`span.badge.${tone}`, {}, state);

/** @param {string} title @param {Child} content @param {"" | "wide"} [width] */
export const card = (title, content, width = "") => html(`section.card.${width}`, { "data-key": title }, html("h2", {}, title), content);

/** @param {Child} text */
export const empty = (text) => html("p.empty", {}, text);

/** @param {Child} text */
export const note = (text, tone = "") => html(`p.note.wide.${tone}`, {}, text);

/** Short facts in one line, which breaks only between them. @param {Child[]} items */
export const facts = (items) => html("p.facts", {}, items.filter(Boolean).map((item) => [html("span", {}, item), " "]));

/** The width of a drawing's box. That is 0 until the box is in the page, and then the view is drawn again. @param {string} id */
export function widthOf(id) {
  const measure = () => document.getElementById(id)?.clientWidth ?? 0;
  if (!measure()) queueMicrotask(() => { if (measure()) redraw(); });
  return measure();
}

/** A link that looks like a button. @param {string} text @param {string} href */
export const jump = (text, href) => html("a.button", { href }, text);

/**
 * On a phone each row is a block, in which a figure stands under its heading.
 * @template T
 * @param {T[]} rows
 * @param {(row: T) => string} key
 * @param {[heading: string, kind: "name" | "state" | "prose" | "figure" | "actions", cell: (row: T) => Child][]} columns
 */
export function table(rows, key, columns) {
  return html("table.list", {},
    html("thead", {}, html("tr", {}, columns.map(([heading, kind]) => html(`th.${kind}`, {}, heading)))),
    html("tbody", {}, rows.map((row) => html("tr", { "data-key": key(row) },
      columns.map(([heading, kind, cell]) => html(`td.${kind}`, { "data-heading": heading }, html("div", {}, cell(row))))))));
}
