// @ts-check
// A list of events, newest first, which grows on request.

import { recall } from "./api.js";
import { html, reload } from "./dom.js";
import { badge, empty } from "./parts.js";
import { moment, stretch, unix } from "./words.js";

const atFirst = 50, atMost = 100000;
// An event's time leads to the charts of this many seconds on either side.
const around = 900;

let limit = atFirst;
addEventListener("hashchange", () => { limit = atFirst; });

/** @param {{after?: number, before?: number}} span @returns {Promise<(now: number) => import("./dom.js").Child>} */
export async function loadEvents(span) {
  /** @type {{events: import("./types.js").FleetEvent[]}} */
  const { events } = await recall("events", { ...span, limit });
  const more = events.length >= limit && limit < atMost;
  const showOlder = () => {
    limit = Math.min(4 * limit, atMost);
    reload();
  };
  events.reverse();
  return (now) => events.length === 0
    ? empty(span.before ? "Nothing happened in this time." : "Nothing has happened yet.")
    : html("div.events", { id: "events", tabindex: 0 },
      html("ol", {}, events.map(({ time, kind, text }) => html("li", { "data-key": time },
        html("a", { href: stretch(unix(time) - around, unix(time) + around) }, moment(unix(time), now)),
        html("span", {}, badge(kind === "alert-resolved" ? "resolved" : kind.startsWith("alert-") ? "alert" : kind)),
        html("span", {}, text.replace(/^alert: /, ""))))),
      more && html("button", { id: "older", onclick: showOlder }, "Show older events"));
}
