// @ts-check
// What the server said of the study, and ways to the page's elements.

/**
 * @typedef {[number, number]} Pair A longitude and a latitude, or an x and a y.
 * @typedef {{name: string, title: string, kind: string, lon: number, lat: number, bounds: number[]}} Plane
 * @typedef {{id: string, title: string, pixel: number, isFitted?: boolean, ramp?: string[], units?: string}} Backdrop
 * @typedef {{radiusKm: number, parcelKm: number, pixel: number, tile: number, mostSide: number, planes: Plane[],
 *   backdrops: Backdrop[], notes: string[], hasCatalogue: boolean}} About
 */

/** @type {(id: string) => HTMLElement} */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(id: string) => HTMLInputElement} */
export const input = (id) => /** @type {HTMLInputElement} */ (part(id));
/** @type {(id: string) => HTMLDialogElement} */
export const dialog = (id) => /** @type {HTMLDialogElement} */ (part(id));
/** @type {(selector: string) => HTMLElement[]} */
export const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** @type {About} */
export const about = JSON.parse(part("about").textContent ?? "");
/** Leaflet, which has no types of its own. */
export const L = /** @type {any} */ (globalThis).L;

/**
 * Strings among its children are text, never markup.
 * @param {string} name @param {object} properties @param {(Node | string)[]} children
 */
export function make(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

/** @type {(words: string, onclick: () => void, more?: object) => HTMLElement} */
export const button = (words, onclick, more = {}) => make("button", { type: "button", onclick, ...more }, words);

/** @type {(colour: string) => number[]} */
export const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

const TOAST_MS = 6000;
let toastTimer = 0;

/** Tell the mapper something in passing. @param {string} words */
export function say(words) {
  Object.assign(part("toast"), { textContent: words, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (part("toast").hidden = true), TOAST_MS);
}
