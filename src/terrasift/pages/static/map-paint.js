// Painting a layer, with outlines over it, under shaded relief.
// A frame is a view, the x and y of a picture's corner, the size of its pixel, its width and its height.
const [WHITE, BARE, HALO] = ["#ffffff", "#dcdcdc", "#ffffff"];
// In a dark casing it shows on any colour.
const [SUBJECT, CASING] = ["#ffe600", "#000000"];
const SHADES = 128;

const channelsOf = (colour) => [1, 3, 5].map((i) => parseInt(colour.slice(i, i + 2), 16));
const packed = ([red, green, blue]) => ((255 << 24) | (blue << 16) | (green << 8) | red) >>> 0;

function mixed(first, second, share) {
  const [from, to] = [channelsOf(first), channelsOf(second)];
  return packed(from.map((level, i) => Math.round(level + (to[i] - level) * share)));
}

// Each pixel's site: -1 for none, and -2 off the map.
function rowsIn(frame, sites) {
  const { view, left, top, pixel, width, height } = frame;
  const [rows, place] = [new Int32Array(width * height), [0, 0]];
  const rowAt = sites ? sites.finder(frame.screenPixel ?? pixel) : () => -1;
  for (let j = 0, at = 0; j < height; j++) {
    const isOnMap = alongLine(view, top - (j + 0.5) * pixel);
    for (let i = 0; i < width; i++) rows[at++] = isOnMap(left + (i + 0.5) * pixel, place) ? rowAt(place[0], place[1]) : -2;
  }
  return rows;
}

async function rasterIn(frame, name) {
  const { view, left, top, pixel, width, height } = frame;
  const [raster, [west, east, south, north]] = [await load(`${sourceOf(view)}-${name}`), view.bounds];
  if (raster.steps) return shapesIn(frame, raster);
  const found = new Float32Array(width * height).fill(-1);
  for (let j = 0; j < height; j++) {
    const row = Math.floor(((north - top + (j + 0.5) * pixel) / (north - south)) * raster.height);
    const edge = view.source ? edgeAt(top - (j + 0.5) * pixel) : 0;
    // A pixel on the edge of the source may lie off its map.
    const inset = (2 * (east - west)) / raster.width;
    for (let i = 0; i < width && row >= 0 && row < raster.height; i++) {
      const own = left + (i + 0.5) * pixel;
      const x = edge ? (own < 0 ? 1 : -1) * (edge - Math.max(Math.abs(own), inset)) : own;
      const column = Math.floor(((x - west) / (east - west)) * raster.width);
      if (column >= 0 && column < raster.width) found[j * width + i] = raster.codes[row * raster.width + column];
    }
  }
  return found;
}

// A layer's value at each pixel. Where it has none, a class is -1 and a quantity NaN.
async function valuesIn(frame, layer, rows) {
  const none = layer.ramp ? NaN : -1;
  if (layer.raster) {
    const codes = await rasterIn(frame, layer.data);
    return layer.ramp ? codes.map((code) => (code < 0 ? NaN : layer.span[0] + code * layer.span[1])) : codes;
  }
  const values = layer.values ?? (await load(layer.data));
  const found = new Float32Array(rows.length);
  for (let i = 0; i < rows.length; i++) found[i] = rows[i] < 0 ? none : values[rows[i]];
  return found;
}

// What gives a value its packed colour, or 0 for none. All but the `pick` fade.
function colourer(layer, pick) {
  if (!layer.ramp) {
    const colours = [];
    for (const { value, colour } of layer.key) colours[value] = mixed(colour, BARE, pick === null || pick === value ? 0 : 0.9);
    return (value) => (value >= 0 && colours[value]) || 0;
  }
  const { ramp, stops } = layer;
  const shades = ramp.slice(1).flatMap((to, i) => Array.from({ length: SHADES }, (_, k) => mixed(ramp[i], to, k / (SHADES - 1))));
  return (value) => {
    if (Number.isNaN(value)) return 0;
    let i = 0;
    while (i < stops.length - 2 && value > stops[i + 1]) i++;
    const share = Math.max(Math.min((value - stops[i]) / (stops[i + 1] - stops[i]) || 0, 1), 0);
    return shades[i * SHADES + Math.round(share * (SHADES - 1))];
  };
}

// Returns whether there were any.
function drawEdges(pen, values, rows, colour, thickness, halo) {
  const { width, height } = pen.canvas;
  const edges = [];
  for (let j = 1; j < height; j++) {
    for (let at = j * width + 1; at < (j + 1) * width; at++) {
      const differs = values[at] !== values[at - 1] || values[at] !== values[at - width];
      if (differs && rows[at] > -2 && rows[at - 1] > -2 && rows[at - width] > -2) edges.push(at);
    }
  }
  const picture = new ImageData(width, height);
  const pixels = new Uint32Array(picture.data.buffer);
  for (const [ink, side] of [...(halo ? [[halo, thickness + 2]] : []), [colour, thickness]]) {
    const [value, corner] = [packed(channelsOf(ink)), (side >> 1) * (width + 1)];
    for (const at of edges) {
      for (let j = 0; j < side; j++) for (let i = 0; i < side; i++) pixels[at - corner + j * width + i] = value;
    }
  }
  const lines = newCanvas(width, height);
  lines.getContext("2d").putImageData(picture, 0, 0);
  pen.drawImage(lines, 0, 0);
  return edges.length > 0;
}

function drawPixels(pen, colourAt) {
  const { width, height } = pen.canvas;
  const picture = new ImageData(width, height);
  const pixels = new Uint32Array(picture.data.buffer);
  for (let i = 0; i < pixels.length; i++) pixels[i] = colourAt(i);
  const sheet = newCanvas(width, height);
  sheet.getContext("2d").putImageData(picture, 0, 0);
  pen.drawImage(sheet, 0, 0);
}

// `shown` has the layer, the picked class, the layers to outline and the chosen site's row.
// What turns out to be in the frame is added to `seen`, for the key.
async function paint(frame, sites, shown, seen) {
  const { layer, pick, outlines, row } = shown;
  const { width, height, view } = frame;
  const [rows, hasRelief] = [rowsIn(frame, sites), view.levels.length > 0];
  const [values, ground, relief, image] = await Promise.all([
    layer.data || layer.values ? valuesIn(frame, layer, rows) : null,
    hasRelief && rasterIn(frame, "ground"),
    hasRelief && pictureIn(frame, "relief", view.levels),
    layer.tiles && pictureIn(frame, layer.id, layer.tiles[sourceOf(view)]),
  ]);
  if (values && !layer.ramp) {
    const classes = new Set();
    for (let i = 0, last = -1; i < values.length; i++) {
      if (values[i] !== last && rows[i] > -2) classes.add((last = values[i]));
    }
    seen.classes.set(layer.id, classes);
  }
  const colourOf = values && colourer(layer, pick);
  const [white, bare] = [WHITE, layer.bare ?? BARE].map((colour) => packed(channelsOf(colour)));
  const pen = newCanvas(width, height).getContext("2d");
  drawPixels(pen, (i) => (rows[i] === -2 ? white : (values && colourOf(values[i])) || (ground && ground[i] < 0 ? white : bare)));
  if (relief) {
    Object.assign(pen, { globalCompositeOperation: "hard-light", globalAlpha: layer.relief ?? 1 });
    pen.drawImage(relief, 0, 0);
    Object.assign(pen, { globalCompositeOperation: "source-over", globalAlpha: 1 });
  }
  if (image) pen.drawImage(image, 0, 0);
  if (image || view.source) drawPixels(pen, (i) => (rows[i] === -2 ? white : 0));
  const thin = Math.max(Math.round(frame.screenPixel / frame.pixel), 1);
  for (const each of outlines) {
    const [colour, thickness] = each.outline;
    const own = await valuesIn(frame, each, rows);
    const isDrawn = each.id === shown.subject?.[0]
      ? drawEdges(pen, own.map((value) => value === shown.subject[1]), rows, SUBJECT, 2 * thin, CASING)
      : drawEdges(pen, own, rows, colour, thin * thickness, thickness > 1 && HALO);
    if (isDrawn) seen.outlines.add(each.id);
  }
  if (row >= 0) drawEdges(pen, rows.map((each) => each === row), rows, "#000000", 2 * thin, HALO);
  return pen.canvas;
}
