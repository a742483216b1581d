// @ts-check
// Asks the agent what is new, and sends it the operator's clicks.

import { Chart } from "./chart.js";
import { part, showEvents, showStatus, showVerdict, write } from "./view.js";

const refreshEvery = 2000, readPatience = 4000, writePatience = 10000;
const hour = 3600;

const charts = [new Chart(part("load-chart"), "load"), new Chart(part("fps-chart"), "fps")];
/** @type {import("./chart.js").Sample[]} */
let samples = [];
/** @type {Date | undefined} */
let answeredAt;
// Only the latest round of questions counts, so a slow answer never replaces a newer one.
let round = 0, timer = 0;

/** The agent's own no, as against no answer. */
class Refusal extends Error {
  /** @param {number} status @param {string} cause */
  constructor(status, cause) {
    super(cause);
    this.status = status;
  }
}

/** @param {string} route @param {object} [body] makes it a write @returns {Promise<any>} */
async function call(route, body) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`v1/${route}`, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    signal: AbortSignal.timeout(body ? writePatience : readPatience),
  });
  const answer = await response.json();
  if (!response.ok) throw new Refusal(response.status, answer.error);
  return answer;
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++round;
  // The newest sample is asked for again: if it is not there, the agent has started afresh.
  const newest = samples.at(-1)?.time ?? 0;
  try {
    const status = await call("status");
    const [{ events }, history] = status.role === "client"
      ? [{ events: [] }, { samples: [], step: 1 }]
      : await Promise.all([call("events?limit=50"), call(`history?after=${newest - 1}`)]);
    if (mine !== round) return;
    answeredAt = new Date();
    showReach(true);
    showStatus(status);
    showEvents(events);
    const end = history.samples.at(-1)?.time;
    const kept = history.samples[0]?.time === newest ? samples.slice(0, -1).filter(({ time }) => time > end - hour) : [];
    samples = [...kept, ...history.samples];
    for (const chart of charts) chart.show(samples, history.step);
  } catch (error) {
    if (mine !== round) return;
    if (error instanceof Refusal && error.status === 401) return askForToken();
    showLoss(error);
  }
  timer = setTimeout(refresh, document.hidden ? 10 * refreshEvery : refreshEvery);
}

/** @param {boolean} reached */
function showReach(reached) {
  part("login").hidden = true;
  part("lost").hidden = reached;
  part("fleet").classList.toggle("stale", !reached);
  part("fleet").inert = !reached;
}

/** @param {unknown} error */
function showLoss(error) {
  showReach(false);
  showVerdict("No contact", "bad");
  const cause = error instanceof Refusal ? `The agent answers: ${error.message}.` : "The agent does not answer. “hcd doctor” on its host says why.";
  const age = answeredAt ? ` What you see is from ${answeredAt.toLocaleTimeString([], { hourCycle: "h23" })}.` : "";
  write(part("lost"), `${cause}${age} This page keeps trying.`);
}

function askForToken() {
  for (const id of ["fleet", "client", "lost"]) part(id).hidden = true;
  part("login").hidden = false;
  part("wrong").hidden = sessionStorage.getItem("token") === null;
  showVerdict("Locked", "calm");
  part("token").focus();
}

/** @param {HTMLButtonElement} button its value is the HC's name @param {string} action @param {boolean} force */
async function steer(button, action, force) {
  const name = button.value;
  part("refusal").hidden = true;
  button.disabled = true;
  try {
    await call(action, { name, force });
  } catch (error) {
    const cause = error instanceof Refusal ? error.message : "the agent did not answer";
    const forcible = cause.endsWith("use --force");
    write(part("refusal-text"), forcible ? `${name} is the last HC that can take work.` : `Could not ${action} ${name}: ${cause}.`);
    Object.assign(part("force"), { hidden: !forcible, value: name });
    part("refusal").hidden = false;
  }
  await refresh();
  button.disabled = false;
}

part("hcs").addEventListener("click", ({ target }) => {
  if (target instanceof HTMLButtonElement) steer(target, target.name, false);
});
part("force").addEventListener("click", () => steer(/** @type {HTMLButtonElement} */ (part("force")), "drain", true));
part("dismiss").addEventListener("click", () => { part("refusal").hidden = true; });
part("login").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", /** @type {HTMLInputElement} */ (part("token")).value.trim());
  refresh();
});
document.addEventListener("visibilitychange", () => { if (!document.hidden) refresh(); });
refresh();
