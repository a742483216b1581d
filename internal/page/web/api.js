// Calls the agent. Every address is relative, so the page also works behind a proxy, under a path.

import { withQuery } from "./address.js";

// In milliseconds.
const shortWait = 4000;
const longWait = 15000;

// One proxy may serve several agents.
const tokenKey = `token ${location.pathname}`;

/** @param {string} token */
export const setToken = (token) => sessionStorage.setItem(tokenKey, token);

/** @returns {Record<string, string>} */
function headers() {
  const token = sessionStorage.getItem(tokenKey);
  return token === null ? {} : { Authorization: `Bearer ${token}` };
}

/** The agent's own no, as against no answer. */
export class Refusal extends Error {
  /** @param {number} status @param {string} cause */
  constructor(status, cause) {
    super(cause);
    this.status = status;
  }
}

/** @param {unknown} error of a call */
export const causeOf = (error) => error instanceof Refusal ? error.message : "the agent did not answer";

/** @param {unknown} error of a call */
export const lacksToken = (error) => error instanceof Refusal && error.status === 401;

/** @param {Response} response */
async function answer(response) {
  const body = await response.json();
  if (!response.ok) throw new Refusal(response.status, body.error ?? response.statusText);
  return body;
}

/** @param {string} route @param {Query} query @returns {Promise<any>} */
export const read = (route, query = {}, patience = shortWait) =>
  fetch(withQuery(`v1/${route}`, query), { headers: headers(), signal: AbortSignal.timeout(patience) }).then(answer);

/** A read of stored history, which may take a while. @param {string} route @param {Query} query */
export const recall = (route, query = {}) => read(route, query, longWait);

/** @param {string} route @param {object} body */
export const write = (route, body) =>
  fetch(`v1/${route}`, { method: "POST", body: JSON.stringify(body), headers: headers(), signal: AbortSignal.timeout(longWait) }).then(answer);

/** Only XMLHttpRequest can parse a document under the page's content security policy.
 * @param {string} route @param {Query} query @returns {Promise<Document>} */
export async function readDocument(route, query) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "document", timeout: longWait });
  request.open("GET", withQuery(`v1/${route}`, query));
  for (const [name, value] of Object.entries(headers())) request.setRequestHeader(name, value);
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send();
  });
  if (request.status === 200) return request.response;
  await read(route, query); // A refusal is JSON, which that request cannot show.
  throw new Error("no document came");
}
