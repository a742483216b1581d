// The one box in which the page asks a question, or tells how an action went.

import { html, part, patch } from "./dom.js";
import { prose } from "./parts.js";

/** @typedef {[text: string, choose: () => void, id?: string]} Choice */

// A button may turn into its opposite at once, so the second half of a double click must not count.
const doubleClick = 600;

/** Where the focus goes back to. @type {Element | null} */
let opener = null;
let pressedAt = -Infinity;
let callsUnderWay = 0;
/** Rises with each change of the box, so that whoever filled it can tell whether that still stands. */
let edition = 0;

function showBusy() {
  document.body.classList.toggle("busy", callsUnderWay > 0 || performance.now() - pressedAt < doubleClick);
}

/** No button counts until the call has ended. @param {Promise<unknown>} call */
export async function whileBusy(call) {
  callsUnderWay++;
  try {
    await call;
  } finally {
    callsUnderWay--;
    showBusy();
  }
}

/** A button that changes something. It is never disabled, which would cost it the focus.
 * @param {string} text @param {() => void} act @param {Attributes} [attributes] */
export function button(text, act, attributes) {
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    if (event.detail > 1 || document.body.classList.contains("busy")) return;
    pressedAt = performance.now();
    showBusy();
    setTimeout(showBusy, doubleClick + 10);
    act();
  };
  return html("button", { onclick, ...attributes }, text);
}

/** @param {string} text @param {Choice[]} choices @returns {() => boolean} whether it is still on show */
export function ask(text, choices) {
  if (!part("prompt").contains(document.activeElement)) opener = document.activeElement;
  /** @param {Choice} choice */
  const choiceButton = ([label, choose, id]) => button(label, () => {
    dismiss();
    choose();
  }, { id });
  const stands = fill("alertdialog", text, html("div.row", {},
    choices.map(choiceButton),
    html("button", { id: "dismiss", onclick: dismiss }, choices.length > 0 ? "Cancel" : "Dismiss")));
  part("dismiss").focus();
  return stands;
}

/** Says that something went well, and goes by itself. @param {string} text */
export function confirm(text) {
  dismiss();
  const stands = fill("status", text);
  setTimeout(() => stands() && dismiss(), 5000);
}

/** @param {string} role @param {string} text @param {Child} [buttons] */
function fill(role, text, buttons) {
  const prompt = part("prompt");
  patch(prompt, [html("p", { id: "prompt-text" }, prose(text)), buttons]);
  prompt.role = role;
  prompt.hidden = false;
  const mine = ++edition;
  return () => mine === edition;
}

/** @param {MouseEvent} [click] */
export function dismiss(click) {
  if (click && click.detail > 1) return;
  if (part("prompt").contains(document.activeElement) && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  part("prompt").hidden = true;
  edition++;
}

addEventListener("keydown", ({ key }) => key === "Escape" && dismiss());
