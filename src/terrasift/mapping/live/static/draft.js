// @ts-check
// The draft, as one picture of the view. The server sends a byte a pixel, and it is coloured here.
import { ask, onState, state } from "./link.js";
import { L, channels, input, part } from "./page.js";
import { boundsOf, frameNow, map, plane, withinLimits } from "./view.js";

const [NOTHING, UNASSIGNED, FIRST_UNIT] = [0, 1, 2];
// Ground is hatched from the first chance of being wrong, in percent, and crossed from the second.
const [UNSURE, DOUBTFUL] = [25, 50];
const HATCH_PIXELS = 8;
const SETTLE_MS = 60;

const canvas = Object.assign(document.createElement("canvas"), { id: "draft" });
const overlay = L.svgOverlay(canvas, [[0, 0], [1, 1]]);
/** @type {{frame: import("./view.js").Frame, bytes: Uint8Array, symbols: string[]} | null} */
let shown = null;
/** @type {ImageData | null} */
let picture = null;
let [isFetching, isStale] = [false, false];

/** The symbol of the unit at a point of the plane, or "". @param {import("./page.js").Pair} point */
export function unitAt([x, y]) {
  if (!shown) return "";
  const { left, top, pixel, width, height } = shown.frame;
  const [column, row] = [Math.floor((x - left) / pixel), Math.floor((top - y) / pixel)];
  const isInside = column >= 0 && column < width && row >= 0 && row < height;
  return (isInside && shown.symbols[shown.bytes[row * width + column] - FIRST_UNIT]) || "";
}

async function refresh() {
  isStale = true;
  if (isFetching) return;
  isFetching = true;
  delete canvas.dataset.version;
  while (isStale) {
    isStale = false;
    const frame = withinLimits(frameNow());
    try {
      const reply = await ask("picture", { ...frame, ...(input("show-doubt").checked && { doubt: 1 }) });
      const bytes = new Uint8Array(await reply.arrayBuffer());
      if (frame.plane !== plane.name) continue;
      shown = { frame, bytes, symbols: state.units.map((unit) => unit.symbol) };
      paint();
      overlay.setBounds(boundsOf(frame)).addTo(map);
      canvas.dataset.painted = reply.headers.get("Version") ?? "";
      if (!isStale) canvas.dataset.version = canvas.dataset.painted;
    } catch {
      // The link says what is wrong, and the last picture stays until the next change or move.
    }
  }
  isFetching = false;
}

/** As the four bytes of a canvas's pixel. @param {number[]} colour @param {number} opacity */
const packed = (colour, opacity) => new Uint32Array(Uint8ClampedArray.of(...colour, 255 * opacity).buffer)[0];

function paint() {
  if (!shown) return;
  const { bytes, frame: { width, height } } = shown;
  if (!picture || picture.width !== width || picture.height !== height) {
    picture = new ImageData(width, height);
    Object.assign(canvas, { width, height });
  }
  const [fills, opacity] = [new Uint32Array(256), input("opacity").valueAsNumber / 100];
  state.units.forEach((unit, place) => (fills[FIRST_UNIT + place] = packed(channels(unit.colour), opacity)));
  fills[UNASSIGNED] = packed([255, 255, 255], opacity / 2);
  const [pixels, edge] = [new Uint32Array(picture.data.buffer), packed([20, 24, 32], 0.7)];
  for (let row = 0; row < height; row++) {
    const [start, below] = [row * width, row < height - 1 ? width : 0];
    for (let at = start; at < start + width - 1; at++) {
      const code = bytes[at];
      pixels[at] = code === bytes[at + 1] && code === bytes[at + below] ? fills[code] : edge;
    }
    pixels[start + width - 1] = fills[bytes[start + width - 1]];
  }
  if (bytes.length > pixels.length) hatch(pixels, bytes, width);
  canvas.getContext("2d")?.putImageData(picture, 0, 0);
}

/** @param {Uint32Array} pixels @param {Uint8Array} bytes The units, and then the doubt. @param {number} width */
function hatch(pixels, bytes, width) {
  const [ink, doubt] = [packed([255, 255, 255], 0.85), bytes.subarray(pixels.length)];
  for (let at = 0; at < pixels.length; at++) {
    if (doubt[at] <= UNSURE || bytes[at] === NOTHING) continue;
    const [column, row] = [at % width, Math.floor(at / width)];
    if ((column + row) % HATCH_PIXELS === 0 || (doubt[at] > DOUBTFUL && (column - row) % HATCH_PIXELS === 0)) pixels[at] = ink;
  }
}

export function openDraft() {
  let timer = 0;
  map.on("moveend", () => {
    delete canvas.dataset.version;
    clearTimeout(timer);
    timer = setTimeout(refresh, SETTLE_MS);
  });
  map.on("planechange", () => {
    shown = null;
    overlay.remove();
  });
  onState.push(refresh);
  part("show-doubt").onchange = refresh;
  part("opacity").oninput = paint;
  part("show-draft").addEventListener("change", () => (canvas.hidden = !input("show-draft").checked));
}
