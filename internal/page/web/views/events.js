// A list of events, newest first, which grows on request. Each leads to its moment on the charts.

import { momentAddress } from "../address.js";
import { recall } from "../api.js";
import { html, reload } from "../dom.js";
import { badge, empty, prose } from "../parts.js";
import { moment, unix } from "../time.js";

const atFirst = 50;
const atMost = 100000;
/** Enough to hold the event that a mark leads to, in the short span around it. */
const aroundAMark = 1000;

let wanted = atFirst;
addEventListener("hashchange", () => {
  wanted = atFirst;
});

/** An incident's events stand at its start and its end, which hcd knows only some time later. @param {FleetEvent} event */
function timeOf({ kind, time, since, until }) {
  return unix((kind === "incident" && since) || (kind === "incident-ended" && until) || time);
}

/** @param {Span} [span] without one, the latest events @param {string} [kind] that of the event at the span's moment, which is marked
 * @returns {Promise<(now: Time) => Child>} */
export async function loadEvents(span, kind) {
  const limit = kind ? Math.max(wanted, aroundAMark) : wanted;
  /** @type {{events: FleetEvent[]}} */
  const { events } = await recall("events", { after: span?.after, before: span?.before, limit });
  events.sort((a, b) => timeOf(a) - timeOf(b)).reverse();
  const distance = (/** @type {FleetEvent} */ event) => Math.abs(timeOf(event) - (span?.at ?? 0));
  const [marked] = events.filter((event) => event.kind === kind).sort((a, b) => distance(a) - distance(b));
  const showOlder = () => {
    wanted = Math.min(4 * limit, atMost);
    reload();
  };

  return (now) => events.length === 0
    ? empty(span ? "Nothing happened in this time." : "Nothing has happened yet.")
    : html("div.events", { id: "events", tabindex: 0 },
      html("ol", {}, events.map((event) => entry(event, event === marked, span, now))),
      events.length >= limit && limit < atMost && html("button", { id: "older", onclick: showOlder }, "Show older events"));
}

/** @param {FleetEvent} event @param {boolean} marked @param {Span | undefined} span @param {Time} now */
function entry(event, marked, span, now) {
  const { kind, text } = event;
  const time = timeOf(event);
  return html(marked ? "li.marked" : "li", { "data-key": event.time },
    html("a", { href: momentAddress(time, span), "data-target": marked }, moment(time, now)),
    html("span", {}, badge(kind === "alert-resolved" ? "resolved" : kind.replace(/^alert-.*/, "alert"))),
    html("span", {}, prose(text.replace(/^alert: /, ""))));
}
