// What a row says of a supervised process, and of its restart.

import { html } from "../dom.js";
import { facts, prose } from "../parts.js";
import { deadline } from "../time.js";
import { counted, isolated } from "../words.js";

/** @param {SupervisedProcess} process @param {Status} status @returns {Child} */
export function processDetails({ node, pid, restarts, reason, output, stale }, { nodes }) {
  if (stale) return facts([html("b.warn", {}, `its supervisor on ${isolated(node)} is not reporting`)]);
  return [
    facts([
      nodes.length > 1 ? `supervised on ${isolated(node)}` : "supervised",
      pid > 0 && `process ${pid}`,
      counted(restarts, "restart"),
      reason && prose(reason),
    ]),
    output && html("details", {}, html("summary", {}, "Output of its last start"), html("pre", {}, output)),
  ];
}

/** The steps of a restart: those that are done, the present one with its deadline, and those to come.
 * @param {Record<string, string>} steps the words for each, in order @param {string} present @param {Stamp | undefined} until @param {Time} now */
export function restartSteps(steps, present, until, now) {
  const reached = Object.keys(steps).indexOf(present);
  return html("ol.steps", {}, Object.values(steps).map((text, i) => i === reached
    ? html("li", { "aria-current": "step" }, text, until && `, until ${deadline(until, now)} at the latest`)
    : html(i < reached ? "li.done" : "li", {}, text)));
}
