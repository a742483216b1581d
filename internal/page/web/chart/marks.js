// Incidents, restarts and matches on a chart: bands and lines behind it, and a lane of links above it.

import { spanAddress } from "../address.js";
import { svg } from "../dom.js";
import { duration, minute, moment, unix } from "../time.js";
import { left, right } from "./scale.js";

/**
 * @import { TimeScale } from "./scale.js"
 * @typedef {{look: keyof typeof signs, since: Time, until: Time, text: string, event: string}} Mark event is the kind of its event
 */

/** The gravest comes first. */
const signs = { incident: "!", restart: "↻", match: "▸" };
const oneMoment = 30 * minute;
const margin = 3 * minute;

/** @param {Timeline} timeline @param {Time} now @returns {Mark[]} the oldest first */
export function marksOf({ incidents, restarts, matches }, now) {
  /** @type {Mark[]} */
  const marks = [];
  for (const { since, until, text } of incidents) {
    const length = until ? `for ${duration(unix(until) - unix(since))}` : "not over yet";
    marks.push({ look: "incident", since: unix(since), until: until ? unix(until) : now, text: `${text} (${length})`, event: "incident" });
  }
  for (const { time, name, text } of restarts) {
    marks.push({ look: "restart", since: unix(time), until: unix(time), text, event: name ? "hc-ended" : "server-ended" });
  }
  for (const { id, since, until } of matches) {
    marks.push({ look: "match", since: unix(since), until: unix(until), text: `match ${id}`, event: "match" });
  }
  return marks.sort((a, b) => a.since - b.since);
}

/** One path for each look, however many marks there are. A match is a bar along the top.
 * @param {Mark[]} marks @param {TimeScale} scale @param {number} top @param {number} floor */
export function bands(marks, { x }, top, floor) {
  return Object.keys(signs).map((look) => {
    const [from, height] = look === "match" ? [top - 4, 3] : [top, floor - top];
    const boxes = joined(marks.filter((mark) => mark.look === look), x).map(({ start, end }) => {
      const width = (end - start).toFixed(1);
      return `M${start.toFixed(1)} ${from}h${width}v${height}h-${width}z`;
    });
    return boxes.length > 0 && svg("path", { class: `band ${look}`, d: boxes.join("") });
  });
}

/** Marks that touch make one box, so that thousands of them are quick to draw. @param {Mark[]} marks @param {(time: Time) => number} x */
function joined(marks, x) {
  /** @type {{start: number, end: number}[]} */
  const boxes = [];
  for (const { since, until } of marks) {
    const start = x(since);
    const end = Math.max(start + 1.5, x(until) - 1);
    const last = boxes.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else boxes.push({ start, end });
  }
  return boxes;
}

/** Marks that lie too close to be hit apart share one link, which leads closer to them.
 * @param {Mark[]} marks @param {TimeScale} scale @param {{width: number, size: number, now: Time, tabbable: boolean}} lane size is that of a target */
export function links(marks, scale, { width, size, now, tabbable }) {
  /** @type {{x: number, members: Mark[]}[]} */
  const groups = [];
  for (const mark of marks) {
    const x = Math.max(left, Math.min(width - right - size / 4, scale.x(mark.since)));
    const last = groups.at(-1);
    if (last && x - last.x < size) last.members.push(mark);
    else groups.push({ x, members: [mark] });
  }
  return groups.map(({ x, members }) => {
    const gravest = Object.keys(signs).flatMap((look) => members.filter((mark) => mark.look === look))[0];
    const more = members.length > 1 ? `, and ${members.length - 1} more` : "";
    const title = `${moment(gravest.since, now)}: ${gravest.text}${more}`;
    return svg("a", { class: `mark ${gravest.look}`, href: addressOf(members, gravest), tabindex: tabbable ? 0 : -1, "data-key": gravest.since },
      svg("title", {}, title),
      svg("rect", { x: x - size / 2, y: 0, width: size, height: size }),
      svg("circle", { cx: x, cy: size - 14, r: 9 }),
      svg("text", { x, y: size - 10, "text-anchor": "middle" }, members.length > 1 ? Math.min(99, members.length) : signs[gravest.look]));
  });
}

/** Marks of one moment lead to the event of the gravest, and others to a closer chart. @param {Mark[]} members @param {Mark} gravest */
function addressOf(members, gravest) {
  const first = members[0].since;
  const last = members[members.length - 1].since;
  if (last - first > oneMoment) return spanAddress({ after: first - margin, before: last + margin }, "chart");
  // An incident's event comes a grace after its start, so the span reaches that far.
  const reach = gravest.look === "incident" ? Math.min(gravest.until, gravest.since + oneMoment) : gravest.since;
  return spanAddress({ after: first - margin, before: Math.max(reach, last) + margin, at: gravest.since }, gravest.event);
}
