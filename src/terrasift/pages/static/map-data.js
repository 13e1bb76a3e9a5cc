// The map's data files, and which site lies where.
// A page on disk can fetch nothing and read no picture's pixels, so every file is a script.
const FOLDER = new URL("map/", document.currentScript.src);
const arrivals = new Map();
const loaded = new Map();
const [MOST_MATCHES, MATCHED_SHARE] = [8, 0.05];

window.terrasiftData = (name, content) => arrivals.get(name)(content);

function load(name) {
  if (!loaded.has(name)) {
    const script = Object.assign(document.createElement("script"), { src: new URL(`${name}.js`, FOLDER) });
    const content = new Promise((resolve, reject) => {
      arrivals.set(name, resolve);
      script.onerror = () => reject(new Error(`The report’s file map/${name}.js is missing. Keep its folder whole.`));
      script.onload = () => script.remove();
    });
    document.head.append(script);
    loaded.set(name, content.then(decode));
  }
  return loaded.get(name);
}

async function decode(content) {
  if (content.picture) {
    const picture = Object.assign(new Image(), { src: content.picture });
    await new Promise((resolve) => (picture.onload = resolve));
    return content.holdsCodes ? codesOf(picture) : picture;
  }
  if (content.lines) return decodeLines(content.lines);
  if (content.bytes === undefined) return content;
  const isHalf = content.type === "Float16";
  const Values = isHalf ? Uint16Array : window[`${content.type}Array`];
  const values = new Values(await unpacked(content.bytes, Values.BYTES_PER_ELEMENT));
  return isHalf ? Float32Array.from(values, (bits) => halfFloat(bits) * content.scale) : values;
}

// Values are stored deflated, with all their first bytes together, and then all their second.
async function unpacked(base64, bytesEach) {
  const text = atob(base64);
  const deflated = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) deflated[i] = text.charCodeAt(i);
  const stream = new Response(deflated).body.pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const count = planes.length / bytesEach;
  const bytes = new Uint8Array(planes.length);
  for (let plane = 0; plane < bytesEach; plane++) {
    for (let i = 0; i < count; i++) bytes[i * bytesEach + plane] = planes[plane * count + i];
  }
  return bytes.buffer;
}

function halfFloat(bits) {
  const [power, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  if (power === 31) return NaN;
  return (bits >> 15 ? -1 : 1) * (power ? 2 ** (power - 15) * (1 + fraction) : 2 ** -14 * fraction);
}

function newCanvas(width, height) {
  return Object.assign(document.createElement("canvas"), { width, height });
}

// A picture's red and green hold each pixel's code, plus one.
function codesOf(picture) {
  const { width, height } = picture;
  const pen = newCanvas(width, height).getContext("2d", { willReadFrequently: true });
  pen.drawImage(picture, 0, 0);
  const levels = pen.getImageData(0, 0, width, height).data;
  const codes = new Int16Array(width * height);
  for (let i = 0; i < codes.length; i++) codes[i] = levels[4 * i] + 256 * levels[4 * i + 1] - 1;
  return { codes, width, height };
}

// The first index below count for which holds is true.
function firstWhere(count, holds) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

// Cells of the grid. Their ids come in runs, each with its first id and its first row.
function cellsOf({ starts, edges, firstIds, firstRows }) {
  const bands = starts.length - 1;
  let [band, lastId, lastRow] = [0, -1, -1];
  function rowAt(lon, lat) {
    if (lat > edges[band] || lat < edges[band + 1]) band = firstWhere(bands - 1, (i) => edges[i + 1] <= lat);
    const count = starts[band + 1] - starts[band];
    const id = starts[band] + (Math.floor((lon / 360) * count) % count);
    if (id !== lastId) {
      const run = firstWhere(firstIds.length, (i) => firstIds[i] > id) - 1;
      const row = firstRows[run] + id - firstIds[run];
      [lastId, lastRow] = [id, row < firstRows[run + 1] ? row : -1];
    }
    return lastRow;
  }
  function site(row) {
    const run = firstWhere(firstIds.length, (i) => firstRows[i] > row) - 1;
    const id = firstIds[run] + row - firstRows[run];
    const own = firstWhere(bands, (i) => starts[i + 1] > id);
    const lat = own === 0 ? 90 : own === bands - 1 ? -90 : (edges[own] + edges[own + 1]) / 2;
    return { name: id, lon: ((id - starts[own] + 0.5) * 360) / (starts[own + 1] - starts[own]), lat };
  }
  return { count: firstRows.at(-1), finder: () => rowAt, site };
}

// Squares round listed places, drawn large enough to be seen. The nearer centre wins.
function squaresOf({ sizeDeg, lon, lat, names }) {
  const centres = lon.map((east, row) => direction(east, lat[row]));
  let last = null;
  function finder(pixel) {
    const width = Math.max(sizeDeg * RADIANS, 2 ** Math.round(Math.log2(10 * pixel)));
    if (last?.width === width) return last.rowAt;
    const [half, boxes] = [Math.sin(width / 2), new Map()];
    const box = (value) => Math.floor(value / (1.5 * width));
    const keyOf = (x, y, z) => (Math.imul(x, 73856093) ^ Math.imul(y, 19349663) ^ Math.imul(z, 83492791)) >> 2;
    centres.forEach((centre, row) => {
      const [xs, ys, zs] = centre.map((value) => [box(value - 0.75 * width), box(value + 0.75 * width)]);
      for (const key of xs.flatMap((x) => ys.flatMap((y) => zs.map((z) => keyOf(x, y, z))))) {
        (boxes.get(key) ?? boxes.set(key, []).get(key)).push(row);
      }
    });
    function rowAt(east, north) {
      const point = direction(east, north);
      let [best, highest] = [-1, Math.cos(width)];
      for (const row of boxes.get(keyOf(box(point[0]), box(point[1]), box(point[2]))) ?? []) {
        const along = dot(point, centres[row]);
        if (along <= highest) continue;
        const axes = [direction(lon[row] + 90, 0), direction(lon[row], lat[row] + 90)];
        if (axes.every((axis) => Math.abs(dot(point, axis)) <= half)) [best, highest] = [row, along];
      }
      return best;
    }
    last = { width, rowAt };
    return rowAt;
  }
  return { count: lon.length, finder, site: (row) => ({ name: names[row], lon: lon[row], lat: lat[row] }) };
}

// A layer of the share of all sites that are less like one site than each is, in percent.
async function likenessLayer(about, sites, row) {
  const factors = await load("likeness");
  const [count, each] = [sites.count, factors.length / sites.count];
  const apart = new Float32Array(count);
  for (let i = 0; i < count; i++) {
    for (let f = 0; f < each; f++) apart[i] += (factors[i * each + f] - factors[row * each + f]) ** 2;
  }
  const ordered = apart.slice().sort();
  const values = apart.map((value) => 100 - (100 * firstWhere(count, (i) => ordered[i] >= value)) / count);
  const title = `Ground like ${about.site.toLowerCase()} ${sites.site(row).name}`;
  return { ...about.likeness, values, title, pins: matchPins(about, sites, row, apart, ordered) };
}

// The site, and those most like it. They are kept apart, or its neighbours would take every pin.
function matchPins(about, sites, row, apart, ordered) {
  const limit = ordered[Math.min(Math.max(Math.floor(MATCHED_SHARE * ordered.length), MOST_MATCHES), ordered.length - 1)];
  const best = [...apart.keys()].filter((i) => i !== row && apart[i] <= limit).sort((a, b) => apart[a] - apart[b]);
  const nearest = about.sites.starts ? Math.cos(Math.max(3 * about.sizeDeg * RADIANS, about.views[0].bounds[3] / 15)) : 1;
  const pins = [{ ...sites.site(row), text: "This", colour: SUBJECT, ink: INK, meaning: `The chosen ${about.site.toLowerCase()}` }];
  for (const match of best) {
    const site = sites.site(match);
    if (pins.some(({ lon, lat }) => dot(direction(lon, lat), direction(site.lon, site.lat)) > nearest)) continue;
    if (pins.push({ ...site, text: String(pins.length), colour: WHITE, ink: INK, meaning: "The best matches elsewhere, in order" }) > MOST_MATCHES) break;
  }
  return pins;
}
