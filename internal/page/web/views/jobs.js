// Which jobs hcd has taken on in this match, and which self-checks hold back the rest.

import { html } from "../dom.js";
import { badge, card, note, prose, table } from "../parts.js";
import { counted, isolated, listed } from "../words.js";

/** @param {Status} status */
export function jobs(status) {
  const { phase, mode, checks = [], work } = status;
  if (phase === "waiting") return undefined;
  const open = ["failed", "waiting"].flatMap((state) => checks.filter((check) => check.state === state));
  const passed = checks.filter((check) => check.state === "passed");
  return card("What hcd does in this match", [
    html("p", { id: "placing" }, placing(status)),
    mode === "observe" && note("In observe mode hcd holds everything back. `hcd mode on` ends it."),
    open.length > 0 && checkTable(open),
    passed.length > 0 && html("details", {}, html("summary", {}, `${counted(passed.length, "check")} passed`), checkTable(passed)),
    work && work.length > 0 && table(work, ({ kind }) => kind, [
      ["Work", "name", ({ kind }) => isolated(kind)],
      ["Sent", "figure", ({ sent }) => sent],
      ["Confirmed", "figure", ({ confirmed }) => confirmed],
      ["Lost", "figure", ({ lost }) => lost],
      ["Sent again", "figure", ({ resent }) => resent],
    ]),
  ]);
}

/** @param {Status} status */
function placing({ placing: kinds = [], checks, phase, stale }) {
  if (!checks && kinds.length === 0) return "The mission's scripts report no self-checks, and do not say what they leave to hcd.";
  if (phase === "ended" || stale) return kinds.length > 0 ? `When last heard, hcd placed: ${listed(kinds)}.` : "When last heard, hcd only watched.";
  return kinds.length > 0 ? `hcd watches, and places: ${listed(kinds)}.` : "hcd only watches. The mission places its own AI.";
}

/** @param {Check[]} checks */
function checkTable(checks) {
  return table(checks, ({ name }) => name, [
    ["Check", "name", ({ name }) => isolated(name)],
    ["State", "state", ({ state }) => badge(state)],
    ["Details", "prose", ({ detail }) => prose(detail)],
  ]);
}
