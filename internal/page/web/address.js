// The addresses of the page's views. One names all that is shown, so it shows the same to whoever opens it later.

import { day, minute } from "./time.js";

export const shortestSpan = 2 * minute;
export const longestSpan = 366 * day;
/** No history is older than hcd. */
export const earliest = Date.UTC(2020, 0, 1) / 1000;

/** @param {string} path @param {Query} query */
export function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/** @param {string} view @param {Query} query */
export const address = (view, query) => withQuery(`#/${view}`, query);

/** @param {string} match */
export const reportAddress = (match) => address("report", { match });

/** @param {Span} span @param {string} [show] "chart", or the kind of the event, to bring into sight */
export function spanAddress({ after, before, at }, show) {
  return address("history", { after: Math.floor(after), before: Math.ceil(before), at: at && Math.round(at), show });
}

/** @param {Time} at @param {number} length @returns {Span} */
export const around = (at, length) => ({ after: at - length / 2, before: at + length / 2, at });

/** The charts at a moment. A span that is close enough already is kept. @param {Time} at @param {Span} [shown] */
export function momentAddress(at, shown) {
  const close = around(at, 30 * minute);
  const keep = shown && shown.after <= at && at <= shown.before && lengthOf(shown) <= lengthOf(close);
  return spanAddress(keep ? { ...shown, at } : close, "chart");
}

/** @param {Span} span */
export const lengthOf = ({ after, before }) => before - after;

/** The nearest span that can be shown: not too short, too long, too old or in the future. @param {Span} span @param {Time} now @returns {Span} */
export function withinLimits(span, now) {
  const length = Math.min(longestSpan, Math.max(shortestSpan, lengthOf(span)));
  const end = span.before + Math.max(0, length - lengthOf(span)) / 2;
  const before = Math.ceil(Math.max(earliest + length, Math.min(end, now + minute)));
  return { after: before - Math.ceil(length), before, at: span.at };
}
