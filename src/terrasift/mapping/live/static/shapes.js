// @ts-check
// A mark as paths on the plane that is shown, and how far a point is from it.
import { about } from "./page.js";
import { TURN, isCylinder, onBody, onPlane, plane } from "./view.js";

/**
 * @typedef {import("./page.js").Pair} Pair
 * @typedef {import("./link.js").Mark} Mark
 * @typedef {{paths: Pair[][], west: number, south: number, east: number, north: number}} Placed
 */

const CIRCLE_CORNERS = 64;
/** @type {WeakMap<object, {plane: string, placed: Placed}>} */
const known = new WeakMap();

/** Along the ground. @param {Pair} from @param {Pair} to */
export function distanceKm(from, to) {
  const [a, b] = [direction(...from), direction(...to)];
  return 2 * Math.asin(Math.min(Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) / 2, 1)) * about.radiusKm;
}

/** A circle on the ground, as longitudes and latitudes in turn. @param {number[]} centre @param {number} radiusKm */
function circleRound([lon, lat], radiusKm) {
  const [arc, north] = [radiusKm / about.radiusKm, lat * RADIANS];
  return Array.from({ length: CIRCLE_CORNERS + 1 }, (_, corner) => {
    const bearing = (TURN * corner) / CIRCLE_CORNERS;
    const height = Math.sin(north) * Math.cos(arc) + Math.cos(north) * Math.sin(arc) * Math.cos(bearing);
    const east = Math.atan2(Math.sin(bearing) * Math.sin(arc) * Math.cos(north), Math.cos(arc) - Math.sin(north) * height);
    return [lon + east / RADIANS, Math.asin(height) / RADIANS];
  }).flat();
}

/** @param {Mark} mark */
function pathsOf({ layer, paths, diameterKm = 0, apronKm }) {
  if (layer !== "craters") return paths;
  const radii = apronKm ? [diameterKm / 2, diameterKm / 2 + apronKm] : [diameterKm / 2];
  return radii.map((radiusKm) => circleRound(paths[0], radiusKm));
}

/** Or on its ejecta. @param {Mark} crater @param {Pair} point */
export function isInCrater({ paths: [[lon, lat]], diameterKm = 0, apronKm = 0 }, point) {
  const place = onBody(point);
  return place !== null && distanceKm([lon, lat], place) <= diameterKm / 2 + apronKm;
}

/** @param {Mark} mark @returns {Placed} */
export function placed(mark) {
  const earlier = known.get(mark);
  if (earlier?.plane === plane.name) return earlier.placed;
  /** @type {Placed} */
  const found = { paths: [], west: Infinity, south: Infinity, east: -Infinity, north: -Infinity };
  for (const path of pathsOf(mark)) {
    /** @type {Pair[]} */
    let piece = [];
    found.paths.push(piece);
    for (let at = 0; at < path.length; at += 2) {
      const point = onPlane(path[at], path[at + 1]);
      const jumps = point && piece.length && isCylinder() && Math.abs(point[0] - piece[piece.length - 1][0]) > TURN / 2;
      if (!point || jumps) found.paths.push((piece = []));
      if (!point) continue;
      piece.push(point);
      found.west = Math.min(found.west, point[0]);
      found.east = Math.max(found.east, point[0]);
      found.south = Math.min(found.south, point[1]);
      found.north = Math.max(found.north, point[1]);
    }
  }
  found.paths = found.paths.filter((piece) => piece.length);
  known.set(mark, { plane: plane.name, placed: found });
  return found;
}

/** From a point to the nearest of some paths, and whether they enclose it. @param {Pair[][]} paths @param {Pair} point */
export function reachTo(paths, [x, y]) {
  let [gap, isInside] = [Infinity, false];
  for (const path of paths) {
    path.forEach(([toX, toY], corner) => {
      const [fromX, fromY] = path[Math.max(corner - 1, 0)];
      const [across, up] = [toX - fromX, toY - fromY];
      const share = Math.max(Math.min(((x - fromX) * across + (y - fromY) * up) / (across ** 2 + up ** 2) || 0, 1), 0);
      gap = Math.min(gap, Math.hypot(fromX + share * across - x, fromY + share * up - y));
      if (fromY > y !== toY > y && x < fromX + ((y - fromY) * across) / up) isInside = !isInside;
    });
  }
  return { gap, isInside };
}
