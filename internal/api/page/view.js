// @ts-check
// Draws the API's answers. Whatever comes from the agent is set as text, never as markup.

/**
 * @typedef {{owner: number, name: string, state: string, reason: string, units: number, pending: number,
 *   groups: number, weight: number, load: number, fps: number, drained: boolean, reported: boolean}} HC
 * @typedef {{name: string, state: string, voter: boolean, address: string, version: string,
 *   degraded: boolean, alerts: boolean}} FleetNode
 * @typedef {{node: string, role: string, version: string, bridge: string, match: string, mode: string,
 *   roster_age: number, leader: string, imbalance: number, hcs: HC[], nodes: FleetNode[], incidents: {text: string}[],
 *   server: {reported: boolean, units: number, fps: number, share: number},
 *   settings: {drained?: Record<string, boolean>}}} Status
 * @typedef {{time: string, kind: string, text: string}} FleetEvent
 * @typedef {{text: string | number, look?: string, badge?: boolean, title?: string, button?: string}} Cell
 *   With `button`, the cell is a button for the HC of that name.
 * @typedef {{key: string, cells: Cell[]}} Row
 */

/** @type {Record<string, string>} */
const tones = {
  live: "good", alive: "good", joined: "good", "node-up": "good",
  slow: "warn", suspect: "warn", lapsed: "warn", draining: "calm", drain: "calm",
  silent: "bad", stalled: "bad", gone: "bad", failed: "bad", "node-down": "bad", alert: "bad", "disk failing": "bad",
};

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Leaves text that has not changed alone, so that it stays selected.
 * @param {Element} element @param {string | number} text */
export function write(element, text) {
  if (element.textContent !== String(text)) element.textContent = String(text);
}

/** @param {string} text @param {string} tone */
export function showVerdict(text, tone) {
  write(part("verdict"), text);
  part("verdict").className = `badge ${tone}`;
  document.title = `${text} · hcd`;
}

/** @param {Status} status */
export function showStatus(status) {
  const client = status.role === "client";
  write(part("about"), [`node ${status.node}`, status.match && `match ${status.match}, heard ${Math.round(status.roster_age)} s ago`, `version ${status.version}`].filter(Boolean).join(" · "));
  part("client").hidden = !client;
  part("fleet").hidden = client;
  part("observe").hidden = status.mode !== "observe";

  const count = status.incidents.length;
  if (count > 0) showVerdict(counted(count, "problem"), "bad");
  else if (status.match || client) showVerdict("All is well", "good");
  else showVerdict("Waiting for a match", "calm");
  const list = part("incidents");
  list.hidden = count === 0;
  while (list.children.length > count) list.lastElementChild?.remove();
  status.incidents.forEach(({ text }, i) => write(list.children[i] ?? list.appendChild(document.createElement("li")), text));

  showTiles(status);
  showHCs(status);
  showNodes(status);
}

/** @param {Status} status */
function showTiles({ hcs, server, imbalance, match }) {
  /** @param {(hc: HC) => number} value */
  const sum = (value) => hcs.reduce((total, hc) => total + value(hc), 0);
  write(part("live"), match ? sum((hc) => Number(hc.state === "live")) : "–");
  write(part("live-more"), `of ${hcs.length} connected`);
  write(part("units"), match ? sum((hc) => hc.units) : "–");
  write(part("units-more"), `in ${counted(sum((hc) => hc.groups), "group")}; ${sum((hc) => hc.pending)} more on the way`);
  write(part("imbalance"), match ? imbalance : "–");
  write(part("share"), server.reported ? `${Math.round(100 * server.share)}%` : "–");
  write(part("share-more"), server.reported ? `${counted(server.units, "unit")}, at ${Math.round(server.fps)} fps` : "not reported yet");
}

/** @param {Status} status */
function showHCs({ hcs, settings, match, bridge }) {
  /** @param {(string | number)[]} values */
  const numbers = (values) => values.map((text) => ({ text, look: "n" }));
  // By name, so that an HC keeps its place when it reconnects.
  const sorted = [...hcs].sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  /** @type {Row[]} */
  const rows = sorted.map((hc) => ({
    key: `${hc.owner} ${hc.name}`,
    cells: [
      { text: hc.name, look: "name", title: `${hc.name} (owner ${hc.owner})` },
      { text: hc.state, badge: true },
      { text: hc.reason, look: "prose muted" },
      ...numbers([hc.units, hc.pending, hc.groups, hc.weight, Math.round(hc.load), hc.reported && hc.state !== "silent" ? Math.round(hc.fps) : "–"]),
      { text: hc.drained ? "Undrain" : "Drain", look: "n", button: hc.name },
    ],
  }));
  for (const name of Object.keys(settings.drained ?? {}).filter((name) => !hcs.some((hc) => hc.name === name))) {
    rows.push({
      key: `absent ${name}`,
      cells: [
        { text: name, look: "name", title: name },
        { text: "absent", badge: true },
        { text: "drained, and not connected", look: "prose muted" },
        ...numbers(Array(6).fill("")),
        { text: "Undrain", look: "n", button: name },
      ],
    });
  }
  fill(part("hcs"), rows);
  part("no-hcs").hidden = hcs.length > 0;
  write(part("no-hcs"), match
    ? "No HC is connected to the game server."
    : `No game server has called ${bridge} yet. Start a mission that has hcd's scripts; if one is running, try “hcd doctor”.`);
}

/** @param {Status} status */
function showNodes({ nodes, leader }) {
  fill(part("nodes"), nodes.map((node) => ({
    key: `${node.name} ${node.state} ${node.address}`,
    cells: [
      { text: node.name, look: "name" },
      { text: node.degraded ? "disk failing" : node.state, badge: true },
      { text: node.voter ? (node.name === leader ? "leader" : "voter") : node.state === "left" ? "" : "spare" },
      { text: node.address, look: "muted" },
      { text: node.version, look: "muted" },
    ],
  })));
  const senders = nodes.filter((node) => node.alerts).map((node) => node.name);
  write(part("alerts"), senders.length > 0 ? `Alerts are set up on ${senders.join(", ")}.` : "No alerts are set up.");
}

/** @param {FleetEvent[]} events oldest first */
export function showEvents(events) {
  part("no-events").hidden = events.length > 0;
  const today = new Date().toDateString();
  fill(part("events"), events.map(({ time, kind, text }, i) => {
    const at = new Date(time);
    const day = at.toDateString() === today ? "" : at.toLocaleDateString([], { month: "short", day: "numeric" }) + " ";
    return {
      key: String(i),
      cells: [
        { text: day + at.toLocaleTimeString([], { hourCycle: "h23" }), look: "muted" },
        { text: kind.startsWith("alert-") ? "alert" : kind, badge: true },
        { text: text.replace(/^alert: /, ""), look: "prose" },
      ],
    };
  }).reverse());
}

/** Changes rows in place, so that a button keeps its focus and a click is not lost.
 * @param {HTMLElement} body @param {Row[]} rows */
function fill(body, rows) {
  const old = new Map([...body.querySelectorAll("tr")].map((tr) => [tr.dataset.key, tr]));
  for (const [key, tr] of old) {
    if (!rows.some((row) => row.key === key)) tr.remove();
  }
  rows.forEach(({ key, cells }, i) => {
    const tr = old.get(key) ?? document.createElement("tr");
    tr.dataset.key = key;
    if (body.children[i] !== tr) body.insertBefore(tr, body.children[i] ?? null);
    cells.forEach((cell, column) => fillCell(tr.cells[column] ?? tr.insertCell(), cell));
  });
}

/** @param {HTMLElement} td @param {Cell} cell */
function fillCell(td, { text, look = "", badge, title = "", button }) {
  td.className = look;
  td.title = title;
  const inner = td.firstElementChild ?? td.appendChild(document.createElement(button === undefined ? "span" : "button"));
  write(inner, text);
  if (badge) inner.className = `badge ${tones[text] ?? ""}`;
  if (inner instanceof HTMLButtonElement) {
    inner.name = String(text).toLowerCase();
    inner.value = button ?? "";
    inner.ariaLabel = `${text} ${button}`;
  }
}
