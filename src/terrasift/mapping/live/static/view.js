// @ts-check
// The map's frame: which plane it shows and where, the ground under the draft, and the scale bar.
// A plane is in radii of the body. Leaflet's unit is the DEM's pixel, so zoom 0 is the DEM's own.
import { addressOf, ask, causeOf } from "./link.js";
import { L, about, all, button, part, say } from "./page.js";

/**
 * @typedef {import("./page.js").Pair} Pair
 * @typedef {{plane: string, left: number, top: number, pixel: number, width: number, height: number}} Frame
 */

export const TURN = 2 * Math.PI;
const POLAR_DEG = 62;
const SCALE_PIXELS = 160;
const SIX = 54;

// Leaflet zooms out on 6, which has the minus on a French keyboard. Here it chooses a unit.
const { keyCodes } = L.Map.Keyboard.prototype;
keyCodes.zoomOut = keyCodes.zoomOut.filter((/** @type {number} */ code) => code !== SIX);

export const map = L.map("map", {
  crs: L.CRS.Simple, zoomSnap: 0.25, wheelPxPerZoomLevel: 90, minZoom: -30, attributionControl: false,
  dragging: false, doubleClickZoom: false, boxZoom: false, fadeAnimation: false, bounceAtZoomLimits: false,
});
export let plane = about.planes[0];
/** @type {import("./page.js").Backdrop | undefined} */
let backdrop;
/** @type {any} */
let tiles;
/** Where each plane was left. @type {Record<string, [any, number]>} */
const lastAt = {};

export const isCylinder = () => plane.kind === "eqc";
// The report's planes end at their bounds, and a line that is drawn here may leave them.
const unbounded = () => ({ ...plane, name: "region", bounds: [-2, 2, -2, 2] });

/** Null on the far side of the body. @type {(lon: number, lat: number) => Pair | null} */
export const onPlane = (lon, lat) => (isCylinder() ? [lon * RADIANS, lat * RADIANS] : /** @type {Pair | null} */ (project(unbounded(), lon, lat)));

/** Null off the body, but the cylinder's top and bottom are its poles. @type {(point: Pair) => Pair | null} */
export const onBody = ([x, y]) =>
  isCylinder() ? [x / RADIANS, Math.max(Math.min(y / RADIANS, 90), -90)] : /** @type {Pair | null} */ (unproject(unbounded(), x, y));

/** @type {(point: Pair) => any} */
const latLngOf = ([x, y]) => L.latLng(y / about.pixel, x / about.pixel);

/** What is on the screen now. @returns {Frame} */
export function frameNow() {
  const [size, corner] = [map.getSize(), map.containerPointToLatLng([0, 0])];
  const pixel = about.pixel * 2 ** -map.getZoom();
  return { plane: plane.name, left: corner.lng * about.pixel, top: corner.lat * about.pixel, pixel, width: size.x, height: size.y };
}

/** The same ground, in no more pixels than the server will draw. @param {Frame} frame */
export function withinLimits(frame) {
  const times = Math.max(1, Math.max(frame.width, frame.height) / about.mostSide);
  return { ...frame, pixel: frame.pixel * times, width: Math.floor(frame.width / times), height: Math.floor(frame.height / times) };
}

/** @type {(frame: Frame) => any} */
export const boundsOf = ({ left, top, pixel, width, height }) => L.latLngBounds(latLngOf([left, top]), latLngOf([left + width * pixel, top - height * pixel]));

/** The shifts of x at which something from `west` to `east` is in a frame. @param {number} west @param {number} east @param {Frame} frame */
export function shiftsInto(west, east, frame) {
  const right = frame.left + frame.width * frame.pixel;
  if (!isCylinder()) return east >= frame.left && west <= right ? [0] : [];
  const [first, last] = [Math.ceil((frame.left - east) / TURN), Math.floor((right - west) / TURN)];
  return Array.from({ length: Math.max(last - first + 1, 0) }, (_, turn) => (first + turn) * TURN);
}

/** Bring a place to the middle, with about so much ground across the screen. @param {Pair} place @param {number} [acrossKm] */
export function goTo([lon, lat], acrossKm) {
  const polar = about.planes.slice(1).find((each) => each.lat * Math.sign(lat) > 0 && Math.abs(lat) > POLAR_DEG);
  const zoom = acrossKm ? Math.log2((map.getSize().y * about.pixel * about.radiusKm) / acrossKm) : map.getZoom();
  const isOtherPlane = (polar ?? about.planes[0]) !== plane;
  if (isOtherPlane) showPlane(polar ?? about.planes[0]);
  const point = onPlane(lon, lat);
  if (!point) return;
  if (isCylinder()) point[0] += TURN * Math.round((map.getCenter().lng * about.pixel - point[0]) / TURN);
  const isStill = isOtherPlane || matchMedia("(prefers-reduced-motion: reduce)").matches;
  map.flyTo(latLngOf(point), Math.min(Math.round(4 * zoom) / 4, map.getMaxZoom()), { duration: 0.5, animate: !isStill });
}

/** @param {import("./page.js").Plane} next @param {[any, number]} [at] */
function showPlane(next, at = lastAt[next.name]) {
  plane = next;
  const [left, right, bottom, top] = plane.bounds;
  const size = map.getSize();
  const whole = Math.floor(4 * Math.log2(about.pixel * Math.min(size.x / (right - left), size.y / (top - bottom)))) / 4;
  const finest = Math.min(about.pixel, ...about.backdrops.map((each) => each.pixel));
  Object.assign(map.options, { minZoom: whole - 0.5, maxZoom: Math.max(Math.ceil(Math.log2(about.pixel / finest)) + 4, whole + 2) });
  tiles?.remove();
  map.fire("planechange");
  map.setView(...(at ?? [latLngOf([(left + right) / 2, (bottom + top) / 2]), whole]), { reset: true });
  press("planes", plane.name);
  showBackdrop(backdrop);
}

/** Shading or a ramp is fitted to the ground in view, each time that it is chosen. @param {import("./page.js").Backdrop | undefined} next */
async function showBackdrop(next) {
  backdrop = next;
  if (!next) return;
  press("backdrops", next.id);
  delete part("map").dataset.ground;
  remember();
  const shownOn = plane;
  let [low, high] = [0, 1];
  try {
    if (next.isFitted) [low, high] = await (await ask("range", { ...withinLimits(frameNow()), backdrop: next.id })).json();
  } catch (error) {
    return say(causeOf(error));
  }
  if (backdrop !== next || plane !== shownOn) return;
  showRamp(next, low, high);
  const [earlier, layer] = [tiles, L.tileLayer("", { tileSize: about.tile, minZoom: -30, maxZoom: 40, maxNativeZoom: Math.round(Math.log2(about.pixel / next.pixel)) })];
  layer.getTileUrl = (/** @type {{x: number, y: number, z: number}} */ { x, y, z }) => {
    const pixel = about.pixel * 2 ** -z;
    return addressOf("tile", { backdrop: next.id, plane: shownOn.name, left: x * about.tile * pixel, top: -y * about.tile * pixel, pixel, low, high });
  };
  layer.on("loading", () => delete part("map").dataset.ground);
  layer.on("load", () => backdrop === next && (part("map").dataset.ground = next.id));
  layer.once("load remove", () => earlier?.remove());
  tiles = layer.addTo(map);
}

/** @param {import("./page.js").Backdrop} shown @param {number} low @param {number} high */
function showRamp({ ramp, units }, low, high) {
  const [least, bar, most] = /** @type {HTMLElement[]} */ ([...part("ramp").children]);
  const figure = (/** @type {number} */ value) => value.toLocaleString("en", { maximumSignificantDigits: 3 }).replace("-", "−") + units;
  part("ramp").hidden = !ramp;
  least.textContent = figure(low);
  most.textContent = figure(high);
  bar.style.background = ramp ? `linear-gradient(90deg, ${ramp})` : "";
}

/** @param {number} step */
export function stepBackdrop(step) {
  showBackdrop(about.backdrops.at((about.backdrops.findIndex((each) => each === backdrop) + step) % about.backdrops.length));
}

/** @param {string} group @param {string} value */
function press(group, value) {
  for (const each of all(`#${group} button`)) each.setAttribute("aria-pressed", String(each.getAttribute("value") === value));
}

function showScale() {
  const frame = frameNow();
  const narrowing = isCylinder() ? Math.max(Math.cos(frame.top - (frame.height / 2) * frame.pixel), 0.02) : 1;
  const pixelKm = frame.pixel * about.radiusKm * narrowing;
  const km = roundBelow(SCALE_PIXELS * pixelKm);
  part("scale").style.width = `${km / pixelKm}px`;
  part("scale").textContent = km < 1 ? `${Math.round(1000 * km)} m` : `${km.toLocaleString("en")} km`;
}

/** The address holds the view, so that a reload comes back to it. */
function remember() {
  const [centre, zoom] = [map.getCenter(), map.getZoom()];
  lastAt[plane.name] = [centre, zoom];
  history.replaceState(null, "", `#${[plane.name, backdrop?.id, centre.lng.toFixed(2), centre.lat.toFixed(2), zoom]}`);
}

export function openView() {
  const [name, id, ...numbers] = location.hash.slice(1).split(",");
  const [x, y, zoom] = numbers.map(Number);
  part("planes").append(...about.planes.map((each) => button(each.title.replace(" pole", ""), () => showPlane(each), { value: each.name, title: each.title })));
  part("planes").hidden = about.planes.length < 2;
  part("backdrops").append(...about.backdrops.map((each) => {
    const title = each.isFitted ? "Click again to fit it to the ground in view" : each.title;
    return button(each.title, () => showBackdrop(each), { value: each.id, title });
  }));
  part("backdrops").hidden = !about.backdrops.length;
  backdrop = about.backdrops.find((each) => each.id === id) ?? about.backdrops[0];
  let timer = 0;
  map.on("moveend", () => {
    showScale();
    part("map").dataset.frame = JSON.stringify(frameNow());
    // Browsers limit how often an address may change.
    clearTimeout(timer);
    timer = setTimeout(remember, 200);
  });
  const remembered = about.planes.find((each) => each.name === name);
  showPlane(remembered ?? plane, remembered && Number.isFinite(x + y + zoom) ? [L.latLng(y, x), zoom] : undefined);
}
