// The view of any span of time: its charts and its events.

import { earliest, lengthOf, longestSpan, shortestSpan, spanAddress, withinLimits } from "../address.js";
import { recall } from "../api.js";
import { charts } from "../chart/chart.js";
import { marksOf } from "../chart/marks.js";
import { html } from "../dom.js";
import { card, empty, jump, note } from "../parts.js";
import { date, dateAndMinute, day, duration, hour, minute } from "../time.js";
import { lackOfScripts } from "./advice.js";
import { loadEvents } from "./events.js";

const usualLength = 6 * hour;
const points = 600;
const presets = Object.entries({ "Hour": hour, "Day": day, "Week": 7 * day, "90 days": 90 * day });

/** @type {View} */
export const history = {
  tab: "#/history",
  keep: 30000,
  async load(query, { time: now }) {
    const asked = spanIn(query, now);
    const span = withinLimits(asked, now);
    const show = query.get("show") ?? undefined;
    const opened = location.hash;
    const ends = { after: span.after, before: span.before };
    /** @type {[Samples, Timeline, Awaited<ReturnType<loadEvents>>]} */
    const [samples, timeline, events] = await Promise.all([
      recall("history", { ...ends, points }), recall("timeline", ends), loadEvents(span, show === "chart" ? undefined : show)]);
    if (!query.has("after")) span.after = startOfRecord(span, samples, timeline);
    if (!query.has("before") && location.hash === opened) window.history.replaceState(null, "", spanAddress(span));
    const anything = samples.samples.length + timeline.incidents.length + timeline.restarts.length > 0;
    const drawCharts = charts(["fps", "units", "lag", "players"], { span, history: samples, timeline, now, target: show === "chart" }, "wide");

    return (status) => [
      card("Time", [
        chooser(span, String(query), status.time),
        (asked.after < earliest || lengthOf(asked) > longestSpan) &&
          note(`The charts show at most ${duration(longestSpan)} at once, and nothing before ${date(earliest)}. This is the nearest time that they can show.`, "warn"),
        anything && html("p.muted", {}, `Each point is the worst value of ${duration(samples.step)}. A gap means that nothing reported.`),
      ], "wide"),
      anything ? drawCharts() : card("Charts", nothingRecorded(status), "wide"),
      card("Events", events(status.time), "wide"),
    ];
  },
};

/** What an address leaves out, or garbles, has its usual value. @param {URLSearchParams} query @param {Time} now @returns {Span} */
function spanIn(query, now) {
  const number = (/** @type {string} */ name) => /^-?\d{1,15}$/.test(query.get(name) ?? "") ? Number(query.get(name)) : undefined;
  const before = number("before") ?? now;
  const after = number("after") ?? before - usualLength;
  const at = number("at");
  return { after: Math.min(after, before), before: Math.max(after, before), at: at && at >= earliest && at <= now + day ? at : undefined };
}

/** A new node has only minutes, which would be a sliver at the edge of the usual span. @param {Span} span @param {Samples} history @param {Timeline} timeline */
function startOfRecord({ after, before }, { samples }, timeline) {
  const first = Math.min(samples.at(0)?.time ?? after, marksOf(timeline, before).at(0)?.since ?? before);
  return Math.max(after, Math.min(first - minute, before - shortestSpan));
}

/** @param {Status} status */
function nothingRecorded(status) {
  const advice = lackOfScripts(status);
  return empty("Nothing was recorded in this time.", ...advice.length > 0 ? advice : ["Choose a longer time above, or a match under Matches."]);
}

/** @param {Span} span @param {string} key replaces what was typed when it changes @param {Time} now */
function chooser(span, key, now) {
  const { after, before } = span;
  const length = lengthOf(span);
  const to = (/** @type {Time} */ from, /** @type {Time} */ until) => spanAddress(withinLimits({ ...span, after: from, before: until }, now));
  /** @param {SubmitEvent & {currentTarget: HTMLFormElement}} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const [from, until] = [...new FormData(event.currentTarget).values()].map((text) => Date.parse(String(text)) / 1000);
    location.hash = spanAddress({ after: from, before: until });
  };
  return html("div.chooser", {},
    html("form.row", { "data-key": key, onsubmit }, field("From", after), field("To", before), html("button", {}, "Show")),
    html("div.row", {},
      jump("‹ Earlier", after > earliest && to(after - length / 2, before - length / 2)),
      jump("Wider", length < longestSpan && to(after - length, before + length)),
      jump("Later ›", before < now - minute && to(after + length / 2, before + length / 2))),
    html("div.row", {}, html("span.muted", {}, "Last"), presets.map(([text, seconds]) => jump(text, spanAddress({ after: now - seconds, before: now })))));
}

/** @param {string} name @param {Time} time */
function field(name, time) {
  const value = dateAndMinute(time).replace(" ", "T");
  return html("label", {}, html("span.muted", {}, name), html("input", { name, type: "datetime-local", required: "", max: "9999-12-31T00:00", value }));
}
