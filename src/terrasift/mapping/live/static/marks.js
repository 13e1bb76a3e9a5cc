// @ts-check
// The mapper's marks and the place names, on one canvas; and over it whatever is in hand.
import { ask, marks, onState, onUnsaved, state, unsaved } from "./link.js";
import { L, about, input, part } from "./page.js";
import { isInCrater, placed, reachTo } from "./shapes.js";
import { boundsOf, frameNow, map, onPlane, shiftsInto } from "./view.js";

/**
 * @typedef {import("./page.js").Pair} Pair
 * @typedef {import("./link.js").Mark} Mark
 * @typedef {import("./view.js").Frame} Frame
 * @typedef {{colour: string, width: number, casing: string, dash?: number[]}} Pen
 */

const INK = "#14181f";
const HALO = "#ffffffd0";
const HIGHLIGHT = "#ffe14d";
const GRASP_PIXELS = 8;
const ORDER = ["boundary", "polygons", "craters", "strokes", "lines", "points"];
const NAMED_PIXELS = [36, 900];
const MOST_NAMES = 45;

const canvas = Object.assign(document.createElement("canvas"), { id: "marks" });
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const overlay = L.svgOverlay(canvas, [[0, 0], [1, 1]]);
/** @type {Frame | null} */
let drawnIn = null;
/** @type {Map<string, string>} */
let colours = new Map();
/** Name, longitude, latitude and diameter, from the most prominent. @type {[string, number, number, number][]} */
let names = [];
/** What is drawn over all else, by who put it there. @type {Map<string, {mark: Mark, shift?: Pair, isLit?: boolean}>} */
const inHand = new Map();

/** @param {Mark} mark @returns {Pen} */
function penFor({ layer, unit, type = "" }) {
  const colour = colours.get(unit) ?? "#ffffff";
  if (layer === "points") return { colour, width: unit === "?" ? 3 : 6.5, casing: INK };
  if (layer === "strokes") return { colour, width: 3, casing: INK };
  if (layer === "boundary") return { colour: INK, width: 2, casing: HALO };
  if (layer !== "lines") return { colour, width: 1.5, casing: INK };
  if (/fault|thrust/i.test(type)) return { colour: INK, width: 3, casing: HALO };
  if (/^erased$/i.test(type)) return { colour: "#808080", width: 1, casing: "#0000", dash: [1, 4] };
  return /contact/i.test(type) ? { colour: INK, width: 1.4, casing: HALO } : { colour: "#c4123f", width: 1.8, casing: HALO };
}

/** Its paths in a frame's pixels, as often as it is in view. @param {Mark} mark @param {Frame} frame @param {Pair} [moved] */
function inFrame(mark, frame, [right, up] = [0, 0]) {
  const { paths, west, south, east, north } = placed(mark);
  const margin = GRASP_PIXELS * frame.pixel;
  if (south + up > frame.top + margin || north + up < frame.top - frame.height * frame.pixel - margin) return [];
  return shiftsInto(west + right - margin, east + right + margin, frame).flatMap((shift) =>
    paths.map((path) => path.map(([x, y]) => [(x + right + shift - frame.left) / frame.pixel, (frame.top - y - up) / frame.pixel])));
}

/** @param {Mark} mark @param {Frame} frame */
function draw(mark, frame) {
  // The draft shows a published polygon, and a thousand outlines would hide the mapper's own.
  if (mark.layer === "polygons" && !mark.isOwn) return;
  const paths = inFrame(mark, frame);
  if (!paths.length) return;
  const { colour, width, casing, dash = [] } = penFor(mark);
  context.beginPath();
  for (const path of paths) {
    context.moveTo(path[0][0] - 0.01, path[0][1]);
    for (const [x, y] of path) context.lineTo(x, y);
  }
  context.setLineDash(dash);
  Object.assign(context, { strokeStyle: casing, lineWidth: width + 2 }).stroke();
  Object.assign(context, { strokeStyle: colour, lineWidth: width }).stroke();
}

/** @param {Frame} frame */
function drawNames(frame) {
  /** @type {number[][]} */
  const taken = [];
  Object.assign(context, { font: "italic 12px Georgia, 'DejaVu Serif', serif", textAlign: "center", fillStyle: "#fff", strokeStyle: "#14181fb0", lineWidth: 3 });
  context.setLineDash([]);
  for (const [name, lon, lat, diameterKm] of names) {
    const [point, across] = [onPlane(lon, lat), diameterKm / about.radiusKm / frame.pixel];
    if (!point || across < NAMED_PIXELS[0] || across > NAMED_PIXELS[1]) continue;
    for (const shift of shiftsInto(point[0], point[0], frame)) {
      const [x, y, half] = [(point[0] + shift - frame.left) / frame.pixel, (frame.top - point[1]) / frame.pixel, context.measureText(name).width / 2];
      const isCrowded = taken.some(([otherX, otherY, other]) => Math.abs(x - otherX) < half + other + 24 && Math.abs(y - otherY) < 44);
      if (y < 0 || y > frame.height || isCrowded) continue;
      context.strokeText(name, x, y);
      context.fillText(name, x, y);
      if (taken.push([x, y, half]) >= MOST_NAMES) return;
    }
  }
}

const areMarksShown = () => input("show-marks").checked && input("show-draft").checked;

function drawAll() {
  const frame = (drawnIn = frameNow());
  Object.assign(canvas, { width: frame.width * devicePixelRatio, height: frame.height * devicePixelRatio });
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { lineCap: "round", lineJoin: "round" });
  for (const layer of areMarksShown() ? ORDER : []) {
    for (const mark of marks.values()) if (mark.layer === layer) draw(mark, frame);
  }
  if (input("show-names").checked) drawNames(frame);
  overlay.setBounds(boundsOf(frame)).addTo(map);
}

/** A new mark is only added, as there may be thousands. @param {import("./link.js").Changes} changes */
function follow(changes) {
  const now = new Map(state.units.map((unit) => [unit.symbol, unit.colour]));
  const isRecoloured = JSON.stringify([...now]) !== JSON.stringify([...colours]);
  const changed = Object.values(changes);
  colours = now;
  if (isRecoloured || !drawnIn || changed.includes(null)) return drawAll();
  for (const mark of changed) if (mark && areMarksShown()) draw(mark, drawnIn);
}

/** The mark at a point of the plane: a point before a line, and an edge before an inside. @param {Pair} point */
export function markAt(point) {
  const frame = frameNow();
  const grasp = GRASP_PIXELS * frame.pixel;
  /** @type {Mark | undefined} */
  let best;
  let least = Infinity;
  for (const mark of areMarksShown() ? marks.values() : []) {
    const { paths, west, south, east, north } = placed(mark);
    if (point[1] < south - grasp || point[1] > north + grasp) continue;
    for (const shift of shiftsInto(west - grasp, east + grasp, { ...frame, left: point[0], width: 0 })) {
      const { gap, isInside } = reachTo(paths, [point[0] - shift, point[1]]);
      const isHeld = mark.layer === "craters" ? isInCrater(mark, point) : isInside;
      const isArea = mark.layer === "polygons" || mark.layer === "craters";
      let cost = gap < grasp && (mark.isOwn || !isArea) ? gap / grasp - Number(mark.layer === "points") : Infinity;
      if (isArea && isHeld) cost = Math.min(cost, 1 + (east - west) * (north - south));
      if (cost <= least && cost < Infinity) [best, least] = [mark, cost];
    }
  }
  return best;
}

/** Show a mark over all else, or stop. @param {string} holder @param {Mark} [mark] @param {{shift?: Pair, isLit?: boolean}} [how] */
export function hold(holder, mark, how = {}) {
  if (mark) inHand.set(holder, { mark, ...how });
  else if (!inHand.delete(holder)) return;
  drawInHand();
}

function drawInHand() {
  const frame = frameNow();
  /** @type {(mark: Mark, pen: Pen, shift?: Pair) => Element[]} */
  const traced = (mark, { colour, width, casing, dash = [] }, shift) => {
    const d = inFrame(mark, frame, shift).map((path) => `M${path.join("L")}h0.01`).join("");
    return [[casing, width + 2], [colour, width]].map(([stroke, thickness]) => {
      const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
      Object.entries({ d, stroke, "stroke-width": thickness, "stroke-dasharray": dash }).forEach(([name, value]) => path.setAttribute(name, String(value)));
      return path;
    });
  };
  part("gesture").replaceChildren(
    ...unsaved.flatMap(({ mark }) => (mark ? traced(mark, { ...penFor(mark), dash: [4, 7] }) : [])),
    ...[...inHand.values()].flatMap(({ mark, shift, isLit }) => {
      const pen = penFor(mark);
      return traced(mark, isLit ? { colour: HIGHLIGHT, width: pen.width + 1.5, casing: INK } : pen, shift);
    }),
  );
}

export async function openMarks() {
  let request = 0;
  map.on("moveend", () => {
    cancelAnimationFrame(request);
    request = requestAnimationFrame(drawAll);
  });
  map.on("move moveend", drawInHand);
  onState.push(follow);
  onUnsaved.push(drawInHand);
  for (const id of ["show-marks", "show-draft", "show-names"]) part(id).addEventListener("change", drawAll);
  names = await (await ask("names")).json();
  part("names-switch").hidden = !names.length;
  if (names.length) drawAll();
}
