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
  const [raster, [west, east, south, north]] = [await load(`${view.name}-${name}`), view.bounds];
  if (raster.steps) return shapesIn(frame, raster);
  const found = new Float32Array(width * height).fill(-1);
  for (let j = 0; j < height; j++) {
    const row = Math.floor(((north - top + (j + 0.5) * pixel) / (north - south)) * raster.height);
    for (let i = 0; i < width && row >= 0 && row < raster.height; i++) {
      const column = Math.floor(((left + (i + 0.5) * pixel - west) / (east - west)) * raster.width);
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

async function reliefIn({ view, left, top, pixel, width, height }) {
  const [west, east, south, north] = view.bounds;
  const pen = newCanvas(width, height).getContext("2d");
  const fine = view.levels.findIndex((level) => 1.2 * level.width * pixel >= east - west);
  const place = fine < 0 ? view.levels.length - 1 : fine;
  const level = view.levels[place];
  const [across, down] = [(east - west) / level.width / pixel, (north - south) / level.height / pixel];
  const pending = [];
  for (let row = 0; row * level.tile < level.height; row++) {
    for (let column = 0; column * level.tile < level.width; column++) {
      const [x, y] = [(west - left) / pixel + column * level.tile * across, (top - north) / pixel + row * level.tile * down];
      if (x < width && y < height && x + level.tile * across > 0 && y + level.tile * down > 0) {
        pending.push(load(`${view.name}-relief-${place}-${row}-${column}`).then((tile) => [tile, x, y]));
      }
    }
  }
  pen.fillStyle = "#808080";
  pen.fillRect(0, 0, width, height);
  pen.imageSmoothingQuality = "high";
  for (const [tile, x, y] of await Promise.all(pending)) {
    const [x0, y0] = [Math.round(x), Math.round(y)];
    pen.drawImage(tile, x0, y0, Math.round(x + tile.width * across) - x0, Math.round(y + tile.height * down) - y0);
  }
  return pen.canvas;
}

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
}

// `shown` has the layer, the picked class, the layers to outline and the chosen site's row.
async function paint(frame, sites, shown) {
  const { layer, pick, outlines, row } = shown;
  const { width, height, view } = frame;
  const [rows, hasRelief] = [rowsIn(frame, sites), view.levels.length > 0];
  const [values, ground, relief] = await Promise.all([
    layer.data || layer.values ? valuesIn(frame, layer, rows) : null,
    hasRelief && rasterIn(frame, "ground"),
    hasRelief && reliefIn(frame),
  ]);
  const [picture, colourOf] = [new ImageData(width, height), values && colourer(layer, pick)];
  const pixels = new Uint32Array(picture.data.buffer);
  const [white, bare] = [WHITE, layer.bare ?? BARE].map((colour) => packed(channelsOf(colour)));
  for (let i = 0; i < pixels.length; i++) {
    pixels[i] = rows[i] === -2 ? white : (values && colourOf(values[i])) || (ground && ground[i] < 0 ? white : bare);
  }
  const pen = newCanvas(width, height).getContext("2d");
  pen.putImageData(picture, 0, 0);
  if (relief) {
    Object.assign(pen, { globalCompositeOperation: "hard-light", globalAlpha: layer.relief ?? 1 });
    pen.drawImage(relief, 0, 0);
    Object.assign(pen, { globalCompositeOperation: "source-over", globalAlpha: 1 });
  }
  const thin = Math.max(Math.round(frame.screenPixel / frame.pixel), 1);
  for (const each of outlines) {
    const [colour, thickness] = each.outline;
    const own = await valuesIn(frame, each, rows);
    if (each.id === shown.subject?.[0]) drawEdges(pen, own.map((value) => value === shown.subject[1]), rows, SUBJECT, 2 * thin, CASING);
    else drawEdges(pen, own, rows, colour, thin * thickness, thickness > 1 && HALO);
  }
  if (row >= 0) drawEdges(pen, rows.map((each) => each === row), rows, "#000000", 2 * thin, HALO);
  return pen.canvas;
}
