// Draws a world: its grid, its towns, the spots where AI sticks, and what is stuck now.

import { html, svg } from "../dom.js";
import { widthOf } from "../parts.js";
import { counted } from "../words.js";

/**
 * @typedef {{centre: Position, zoom: number, chosen?: Spot}} Sight
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box in pixels
 */

// In pixels.
const fingerWidth = 24;
const letterWidth = 6.4;
const lineHeight = 12;

/** @param {Position} a @param {Position} b */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {World} world @param {Sight} sight @param {(position: Position) => void} choose gets the place of a click */
export function map(world, sight, choose) {
  const width = widthOf("map");
  return html("div.map", { id: "map" }, width > 0 && drawing(world, sight, width, choose));
}

/** @param {World} world @param {Sight} sight @param {number} width @param {(position: Position) => void} choose */
function drawing(world, { centre, zoom, chosen }, width, choose) {
  const metres = world.size / zoom;
  const scale = width / metres;
  const [west, south] = centre.map((middle) => Math.max(0, Math.min(world.size - metres, middle - metres / 2)));
  const x = (/** @type {number} */ east) => Math.round((east - west) * scale);
  const y = (/** @type {number} */ north) => Math.round(width - (north - south) * scale);
  /** @param {{position: Position}} place */
  const inSight = ({ position }) => [x(position[0]), y(position[1])].every((pixel) => pixel >= 0 && pixel <= width);
  const spots = world.spots.filter(inSight);
  const stuck = world.stuck.filter(inSight);

  /** A spot's area follows its episodes. @param {Spot} spot */
  const radius = (spot) => Math.max(3, Math.min(22, width / 26) * Math.sqrt(spot.episodes / Math.max(5, world.spots[0].episodes)));

  /** A click near a spot means that spot, and else one near a group means that group. @param {MouseEvent & {currentTarget: Element}} event */
  const onclick = ({ clientX, clientY, currentTarget }) => {
    const box = currentTarget.getBoundingClientRect();
    const clicked = [west + (clientX - box.left) / scale, south + (box.bottom - clientY) / scale];
    const away = (/** @type {Place} */ place) => scale * distance(place.position, clicked);
    const nearest = (/** @type {Place[]} */ places) => places.filter((place) => away(place) < fingerWidth).sort((a, b) => away(a) - away(b)).at(0);
    choose((nearest(spots) ?? nearest(stuck))?.position ?? clicked);
  };

  /** @type {Box[]} The grid's labels take the top and the left edge. */
  const taken = [{ left: 0, top: 0, right: width, bottom: 14 }, { left: 0, top: 0, right: 20, bottom: width }];
  const towns = world.towns.filter(inSight).map(({ name, position }) => ({ name, cx: x(position[0]), cy: y(position[1]) }));
  return svg("svg", { width, height: width, role: "img", "aria-label": `${counted(spots.length, "spot")}, and ${stuck.length} stuck now`, onclick },
    gridLines(world.grid?.x, world.grid?.digits, west, metres, scale).map(({ at, middle, label }) => [
      svg("line", { x1: x(at), x2: x(at), y1: 0, y2: width }),
      x(middle) > 24 && x(middle) < width - 8 && svg("text", { class: "grid east", x: x(middle), y: 11, "text-anchor": "middle" }, label)]),
    gridLines(world.grid?.y, world.grid?.digits, south, metres, scale).map(({ at, middle, label }) => [
      svg("line", { x1: 0, x2: width, y1: y(at), y2: y(at) }),
      y(middle) > 18 && y(middle) < width - 6 && svg("text", { class: "grid north", x: 3, y: y(middle) + 4 }, label)]),
    spots.map((spot) => svg("circle", { class: spot === chosen ? "spot chosen" : "spot", cx: x(spot.position[0]), cy: y(spot.position[1]), r: radius(spot) })),
    towns.map(({ name, cx, cy }) => [svg("circle", { class: "town", cx, cy, r: 2 }), townLabel(name, cx, cy, width, taken)]),
    stuck.map(({ position }) => svg("path", { class: "stuck", d: `M${x(position[0])} ${y(position[1]) - 6}l6 6-6 6-6-6z` })));
}

/** The lines of the game's own grid: of each square if there is room, or else of each ten. Without a grid, one each kilometre.
 * @param {GridAxis | undefined} axis @param {number | undefined} digits @param {number} from @param {number} metres @param {number} scale */
function gridLines(axis, digits = 0, from, metres, scale) {
  const { origin, step } = axis ?? { origin: 0, step: 100 };
  let cell = step;
  for (; Math.abs(cell) * scale < (cell === step ? 26 : 14); digits--) cell *= 10;
  const [first, last] = [from, from + metres].map((edge) => Math.floor((edge - origin) / cell)).sort((a, b) => a - b);
  return Array.from({ length: last - first + 1 }, (_, i) => {
    const number = first + i;
    const wrap = 10 ** digits;
    const label = digits > 0 ? String((number % wrap + wrap) % wrap).padStart(digits, "0") : "";
    return { at: origin + number * cell, middle: origin + (number + .5) * cell, label };
  });
}

/** Puts a name above or below its town, or nowhere if both are taken. The larger towns come first.
 * @param {string} name @param {number} cx @param {number} cy @param {number} width @param {Box[]} taken */
function townLabel(name, cx, cy, width, taken) {
  const half = letterWidth * name.length / 2;
  const x = Math.max(21 + half, Math.min(width - half, cx));
  const box = [cy - 4, cy + 3 + lineHeight]
    .map((bottom) => ({ left: x - half, right: x + half, top: bottom - lineHeight, bottom }))
    .find((a) => a.bottom <= width && !taken.some((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom));
  if (box) taken.push(box);
  return box && svg("text", { class: "name", x, y: box.bottom - 2, "text-anchor": "middle" }, name);
}
