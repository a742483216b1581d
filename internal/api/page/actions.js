// @ts-check
// What an operator can change from the page, and the questions that go with it.

import { causeOf, write } from "./api.js";
import { html, part, patch, reload } from "./dom.js";
import { isolated } from "./words.js";

/**
 * @import { Status } from "./types.js"
 * @typedef {[text: string, choose: () => void, id?: string]} Choice
 */

// A button may turn into its opposite at once, so the second half of a double click must not count.
const doubleClick = 600;
// A failure goes at the latest after this long, since its cause may have ended unseen.
const failureLasts = 30000;

/** The failure on show, and how things stood just after it. @type {{at: number, circumstances?: string} | undefined} */
let failure;
/** Where the focus goes back to. @type {Element | null} */
let opener = null;
let pressedAt = -Infinity, writes = 0;

function showBusy() {
  document.body.classList.toggle("busy", writes > 0 || performance.now() - pressedAt < doubleClick);
}

/** It is never disabled, which would cost it the focus.
 * @param {string} text @param {() => void} act @param {import("./dom.js").Attributes} [attributes] */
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

/** @param {string} text @param {Choice[]} choices */
function ask(text, choices) {
  const prompt = part("prompt");
  if (!prompt.contains(document.activeElement)) opener = document.activeElement;
  failure = undefined;
  patch(prompt, [
    html("p", { id: "prompt-text" }, text),
    html("div.row", {},
      choices.map(([label, choose, id]) => button(label, () => { dismiss(); choose(); }, { id })),
      html("button", { id: "dismiss", onclick: dismiss }, choices.length > 0 ? "Cancel" : "Dismiss")),
  ]);
  prompt.hidden = false;
  part("dismiss").focus();
}

/** @param {MouseEvent} [click] */
function dismiss(click) {
  if (click && click.detail > 1) return;
  if (part("prompt").contains(document.activeElement) && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  part("prompt").hidden = true;
  failure = undefined;
}

addEventListener("keydown", ({ key }) => { if (key === "Escape") dismiss(); });

/** Takes a failure away once anything has changed that may have caused it.
 * @param {Status | undefined} status none if the agent does not answer */
export function reviewFailure(status) {
  if (!failure) return;
  const circumstances = JSON.stringify(status ? [status.quorum, status.problems.length, status.hcs.map((hc) => hc.state), status.settings] : []);
  failure.circumstances ??= circumstances;
  if (failure.circumstances !== circumstances || Date.now() - failure.at > failureLasts) dismiss();
}

/** @param {string} verb @param {string} object @param {string} route @param {object} body */
async function change(verb, object, route, body) {
  dismiss();
  writes++;
  try {
    await write(route, body);
  } catch (error) {
    const cause = causeOf(error);
    if (cause.endsWith("use --force")) {
      const force = () => change(verb, object, route, { ...body, force: true });
      ask(`${cause.replace(/[;:,][^;]*$/, "")}.`, [[`${verb} anyway`, force, "force"]]);
    } else {
      ask(`Could not ${verb.toLowerCase()} ${object}: ${cause}.`, []);
    }
    failure = { at: Date.now() };
  }
  writes--;
  showBusy();
  reload();
}

/** @param {string} name @param {number} bearers how many HCs have that name */
export function drain(name, bearers) {
  const go = () => change("Drain", isolated(name), "drain", { name });
  if (bearers < 2) go();
  else ask(`${bearers} HCs are named ${isolated(name)}. A drain goes by name, so it takes them all.`, [[`Drain all ${bearers}`, go]]);
}

/** @param {string} name */
export const undrain = (name) => change("Undrain", isolated(name), "undrain", { name });

/** @param {string} name */
export function restart(name) {
  /** @param {boolean} now */
  const go = (now) => () => change("Restart", isolated(name), "restart", { name, now });
  ask(`Restart ${isolated(name)}? It gets no new work meanwhile. Any AI that it still holds falls to the server.`,
    [["When it is empty, or in 10 min", go(false)], ["Now", go(true)]]);
}

/** @param {string} name */
export const cancelRestart = (name) => change("Cancel", `the restart of ${isolated(name)}`, "restart", { name, cancel: true });

export function startMaintenance() {
  /** @param {number} minutes */
  const go = (minutes) => () => change("Start", "maintenance", "maintenance", { seconds: 60 * minutes });
  ask("During maintenance no alert is sent, and no HC is started or ended. Picks go on. For how long?",
    [["15 min", go(15)], ["1 hour", go(60)], ["4 hours", go(240)]]);
}

export const endMaintenance = () => change("End", "maintenance", "maintenance", { seconds: 0 });
