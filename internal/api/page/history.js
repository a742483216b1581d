// @ts-check
// The view of any stretch of time: its charts and its events.

import { Refusal, recall } from "./api.js";
import { chart } from "./chart.js";
import { html } from "./dom.js";
import { loadEvents } from "./events.js";
import { card, jump } from "./parts.js";
import { duration, stretch } from "./words.js";

/** @import { Samples, View } from "./types.js" */

const hour = 3600, usualSpan = 6 * hour, points = 600;
/** @type {[text: string, seconds: number][]} */
const spans = [["Hour", hour], ["Day", 24 * hour], ["Week", 7 * 24 * hour], ["90 days", 90 * 24 * hour]];
const measures = /** @type {const} */ (["fps", "units", "lag", "players"]);

/** @type {View} */
export const history = {
  tab: "#/history",
  keep: 30000,
  async load(query, { time }) {
    const before = Number(query.get("before") ?? time), after = Number(query.get("after") ?? before - usualSpan);
    if (!(after > 0 && after < before && before < 1e10)) throw new Refusal(400, "the address must name a start and a later end, in Unix seconds");
    // The address names the times themselves, so it shows the same to whoever opens it later.
    if (!query.has("before")) window.history.replaceState(null, "", stretch(after, before));
    const span = { after, before };
    /** @type {[Samples, Awaited<ReturnType<loadEvents>>]} */
    const [samples, events] = await Promise.all([recall("history", { ...span, points }), loadEvents(span)]);
    return (status) => [
      card("Time", [
        chooser(after, before, status.time),
        samples.samples.length > 0 && html("p.muted", {}, `Each point is the worst value of ${duration(samples.step)}. A gap means that nothing reported.`),
      ], "wide"),
      measures.map((measure) => chart(measure, samples, span)),
      card("Events", events(status.time), "wide"),
    ];
  },
};

/** @param {number} after @param {number} before @param {number} now */
function chooser(after, before, now) {
  const length = before - after;
  /** @param {SubmitEvent & {currentTarget: HTMLFormElement}} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const [first, last] = [...new FormData(event.currentTarget).values()].map((text) => Date.parse(String(text)) / 1000).sort((a, b) => a - b);
    location.hash = stretch(first, Math.max(last, first + 60));
  };
  return html("div.chooser", {},
    // Its key replaces what was typed when the address changes.
    html("form.row", { "data-key": `${after} ${before}`, onsubmit }, field("From", after), field("To", before), html("button", {}, "Show")),
    html("div.row", {},
      jump("‹ Earlier", stretch(after - length / 2, before - length / 2)),
      jump("Wider", stretch(after - length, before + Math.min(length, Math.max(0, now - before)))),
      jump("Later ›", stretch(after + length / 2, before + length / 2))),
    html("div.row", {}, html("span.muted", {}, "Last"), spans.map(([text, seconds]) => jump(text, stretch(now - seconds, now)))));
}

/** @param {string} name @param {number} time */
function field(name, time) {
  const local = new Date(1000 * (time - 60 * new Date(time * 1000).getTimezoneOffset()));
  return html("label", {}, html("span.muted", {}, name), html("input", { name, type: "datetime-local", required: "", value: local.toISOString().slice(0, 16) }));
}
