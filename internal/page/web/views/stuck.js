// The view of stuck AI: the map, the worst spots, and the groups that are stuck now.

import { address } from "../address.js";
import { recall } from "../api.js";
import { html } from "../dom.js";
import { card, empty, facts, jump, note, shortened, table } from "../parts.js";
import { confirm } from "../prompt.js";
import { dateAndMinute, duration, unix } from "../time.js";
import { counted, isolated, listed } from "../words.js";
import { lackOfScripts } from "./advice.js";
import { distance, map } from "./map.js";

const closeUp = 4;
const closest = 16;
/** A spot and a group that lie within so many metres of the chosen place are both told of. */
const nearby = 100;
const surveysBegin = "Surveys begin in each match once the scripts have seen groups move towards their goals. If none comes, `hcd doctor` says why.";

/** @typedef {(place: Place) => string} Link */

/** @type {View} */
export const stuck = {
  tab: "#/map",
  keep: 0,
  async load(query) {
    /** @type {World} */
    const world = await recall("stuck", { world: query.get("world") || undefined });
    const number = (/** @type {string} */ name, /** @type {number} */ usual) => Number(query.get(name) ?? usual) || 0;
    const zoom = Math.max(1, Math.min(closest, number("zoom", 1)));
    const centre = [number("x", world.size / 2), number("y", world.size / 2)];
    /** @param {Position} position */
    const at = ([x, y], closeness = Math.max(zoom, closeUp)) => address("map", { world: world.world, x: Math.round(x), y: Math.round(y), zoom: closeness });
    const [spot] = query.has("x") ? near(world.spots, centre) : [];
    const groups = query.has("x") ? near(world.stuck, centre) : [];
    const others = world.worlds.filter((other) => other !== world.world);

    return (status) => [
      card(world.world ? `Map of ${isolated(world.world)}` : "Map", [
        world.size === 0 ? nothingToDraw(status) : [
          map(world, { centre, zoom, chosen: spot }, (position) => location.assign(at(position))),
          html("div.legend", {}, html("span", {}, html("i.spot"), "a spot, by its episodes"), html("span", {}, html("i.stuck"), "stuck now")),
          chosen(spot, groups),
        ],
        html("div.row", {},
          world.size > 0 && [
            jump("Zoom in", zoom < closest && at(centre, Math.min(closest, 2 * zoom))),
            jump("Zoom out", zoom > 1 && at(centre, Math.max(1, zoom / 2))),
            jump("Whole map", address("map", { world: world.world }))],
          others.map((other) => jump(other || "No name", address("map", { world: other })))),
      ], world.size === 0 ? "wide" : ""),
      world.size > 0 && html("div.stack", {},
        card("Stuck now", stuckNow(world, (place) => at(place.position))),
        card("Worst spots", worstSpots(world, (place) => at(place.position)))),
    ];
  },
};

/** @template {Place} T @param {T[]} places @param {Position} centre @returns {T[]} the nearest first */
function near(places, centre) {
  const away = (/** @type {Place} */ place) => distance(place.position, centre);
  return places.filter((place) => away(place) <= nearby).sort((a, b) => away(a) - away(b));
}

/** @param {Status} status */
function nothingToDraw(status) {
  const advice = lackOfScripts(status);
  return empty("There is nothing to draw yet.", ...advice.length > 0 ? advice : [surveysBegin]);
}

/** @param {Spot | undefined} spot @param {StuckGroup[]} groups */
function chosen(spot, groups) {
  const place = spot ?? groups.at(0);
  return place && html("div.note", { id: "chosen", tabindex: -1, "data-target": true },
    html("b", {}, reference(place), spot && `: ${counted(spot.episodes, "episode")}`),
    spot && aboutSpot(spot),
    groups.length > 0 && facts([`Stuck here now: ${listed(groups.map(({ group }) => `group ${group}`))}`]),
    positionToCopy(place));
}

/** In the form that the game's scripts take. @param {Place} place */
function positionToCopy({ position: [x, y] }) {
  const text = `[${Math.round(x)}, ${Math.round(y)}, 0]`;
  const copy = () => navigator.clipboard.writeText(text).then(() => confirm(`Copied ${text}.`));
  // A page that is served without TLS to another host has no clipboard. One click still selects the whole text.
  return html("p.row", {}, html("code.whole", {}, text), isSecureContext && html("button", { onclick: copy }, "Copy"));
}

/** @param {Place} place */
const reference = ({ grid, position: [x, y] }) => grid ?? `${Math.round(x)}, ${Math.round(y)}`;

/** @param {Place} place */
function nearestTown({ town, town_distance: metres = 0 }) {
  return town && `${metres < 1000 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(1)} km`} from ${isolated(town)}`;
}

/** @param {string} name */
const vehicle = (name) => isolated(name) || "on foot";

/** @param {Spot} spot */
function aboutSpot(spot) {
  const vehicles = spot.vehicles.map((kind) => `${vehicle(kind.class)} ×${kind.episodes}`).join(", ");
  return facts([nearestTown(spot), vehicles, `last ${dateAndMinute(unix(spot.last))}`]);
}

/** @param {StuckGroup} group */
function aboutGroup(group) {
  return facts([nearestTown(group), vehicle(group.vehicle), `group ${isolated(group.group)} on ${isolated(group.machine ?? `owner ${group.owner}`)}`]);
}

/** @param {World} world @param {Link} link */
function stuckNow({ stuck: groups, apart = [], watching, groups: watched, unwatched, recover }, link) {
  if (!watching) return empty("No survey of this world is arriving, so it is not known what is stuck.", surveysBegin);
  return [
    groups.length > 0 && shortened(groups, 3, "Show more groups", (shown) => table(shown, ({ owner, group }) => `${owner} ${group}`, [
      ["Grid", "name", (group) => html("a", { href: link(group) }, reference(group))],
      ["Where and what", "prose", aboutGroup],
      ["For", "state", ({ seconds }) => duration(seconds)],
    ])),
    html("p.muted", {},
      `Stuck: ${groups.length} of ${counted(watched, "group")}. `,
      apart.length > 0 && `Holding their place, or unable to move: ${apart.length} more. `,
      `Recovery is ${recover ? "on" : "off"}.`),
    unwatched.length > 0 && note(`Not counted, since no survey is arriving from there: ${listed(unwatched)}.`, "warn"),
  ];
}

/** @param {World} world @param {Link} link */
function worstSpots({ spots }, link) {
  if (spots.length === 0) return empty("No group has been seen stuck on this world.");
  return shortened(spots, 10, "Show more spots", (shown) => table(shown, ({ position }) => String(position), [
    ["Grid", "name", (spot) => html("a", { href: link(spot) }, reference(spot))],
    ["Where and what", "prose", aboutSpot],
    ["", "state", ({ episodes }) => counted(episodes, "episode")],
  ]));
}
