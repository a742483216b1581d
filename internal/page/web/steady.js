// Keeps the row that the reader aims at in its place while what is above it grows or shrinks.

import { part } from "./dom.js";

/** Where the mouse is. @type {{x: number, y: number} | undefined} */
let mouse;
/** The empty pixels above the view that stand in for what has gone, where scrolling cannot. */
let padding = 0;

addEventListener("pointermove", ({ pointerType, clientX, clientY }) => {
  mouse = pointerType === "mouse" ? { x: clientX, y: clientY } : undefined;
});
addEventListener("hashchange", () => pad(0));

/** @param {() => void} change */
export function steadily(change) {
  const row = aimedAt();
  if (!row) pad(0);
  const top = row?.getBoundingClientRect().top ?? 0;
  change();
  if (!row?.isConnected) return;
  const drift = () => Math.round(row.getBoundingClientRect().top - top);
  if (drift() > 0) pad(Math.max(0, padding - drift()));
  scrollBy(0, drift());
  if (drift() < 0) pad(padding - drift());
}

/** The buttons of the row under the mouse. A finger gives no notice, so then it is the first that are in sight. */
function aimedAt() {
  if (mouse) return document.elementFromPoint(mouse.x, mouse.y)?.closest("tr")?.querySelector(".actions");
  if (!matchMedia("(pointer: coarse)").matches) return undefined;
  return [...document.querySelectorAll("td.actions:has(button)")].find((cell) => {
    const { top, bottom } = cell.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight;
  });
}

/** @param {number} pixels */
function pad(pixels) {
  padding = pixels;
  part("view").style.paddingTop = `${pixels}px`;
}
