// @ts-check
// Keeps asking the agent how things stand, and shows the view that the address names.

import { reviewFailure } from "./actions.js";
import { Refusal, causeOf, hasToken, read, setToken } from "./api.js";
import { part, patch } from "./dom.js";
import { history } from "./history.js";
import { matches, report } from "./matches.js";
import { now } from "./now.js";
import { note } from "./parts.js";
import { stuck } from "./stuck.js";
import { clock, counted, duration } from "./words.js";

/** @import { Draw, Status, View } from "./types.js" */

const refreshEvery = 2000;
/** @type {Map<string, View>} */
const views = new Map([["#/history", history], ["#/matches", matches], ["#/report", report], ["#/map", stuck]]);

/** The last answer, and when it came. @type {{status: Status, at: number} | undefined} */
let heard;
/** What the present view has loaded, and until when that is good. @type {{draw?: Draw, fault?: string, until: number}} */
let loaded = { until: 0 };
// Only the latest round of questions counts, so a slow answer never replaces a newer one.
let round = 0, timer = 0;

function route() {
  const [path, query] = location.hash.split("?");
  return { view: views.get(path) ?? now, query: new URLSearchParams(query) };
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++round;
  try {
    const status = await read("status");
    if (mine !== round) return;
    heard = { status, at: Date.now() };
    showStatus(status);
    draw();
    if (status.role !== "client" && heard.at >= loaded.until) load(status);
  } catch (error) {
    if (mine !== round) return;
    if (error instanceof Refusal && error.status === 401) return askForToken();
    showLoss(error);
  }
  timer = setTimeout(refresh, document.hidden ? 10 * refreshEvery : refreshEvery);
}

/** Runs beside the rounds, so a slow view never holds up the status. @param {Status} status */
async function load(status) {
  const { view, query } = route();
  const mine = loaded = { ...loaded, until: Infinity };
  const outcome = await view.load(query, status).then(
    (draw) => ({ draw, until: Date.now() + view.keep }),
    (error) => error instanceof Refusal || !mine.draw
      ? { fault: `This cannot be shown: ${causeOf(error)}.`, until: 0 }
      : { fault: `Some of this is old: ${causeOf(error)}.`, draw: mine.draw, until: 0 });
  if (mine !== loaded) return;
  loaded = outcome;
  draw();
}

function draw() {
  if (!heard) return;
  const { status } = heard;
  patch(part("view"), status.role === "client"
    ? note("This is a client node: it watches one player's AI and has no fleet. “hcd watchdog” says what it sees.")
    : [loaded.fault && note(loaded.fault, "warn"), (loaded.draw ?? route().view.meanwhile)?.(status)]);
}

function reload() {
  loaded = { ...loaded, until: 0 };
  refresh();
}

/** @param {string} text @param {string} tone */
function showVerdict(text, tone) {
  patch(part("verdict"), text);
  part("verdict").className = `badge ${tone}`;
  document.title = `${text} · hcd`;
}

/** @param {Status} status @returns {[text: string, tone: string]} */
function verdict({ role, summary, incidents, maintenance, phase }) {
  if (role === "client") return ["Client node", ""];
  if (incidents.length > 0) return [counted(incidents.length, "problem"), "bad"];
  if (maintenance > 0) return ["Maintenance", "calm"];
  if (summary.level === "well") return ["All is well", "good"];
  return [{ waiting: "Waiting for a match", ended: "Match ended", running: "Not all is known" }[phase], ""];
}

/** @param {Status} status */
function showStatus(status) {
  part("login").hidden = part("lost").hidden = true;
  part("view").hidden = false;
  part("view").classList.remove("old");
  part("tabs").hidden = status.role === "client";
  for (const tab of part("tabs").children) tab.ariaCurrent = tab.getAttribute("href") === route().view.tab ? "page" : null;
  patch(part("about"), `Node ${status.node} · hcd ${status.version}`);
  showVerdict(...verdict(status));
  reviewFailure(status);
}

/** @param {unknown} error */
function showLoss(error) {
  const cause = error instanceof Refusal ? `The agent answers: ${error.message}.` : "The agent does not answer. “hcd doctor” on its host says why.";
  const age = heard && ` What you see is from ${clock(heard.at / 1000)}, ${duration((Date.now() - heard.at) / 1000)} ago.`;
  patch(part("lost"), [cause, age]);
  part("lost").hidden = false;
  part("view").classList.add("old");
  showVerdict("No contact", "bad");
  reviewFailure(undefined);
}

function askForToken() {
  for (const id of ["view", "tabs", "lost"]) part(id).hidden = true;
  part("login").hidden = false;
  part("wrong").hidden = !hasToken();
  showVerdict("Locked", "calm");
  part("token").focus();
}

part("login").addEventListener("submit", (event) => {
  event.preventDefault();
  setToken(/** @type {HTMLInputElement} */ (part("token")).value.trim());
  reload();
});
document.addEventListener("visibilitychange", () => {
  if (document.hidden) return;
  // A phone may have slept for hours with the page open.
  if (heard && Date.now() - heard.at > 3 * refreshEvery) {
    part("view").classList.add("old");
    showVerdict("Loading", "");
  }
  reload();
});
addEventListener("hashchange", ({ oldURL, newURL }) => {
  if (oldURL.split("?")[0] !== newURL.split("?")[0]) {
    loaded = { until: 0 };
    patch(part("view"), []);
  }
  reload();
});
addEventListener("reload", reload);
addEventListener("redraw", draw);
addEventListener("resize", draw);
refresh();
