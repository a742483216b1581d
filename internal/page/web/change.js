// Sends a change to the agent, and tells its outcome: done, refused, or not known.

import { Refusal, causeOf, lacksToken, write } from "./api.js";
import { reload } from "./dom.js";
import { ask, confirm, dismiss, whileBusy } from "./prompt.js";

/**
 * @typedef {object} Change
 * @property {string} verb such as "Drain"
 * @property {string} object such as "HC-1"
 * @property {string} route
 * @property {object} body
 * @property {string} done the sentence that says so
 * @property {(status: Status) => boolean} shows whether a status proves that it is done
 */

/** Looks at each status for as long as an outcome is on show. @type {((status: Status) => void) | undefined} */
let watch;

/** @param {Status} status */
export const reviewOutcome = (status) => watch?.(status);

/** @param {Change} change */
export async function send(change) {
  dismiss();
  try {
    await whileBusy(write(change.route, change.body));
    confirm(change.done);
  } catch (error) {
    if (lacksToken(error)) dismiss(); // The page asks for it next.
    else if (error instanceof Refusal && error.status < 500) showRefusal(change, error.message);
    else showUnknown(change, causeOf(error));
  }
  reload();
}

/** A refusal goes as soon as anything has changed that may have caused it. @param {Change} change @param {string} cause */
function showRefusal(change, cause) {
  const force = () => send({ ...change, body: { ...change.body, force: true } });
  const stands = cause.endsWith("use --force")
    ? ask(`${cause.replace(/[;:,][^;]*$/, "")}.`, [[`${change.verb} anyway`, force, "force"]])
    : ask(`Could not ${change.verb.toLowerCase()} ${change.object}: ${cause}.`, []);
  /** @type {string | undefined} */
  let atFirst;
  watch = (status) => {
    const circumstances = JSON.stringify([status.quorum, status.hcs.map((hc) => hc.state), status.settings]);
    atFirst ??= circumstances;
    if (stands() && circumstances !== atFirst) dismiss();
  };
}

/** Only the reply may have been lost, so the status has the last word. @param {Change} change @param {string} cause */
function showUnknown(change, cause) {
  const what = `${change.verb.toLowerCase()} ${change.object}`;
  const stands = ask(`It is not known whether hcd could ${what}: ${cause}. This changes as soon as it is seen to be done.`, []);
  watch = (status) => {
    if (stands() && change.shows(status)) confirm(change.done);
  };
}
