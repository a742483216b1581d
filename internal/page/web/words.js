// Counts and names as the page writes them.

/** Stands for a figure that is not known, or not current. */
export const unknown = "–";

/** @param {number} count @param {string} noun @param {string} [plural] */
export const counted = (count, noun, plural = `${noun}s`) => `${count} ${count === 1 ? noun : plural}`;

/** @param {number} count */
export const people = (count) => counted(count, "person", "people");

/** Keeps a name that is written from right to left from taking its neighbours along. @param {string} name */
export const isolated = (name) => /[^ -~]/.test(name) ? `\u2068${name}\u2069` : name;

/** As in "a, b and c". @param {string[]} names */
export const listed = (names) => new Intl.ListFormat("en-GB").format(names.map(isolated));

/** Puts HC-2 before HC-10. */
export const byName = new Intl.Collator("en", { numeric: true }).compare;

/** @param {string} clause */
export const sentence = (clause) => clause.replace(/^./, (first) => first.toUpperCase()).replace(/[^.?!]$/, "$&.");
