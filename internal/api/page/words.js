// @ts-check
// Numbers, times and addresses as the page writes them.

/** Stands for a figure that is not known, or not current. */
export const unknown = "–";

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Keeps a name that is written from right to left from taking its neighbours along. @param {string} name */
export const isolated = (name) => /[^ -~]/.test(name) ? `\u2068${name}\u2069` : name;

/** @param {string} a @param {string} b */
export const byName = (a, b) => a.localeCompare(b, undefined, { numeric: true });

/** @param {number} seconds */
export function duration(seconds) {
  const minutes = Math.floor(seconds / 60), hours = Math.floor(minutes / 60);
  if (seconds < 120) return `${Math.floor(seconds)} s`;
  if (hours < 1) return `${minutes} min`;
  if (hours < 48) return minutes % 60 === 0 ? `${hours} h` : `${hours} h ${minutes % 60} min`;
  return `${Math.floor(hours / 24)} days`;
}

/** @param {string} text in RFC 3339 */
export const unix = (text) => Math.floor(Date.parse(text) / 1000);

const dayFormat = new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });

/** @param {number} time in Unix seconds */
export const day = (time) => dayFormat.format(time * 1000);

/** @param {number} time */
export const clock = (time) => new Date(time * 1000).toTimeString().slice(0, 8);

/** @param {number} time */
export const minute = (time) => clock(time).slice(0, 5);

/** The time, after its day unless that is today. @param {number} time @param {number} now */
export const moment = (time, now) => day(time) === day(now) ? clock(time) : `${day(time)} ${clock(time)}`;

/** @typedef {Record<string, string | number>} Query */

/** @param {string} path @param {Query} query */
export const withQuery = (path, query) => `${path}?${new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]))}`;

/** @param {string} view @param {Query} query */
export const address = (view, query) => withQuery(`#/${view}`, query);

/** The address of a stretch of time. @param {number} after @param {number} before */
export const stretch = (after, before) => address("history", { after: Math.floor(after), before: Math.ceil(before) });
