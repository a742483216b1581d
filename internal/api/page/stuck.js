// @ts-check
// The view of stuck AI: the map, the groups that are stuck now, and the worst spots.

import { recall } from "./api.js";
import { html, redraw } from "./dom.js";
import { map } from "./map.js";
import { card, empty, facts, jump, note, table } from "./parts.js";
import { address, counted, day, duration, isolated, minute, unix } from "./words.js";

/** @import { Place, Spot, Stuck, View } from "./types.js" */

const closeUp = 4, closest = 16, atOnce = 10;
let listed = atOnce;

/** @type {View} */
export const stuck = {
  tab: "#/map",
  keep: 0,
  async load(query) {
    const world = query.get("world");
    /** @type {Stuck} */
    const found = await recall("stuck", world ? { world } : {});
    const number = (/** @type {string} */ name, /** @type {number} */ usual) => Number(query.get(name) ?? usual) || 0;
    const zoom = Math.max(1, Math.min(closest, number("zoom", 1)));
    const centre = [number("x", found.size / 2), number("y", found.size / 2)];
    const chosen = found.spots.find(({ position }) => Math.hypot(position[0] - centre[0], position[1] - centre[1]) < 30);
    /** @param {number[]} position */
    const at = ([x, y], closeness = Math.max(zoom, closeUp)) => address("map", { world: found.world, x: Math.round(x), y: Math.round(y), zoom: closeness });

    return () => [
      card(found.world ? `Map of ${isolated(found.world)}` : "Map", [
        found.size === 0 ? empty("There is nothing to draw yet. The map comes with the mission's first survey of its groups.") : [
          map(found, { centre, zoom, chosen }, (position) => { location.hash = at(position); }),
          html("div.legend", {}, html("span", {}, html("i.spot"), "a spot, by its episodes"), html("span", {}, html("i.stuck"), "stuck now")),
          chosen && html("div.note", { id: "chosen" }, html("b", {}, `${reference(chosen)}: ${counted(chosen.episodes, "episode")}`), about(chosen)),
        ],
        html("div.row", {},
          found.size > 0 && [
            jump("Zoom in", at(centre, Math.min(closest, 2 * zoom))),
            jump("Zoom out", at(centre, Math.max(1, zoom / 2))),
            jump("Whole map", address("map", { world: found.world }))],
          found.worlds.filter((other) => other !== found.world).map((other) => jump(other || "No name", address("map", { world: other })))),
      ]),
      html("div.stack", {}, card("Stuck now", stuckNow(found, at)), card("Worst spots", spots(found, at))),
    ];
  },
};

/** @param {Place} place */
const reference = ({ grid, position: [x, y] }) => grid ?? `${Math.round(x)}, ${Math.round(y)}`;

/** @param {Place} place */
function nearestTown({ town, town_distance: metres = 0 }) {
  return town && `${metres < 1000 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(1)} km`} from ${isolated(town)}`;
}

/** @param {string} name */
const vehicle = (name) => isolated(name) || "on foot";

/** @param {Spot} spot */
function about(spot) {
  const vehicles = spot.vehicles.map((kind) => `${vehicle(kind.class)} ×${kind.episodes}`).join(", ");
  return facts([nearestTown(spot), vehicles, `last ${day(unix(spot.last))} ${minute(unix(spot.last))}`]);
}

/** On a phone the map lies above the lists. @param {Place} place @param {(position: number[]) => string} at */
const link = (place, at) => html("a", { href: at(place.position), onclick: () => scrollTo(0, 0) }, reference(place));

/** @param {Stuck} found @param {(position: number[]) => string} at */
function stuckNow({ stuck: groups, watching, groups: watched, unwatched, recover }, at) {
  if (!watching) return empty("No survey of this world is arriving, so it is not known what is stuck.");
  return [
    groups.length > 0 && table(groups, ({ owner, group }) => `${owner} ${group}`, [
      ["Grid", "name", (group) => link(group, at)],
      ["Where and what", "prose", (group) => facts([nearestTown(group), vehicle(group.vehicle), `group ${isolated(group.group)} on ${isolated(group.machine ?? `owner ${group.owner}`)}`])],
      ["For", "state", ({ seconds }) => duration(seconds)],
    ]),
    html("p.muted", {}, `Stuck: ${groups.length} of ${counted(watched, "group")}. Recovery is ${recover ? "on" : "off"}.`),
    unwatched.length > 0 && note(`Not counted, since no survey is arriving from there: ${unwatched.map(isolated).join(", ")}.`, "warn"),
  ];
}

/** @param {Stuck} found @param {(position: number[]) => string} at */
function spots({ spots: all }, at) {
  const showMore = () => {
    listed *= 4;
    redraw();
  };
  return all.length === 0 ? empty("No group has been seen stuck on this world.") : [
    table(all.slice(0, listed), ({ position }) => String(position), [
      ["Grid", "name", (spot) => link(spot, at)],
      ["Where and what", "prose", about],
      ["", "state", ({ episodes }) => counted(episodes, "episode")],
    ]),
    all.length > listed && html("button", { onclick: showMore }, "Show more spots"),
  ];
}
