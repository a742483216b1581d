// Keeps asking the agent how things stand, and shows the view that the address names.

import { Refusal, causeOf, lacksToken, read } from "./api.js";
import { reviewOutcome } from "./change.js";
import { part, patch } from "./dom.js";
import { askForToken, showLoading, showLoss, showStatus } from "./frame.js";
import { note } from "./parts.js";
import { steadily } from "./steady.js";
import { history } from "./views/history.js";
import { matches, report } from "./views/matches.js";
import { now } from "./views/now.js";
import { stuck } from "./views/stuck.js";
import { week } from "./views/week.js";

const refreshEvery = 2000;
const views = new Map([["#/history", history], ["#/week", week], ["#/matches", matches], ["#/report", report], ["#/map", stuck]]);

/** The last answer, and when it came. @type {{status: Status, at: number} | undefined} */
let heard;
/** What the present view has loaded, at which stage of which match, and until when that is good.
 * @type {{draw?: Draw, fault?: string, stage?: string, until: number}} */
let loaded = { until: 0 };
/** Only the latest round of questions counts, so a slow answer never replaces a newer one. */
let round = 0;
let timer = 0;
/** Set until what a new address points at has been brought into sight. */
let arriving = true;

function route() {
  const [path, query] = location.hash.split("?");
  return { view: views.get(path) ?? now, query: new URLSearchParams(query) };
}

/** @param {Status} status */
const stageOf = (status) => `${status.phase} ${status.match}`;

async function refresh() {
  clearTimeout(timer);
  const mine = ++round;
  try {
    const status = await read("status");
    if (mine !== round) return;
    hear(status);
  } catch (error) {
    if (mine !== round) return;
    if (lacksToken(error)) {
      askForToken();
      return;
    }
    steadily(() => showLoss(error, heard && heard.at / 1000));
  }
  timer = setTimeout(refresh, document.hidden ? 10 * refreshEvery : refreshEvery);
}

/** @param {Status} status */
function hear(status) {
  heard = { status, at: Date.now() };
  steadily(() => showStatus(status, route().view.tab));
  reviewOutcome(status);
  draw();
  if (status.role !== "client" && (heard.at >= loaded.until || loaded.stage !== stageOf(status))) load(status);
}

/** Runs beside the rounds, so a slow view never holds up the status. @param {Status} status */
async function load(status) {
  const { view, query } = route();
  const stage = stageOf(status);
  const mine = { ...loaded, stage, until: Infinity };
  loaded = mine;
  const outcome = await view.load(query, status).then(
    (draw) => ({ draw, until: Date.now() + view.keep }),
    (error) => error instanceof Refusal || !mine.draw
      ? { fault: `This cannot be shown: ${causeOf(error)}.`, until: 0 }
      : { fault: `Some of this is old: ${causeOf(error)}.`, draw: mine.draw, until: 0 });
  if (mine !== loaded) return;
  loaded = { ...outcome, stage };
  draw();
  part("view").ariaBusy = null;
  if (arriving) queueMicrotask(arrive); // Drawings get their size first.
}

function draw() {
  if (!heard) return;
  const { status } = heard;
  const content = status.role === "client"
    ? note("This is a client node: it watches one player's AI and has no fleet. `hcd watchdog` says what it sees.")
    : [loaded.fault && note(loaded.fault, "warn"), (loaded.draw ?? route().view.meanwhile)?.(status)];
  steadily(() => patch(part("view"), content));
}

/** A view marks with data-target what its address points at. */
function arrive() {
  arriving = false;
  const target = document.querySelector("[data-target]");
  if (!(target instanceof HTMLElement)) return;
  target.scrollIntoView({ block: "center" });
  target.focus({ preventScroll: true });
}

function reload() {
  loaded = { ...loaded, until: 0 };
  refresh();
}

document.addEventListener("visibilitychange", () => {
  if (document.hidden) return;
  // A phone may have slept for hours with the page open.
  if (heard && Date.now() - heard.at > 3 * refreshEvery) showLoading();
  reload();
});
addEventListener("hashchange", ({ oldURL, newURL }) => {
  if (oldURL.split("?")[0] !== newURL.split("?")[0]) {
    loaded = { until: 0 };
    patch(part("view"), []);
  }
  part("view").ariaBusy = "true";
  arriving = true;
  reload();
});
// A link to the present address changes nothing, but still leads to its target.
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")?.getAttribute("href") === location.hash) arrive();
}, { capture: true });
addEventListener("reload", reload);
addEventListener("redraw", draw);
addEventListener("resize", draw);
refresh();
