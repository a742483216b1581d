// What stands around the view: the tabs, the verdict, the notice of lost contact, and the form for the token.

import { Refusal, setToken } from "./api.js";
import { part, patch, reload } from "./dom.js";
import { prose } from "./parts.js";
import { dismiss } from "./prompt.js";
import { duration, moment } from "./time.js";
import { counted } from "./words.js";

/** Whether a token has been typed that the agent has not taken yet. */
let tokenOnTrial = false;

/** @param {Status} status @param {string} tab the address of the present one */
export function showStatus(status, tab) {
  tokenOnTrial = false;
  part("login").hidden = true;
  part("lost").hidden = true;
  part("view").hidden = false;
  part("view").classList.remove("old");
  part("tabs").hidden = status.role === "client";
  for (const link of part("tabs").children) link.ariaCurrent = link.getAttribute("href") === tab ? "page" : null;
  patch(part("about"), `Node ${status.node} · hcd ${status.version}`);
  showVerdict(...verdict(status));
}

/** @param {Status} status @returns {[text: string, tone: string]} */
function verdict({ role, summary, incidents, maintenance, phase, supervised_server: server }) {
  if (role === "client") return ["Client node", ""];
  if (incidents.length > 0) return [counted(incidents.length, "problem"), "bad"];
  if (maintenance > 0) return ["Maintenance", "calm"];
  if (server?.outage && !server.stale) return ["Server starting", "calm"];
  if (summary.level === "well") return ["All is well", "good"];
  return [{ waiting: "Waiting for a match", ended: "Match ended", running: "Not all is known" }[phase], ""];
}

/** @param {string} text @param {string} tone */
function showVerdict(text, tone) {
  patch(part("verdict"), text);
  part("verdict").className = `badge ${tone}`;
  document.title = `${text} · hcd`;
}

/** Greys out what is shown until the next answer. */
export function showLoading() {
  part("view").classList.add("old");
  showVerdict("Loading", "");
}

/** @param {unknown} error @param {Time} [heardAt] by the browser's clock */
export function showLoss(error, heardAt) {
  const now = Date.now() / 1000;
  const cause = error instanceof Refusal ? `The agent answers: ${error.message}.` : "The agent does not answer. `hcd doctor` on its host says why.";
  const age = heardAt && ` What you see is from ${moment(heardAt, now)}, ${duration(now - heardAt)} ago.`;
  patch(part("lost"), [prose(cause), age]);
  part("lost").hidden = false;
  part("view").classList.add("old");
  showVerdict("No contact", "bad");
}

export function askForToken() {
  dismiss();
  for (const id of ["view", "tabs", "lost"]) part(id).hidden = true;
  part("login").hidden = false;
  part("wrong").hidden = !tokenOnTrial;
  showVerdict("Locked", "calm");
  part("token").focus();
}

part("login").addEventListener("submit", (event) => {
  event.preventDefault();
  const field = /** @type {HTMLInputElement} */ (part("token"));
  setToken(field.value.trim());
  field.value = "";
  tokenOnTrial = true;
  reload();
});
