// @ts-check
// The parts of the API's answers that the page reads. Times are Unix seconds unless they are strings.

/**
 * @typedef {{reported: boolean, stale: boolean, report_age: number, units: number, groups: number, fps: number, lag: number}} Report
 * @typedef {Report & {owner: number, name: string, state: string, reason: string, pending: number, weight: number,
 *   load: number, drained: boolean, side?: string, registered?: boolean}} HC
 * @typedef {{name: string, node: string, pid: number, restarts: number, state: string, reason?: string, output?: string,
 *   restarting?: boolean, stale?: boolean}} Supervised
 * @typedef {{name: string, state: string, voter: boolean, address: string, version: string, degraded: boolean, alerts: boolean}} Member
 * @typedef {{kind: string, sent: number, confirmed: number, lost: number, resent: number}} Tally
 *
 * @typedef {object} Status
 * @property {number} time the agent's clock
 * @property {string} node
 * @property {string} role
 * @property {string} version
 * @property {string} bridge
 * @property {{level: "well" | "unknown" | "trouble", text: string}} summary
 * @property {{text: string}[]} incidents
 * @property {number} maintenance the seconds that are left of it
 * @property {string} mode
 * @property {string} match
 * @property {"waiting" | "running" | "ended"} phase
 * @property {string} [result]
 * @property {string} [world]
 * @property {number} [players]
 * @property {Record<string, number>} [groups] by side
 * @property {number} match_age
 * @property {number} [ended_age]
 * @property {number} roster_age
 * @property {boolean} stale
 * @property {HC[]} hcs
 * @property {Report & {share: number}} server
 * @property {number} imbalance
 * @property {Tally[] | null} work
 * @property {Supervised[] | null} [supervised]
 * @property {Member[]} nodes
 * @property {string} leader
 * @property {boolean} quorum
 * @property {string[]} problems
 * @property {{drained?: Record<string, boolean>}} settings
 */

/**
 * @typedef {{time: string, kind: string, text: string}} FleetEvent
 * @typedef {{name: string, units: number, load: number, fps: number, lag?: number}} Reading
 * @typedef {{time: number, server: Reading | null, hcs: Reading[], players?: number}} Sample
 * @typedef {{step: number, samples: Sample[]}} Samples
 * @typedef {{id: string, started: string, minutes: number, state: string, world?: string, result?: string, hc_count?: number,
 *   losses?: number, players_peak?: number, server_fps_min?: number, finding_count?: number}} Match
 */

/**
 * Positions are metres east and north.
 * @typedef {{position: number[], grid?: string, town?: string, town_distance?: number}} Place
 * @typedef {Place & {episodes: number, last: string, vehicles: {class: string, episodes: number}[]}} Spot
 * @typedef {Place & {group: string, owner: number, machine?: string, seconds: number, vehicle: string}} StuckGroup
 * @typedef {{origin: number, step: number}} Axis
 * @typedef {{world: string, worlds: string[], size: number, grid?: {x: Axis, y: Axis, digits: number},
 *   towns: {name: string, position: number[]}[], watching: boolean, groups: number, recover: boolean,
 *   unwatched: string[], stuck: StuckGroup[], episodes: number, spots: Spot[]}} Stuck
 */

/**
 * One part of the page, with an address of its own.
 * @typedef {object} View
 * @property {string} tab the address of the tab that it belongs to
 * @property {number} keep for how many milliseconds what it has loaded stays good
 * @property {(query: URLSearchParams, status: Status) => Promise<Draw>} load
 * @property {Draw} [meanwhile] what it shows until it has loaded
 * @typedef {(status: Status) => import("./dom.js").Child} Draw
 */

export {};
