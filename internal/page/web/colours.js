// The colour of each HC, which is the same in every view.

/** As many as drawings.css has. */
const count = 16;

/** @type {Map<string, number>} */
const given = new Map();

/** The class that colours an HC's lines and marks. @param {string} label such as "HC-1" or "HC (2)" */
export function colourOf(label) {
  if (!given.has(label)) given.set(label, firstFree(preferred(label)));
  return `colour-${given.get(label)}`;
}

/** It follows from the name alone, so it outlasts a reload. Numbered names never compete. @param {string} label */
function preferred(label) {
  const number = label.match(/(\d{1,6})\D*$/)?.[1];
  const seed = number ? Number(number) + count - 1 : [...label].reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
  return seed % count;
}

/** @param {number} wanted */
function firstFree(wanted) {
  const taken = new Set(given.values());
  return Array.from({ length: count }, (_, i) => (wanted + i) % count).find((colour) => !taken.has(colour)) ?? wanted;
}
