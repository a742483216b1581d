// Times and durations as the page writes them: as the commands and the reports do, in the browser's zone.

export const minute = 60;
export const hour = 60 * minute;
export const day = 24 * hour;

/** @param {Stamp} stamp @returns {Time} */
export const unix = (stamp) => Math.floor(Date.parse(stamp) / 1000);

/** The seconds by which the local clock is ahead of UTC. @param {Time} time */
export const zoneOffset = (time) => -minute * new Date(1000 * time).getTimezoneOffset();

/** The query that makes the agent write times as this browser does. */
export const zoneQuery = () => ({ zone: Intl.DateTimeFormat().resolvedOptions().timeZone, offset: zoneOffset(Date.now() / 1000) / minute });

/** As in "2026-03-29 14:05:09". @param {Time} time */
const local = (time) => new Date(1000 * (time + zoneOffset(time))).toISOString().slice(0, 19).replace("T", " ");

/** @param {Time} time */
export const date = (time) => local(time).slice(0, 10);

/** @param {Time} time */
export const dateAndMinute = (time) => local(time).slice(0, 16);

/** To the second, and with its date unless that is today. @param {Time} time @param {Time} now */
export const moment = (time, now) => date(time) === date(now) ? local(time).slice(11) : local(time);

/** At most two units, such as "45 s", "2 min 5 s", "4 h" or "3 d 2 h". @param {number} seconds */
export function duration(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  if (whole < minute) return `${whole} s`;
  if (whole < hour) return twoUnits(whole, minute, "min", 1, "s");
  if (whole < 2 * day) return twoUnits(whole, hour, "h", minute, "min");
  return twoUnits(whole, day, "d", hour, "h");
}

/** @param {number} seconds @param {number} large @param {string} largeName @param {number} small @param {string} smallName */
function twoUnits(seconds, large, largeName, small, smallName) {
  const first = `${Math.floor(seconds / large)} ${largeName}`;
  const rest = Math.floor(seconds % large / small);
  return rest === 0 ? first : `${first} ${rest} ${smallName}`;
}

/** A time to come, and how far off it is. @param {Stamp} stamp @param {Time} now */
export function deadline(stamp, now) {
  const time = unix(stamp);
  return `${moment(time, now)} (${time > now ? `in ${duration(time - now)}` : "now due"})`;
}
