// @ts-check
// What a mouse or a pen does on the map, with each tool. A finger pans.
import { unitAt } from "./draft.js";
import { act } from "./link.js";
import { hold, markAt } from "./marks.js";
import { L, about, all, input, part, say } from "./page.js";
import { distanceKm } from "./shapes.js";
import { chosen } from "./units.js";
import { frameNow, isCylinder, map, onBody, plane } from "./view.js";

/**
 * @typedef {import("./page.js").Pair} Pair
 * @typedef {import("./link.js").Mark} Mark
 */

// A press that moves less than this is a click.
const DRAG_PIXELS = 4;
const CLOSING_PIXELS = 8;
const SMOOTHING_PIXELS = 0.6;
// A straight edge on the screen is curved in degrees, except on the cylinder.
const EDGE_PIXELS = 12;
const CYLINDER_EDGE = Math.PI / 4;
const LEAST_CRATER_PIXELS = 10;
const BY_CORNERS = "Drag, or click corner by corner and double-click to finish.";
/** @type {Record<string, string>} */
const HINTS = {
  brush: "Click or stroke on ground that is UNIT. Scroll to zoom; hold Space or the right button to pan.",
  polygon: `Outline ground that is exactly UNIT. ${BY_CORNERS}`,
  contact: `Draw a boundary that labels do not cross. ${BY_CORNERS}`,
  fault: `Draw a fault. A boundary that is close to it follows it. ${BY_CORNERS}`,
  line: `Draw a line that parts no units. ${BY_CORNERS}`,
  crater: `Drag from the centre to the rim of a crater of UNIT${about.hasCatalogue ? ", or click it for the catalogue's circle" : ""}.`,
  move: "Drag any mark of yours to move it.",
  erase: "Click any mark of yours to erase it.",
  pan: "Drag to pan, and scroll to zoom.",
};
const NEED_UNIT = ["brush", "polygon", "crater"];
const HAVE_CORNERS = ["polygon", "contact", "fault", "line"];

let tool = "brush";
let isSpaceDown = false;
/** The corners of the shape in hand, on the plane. @type {Pair[]} */
let corners = [];
/** @type {{id: number, isPan: boolean, start: Pair, last: Pair, from: Pair, isDrag: boolean, isFirst: boolean, mark?: Mark} | null} */
let press = null;
/** Where the pointer last was, on the plane. @type {Pair | null} */
export let pointer = null;

/** @param {string} name */
export function chooseTool(name) {
  tool = name;
  abandon();
  for (const each of all("button[data-tool]")) each.setAttribute("aria-pressed", String(each.dataset.tool === tool));
  for (const each of all("[data-for]")) each.hidden = each.dataset.for !== tool;
  part("map").dataset.tool = tool;
  showHint();
}

export function showHint() {
  const lacksUnit = NEED_UNIT.includes(tool) && !chosen;
  part("hint").textContent = lacksUnit ? "Begin by naming a unit, on the left." : HINTS[tool].replace("UNIT", () => chosen);
  part("hint").title = part("hint").textContent ?? "";
}

/** @param {boolean} isDown */
export function holdSpace(isDown) {
  isSpaceDown = isDown;
  part("map").dataset.tool = isDown ? "pan" : tool;
}

/** Drop the shape in hand. */
export function abandon() {
  corners = [];
  press = null;
  hold("tool");
  delete part("map").dataset.over;
}

/** Returns whether there was one. */
export function dropCorner() {
  const hadOne = Boolean(corners.pop());
  hold("tool", corners.length ? markOf(corners) : undefined);
  return hadOne;
}

/** Save the shape in hand, if it has enough corners. Returns whether there was one. */
export function finish() {
  if (corners.length < (tool === "polygon" ? 3 : 2)) return corners.length > 0;
  const mark = markOf(corners);
  const values = { places: placesOf(tool === "polygon" ? [...corners, corners[0]] : corners) };
  abandon();
  if (mark.type) act("line", { ...values, type: mark.type }, mark);
  else act(tool === "polygon" ? "polygon" : "stroke", { ...values, unit: chosen }, mark);
  return true;
}

/** Without the pen's jitter, and with long edges divided. @param {Pair[]} path */
function placesOf(path) {
  const { pixel } = frameNow();
  /** @type {{x: number, y: number}[]} */
  const kept = L.LineUtil.simplify(path.map(([x, y]) => L.point(x / pixel, y / pixel)), SMOOTHING_PIXELS);
  const longest = isCylinder() ? CYLINDER_EDGE / pixel : EDGE_PIXELS;
  return kept.flatMap((to, corner) => {
    const from = kept[Math.max(corner - 1, 0)];
    const count = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / longest) || 1;
    const shares = Array.from({ length: count }, (_, step) => (step + 1) / count);
    return shares.map((share) => onBody([(from.x + share * (to.x - from.x)) * pixel, (from.y + share * (to.y - from.y)) * pixel]));
  }).filter((place) => place !== null);
}

/** What the tool would make of a path. @param {Pair[]} path @returns {Mark} */
function markOf(path) {
  const mark = { id: "", unit: chosen, paths: [placesOf(tool === "polygon" ? [...path, path[0]] : path).flat()] };
  if (tool === "brush") return { ...mark, layer: path.length > 1 ? "strokes" : "points" };
  if (tool === "polygon") return { ...mark, layer: "polygons" };
  return { ...mark, layer: "lines", type: tool === "line" ? input("line-type").value.trim() || "lineament" : tool };
}

/** @param {Pair} from @param {Pair} to @returns {Mark | undefined} */
function craterOf(from, to) {
  const [centre, rim] = [onBody(from), onBody(to)];
  if (!centre || !rim) return undefined;
  const diameterKm = 2 * distanceKm(centre, rim);
  return { id: "", layer: "craters", unit: chosen, paths: [centre], diameterKm, apronKm: input("apron").checked ? diameterKm / 2 : 0 };
}

export const craterValues = () => ({ unit: chosen, ...(input("apron").checked && { apron: true }) });

/** @param {MouseEvent} event @returns {Pair} */
function pointOf(event) {
  const [box, frame] = [part("map").getBoundingClientRect(), frameNow()];
  return [frame.left + (event.clientX - box.left) * frame.pixel, frame.top - (event.clientY - box.top) * frame.pixel];
}

/** @type {(a: Pair, b: Pair) => number} */
const pixelsBetween = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]) / frameNow().pixel;

/** @param {PointerEvent} event */
function onDown(event) {
  if (press || /** @type {Element} */ (event.target).closest(".leaflet-control")) return;
  const isPan = tool === "pan" || isSpaceDown || event.button !== 0 || event.pointerType === "touch";
  if (!isPan && NEED_UNIT.includes(tool) && !chosen) return say("Name a unit first, in the box on the left.");
  const from = pointOf(event);
  /** @type {Pair} */
  const start = [event.clientX, event.clientY];
  press = { id: event.pointerId, isPan, start, last: start, from, isDrag: false, isFirst: !corners.length };
  part("map").setPointerCapture(event.pointerId);
  if (isPan) return;
  if (tool === "move" || tool === "erase") press.mark = markAt(from);
  else if (tool === "brush") corners = [from];
  else if (HAVE_CORNERS.includes(tool) && press.isFirst) corners = [from];
  if (corners.length) hold("tool", markOf(corners));
}

/** @param {PointerEvent} event */
function onMove(event) {
  const point = (pointer = pointOf(event));
  if (!press) return hover(point);
  if (event.pointerId !== press.id) return;
  const wasDrag = press.isDrag;
  press.isDrag ||= Math.hypot(event.clientX - press.start[0], event.clientY - press.start[1]) >= DRAG_PIXELS;
  if (!press.isDrag) return;
  if (press.isPan) {
    map.panBy([press.last[0] - event.clientX, press.last[1] - event.clientY], { animate: false });
    press.last = [event.clientX, event.clientY];
  } else if (tool === "move") {
    hold("tool", press.mark, { isLit: true, shift: [point[0] - press.from[0], point[1] - press.from[1]] });
  } else if (tool === "crater") {
    hold("tool", craterOf(press.from, point));
  } else if (tool !== "erase") {
    if (!wasDrag && !press.isFirst) corners.push(press.from);
    corners.push(point);
    hold("tool", markOf(corners));
  }
}

/** @param {Pair} point */
function hover(point) {
  const [place, unit] = [onBody(point), unitAt(point)];
  const decimals = Math.max(Math.ceil(-Math.log10(frameNow().pixel / RADIANS)), 1);
  part("place").textContent = place ? [positionOf(((place[0] % 360) + 360) % 360, place[1], decimals), unit].filter(Boolean).join(" · ") : "";
  if (corners.length) hold("tool", markOf([...corners, point]));
  if (tool !== "move" && tool !== "erase") return;
  const mark = markAt(point);
  hold("tool", mark, { isLit: true });
  part("map").toggleAttribute("data-over", Boolean(mark));
}

/** @param {PointerEvent} event */
function onUp(event) {
  if (event.pointerId !== press?.id) return;
  const [{ isPan, isDrag, isFirst, from, mark }, to] = [press, pointOf(event)];
  press = null;
  if (isPan) return;
  if (HAVE_CORNERS.includes(tool)) return endCorner(from, isDrag, isFirst);
  if (tool === "brush" && isDrag) return void finish();
  const places = [onBody(from), onBody(to)];
  const dot = markOf([from]);
  abandon();
  if (places.includes(null)) return;
  if (tool === "brush") act("point", { unit: chosen, places: [places[0]] }, dot);
  if (tool === "erase" && mark) act("erase", { mark: mark.id });
  if (tool === "move" && mark && isDrag) act("move", { mark: mark.id, plane: plane.name, places });
  if (tool === "crater") {
    const crater = isDrag ? craterOf(from, to) : undefined;
    const size = crater ? { diameter: crater.diameterKm } : { least: LEAST_CRATER_PIXELS * frameNow().pixel * about.radiusKm };
    act("crater", { ...craterValues(), ...size, places: [places[0]] }, crater);
  }
}

/** One drag is a whole shape. Clicks go on until the last corner, or a polygon's first, is clicked again. @param {Pair} at @param {boolean} isDrag @param {boolean} isFirst */
function endCorner(at, isDrag, isFirst) {
  if (isDrag && isFirst) return void (finish(), abandon());
  if (isDrag || isFirst || !corners.length) return;
  const isLast = pixelsBetween(at, corners[corners.length - 1]) < DRAG_PIXELS;
  const closes = tool === "polygon" && corners.length > 2 && pixelsBetween(at, corners[0]) < CLOSING_PIXELS;
  if (isLast || closes) return void finish();
  corners.push(at);
  hold("tool", markOf(corners));
}

export function openTools() {
  const frame = part("map");
  frame.addEventListener("pointerdown", onDown);
  frame.addEventListener("pointermove", onMove);
  frame.addEventListener("pointerup", onUp);
  frame.addEventListener("pointercancel", abandon);
  frame.addEventListener("contextmenu", (event) => event.preventDefault());
  map.on("planechange", abandon);
  map.on("movestart", () => (part("place").textContent = ""));
  for (const each of all("button[data-tool]")) each.onclick = () => chooseTool(each.dataset.tool ?? "");
  chooseTool(tool);
}
