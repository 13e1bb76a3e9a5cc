// What is drawn over the painted map, as SVG: the graticule, lines, pins, names and the scale.
const INK = "#1b1f27";
const SANS = "Helvetica, Arial, 'Liberation Sans', sans-serif";
const SYMBOL_FONT = "'DejaVu Sans Mono', Menlo, Consolas, 'Liberation Mono', monospace";
const MOST_NAMES = 40;

function shape(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) {
    element.setAttribute(key, typeof value === "number" ? Math.round(100 * value) / 100 : value);
  }
  element.append(...children);
  return element;
}

function haloed(x, y, words, style = {}) {
  const halo = { stroke: "#fff", "stroke-width": 3, "stroke-linejoin": "round", "stroke-opacity": 0.85, "paint-order": "stroke" };
  return shape("text", { x, y, fill: INK, "font-size": 11, "text-anchor": "middle", ...halo, ...style }, words);
}

// Puts places on a frame, and keeps the labels that it is given apart.
function sheetOf({ view, left, top, pixel, width, height }) {
  const taken = [];
  const anywhere = (lon, lat) => {
    const point = project(view, lon, lat);
    return point && [(point[0] - left) / pixel, (top - point[1]) / pixel];
  };
  const isInside = (at) => at && at[0] >= 0 && at[1] >= 0 && at[0] <= width && at[1] <= height;
  return {
    anywhere,
    isInside,
    claim([x, y], wide, tall) {
      if (x < wide / 2 || y < tall / 2 || x > width - wide / 2 || y > height - tall / 2) return false;
      const isFree = taken.every(([a, b, w, t]) => 2 * Math.abs(x - a) > wide + w || 2 * Math.abs(y - b) > tall + t);
      return isFree && taken.push([x, y, wide, tall]);
    },
    // A line is lifted where it leaves the map or jumps across it.
    path(points) {
      const jump = (view.bounds[1] - view.bounds[0]) / pixel / 4;
      return points.map((at, i) => {
        const last = points[i - 1];
        return at ? `${last && Math.abs(at[0] - last[0]) < jump ? "L" : "M"}${at[0].toFixed(1)},${at[1].toFixed(1)}` : "";
      }).join("");
    },
  };
}

// West, east, south and north of what a frame shows.
function extentOf(frame, sheet) {
  const { view, left, top, pixel, width, height } = frame;
  const [x0, x1] = [Math.max(left, view.bounds[0]), Math.min(left + width * pixel, view.bounds[1])];
  const [y0, y1] = [Math.max(top - height * pixel, view.bounds[2]), Math.min(top, view.bounds[3])];
  const steps = Array.from({ length: 21 }, (_, i) => 0.0001 + 0.04999 * i);
  const places = steps.flatMap((u) => steps.map((v) => unproject(view, x0 + u * (x1 - x0), y0 + v * (y1 - y0)))).filter(Boolean);
  if (!places.length) return null;
  const middle = view.kind === "eqearth" ? view.lon : places[places.length >> 1][0];
  const [lons, lats] = [places.map(([lon]) => middle + signed(lon - middle)), places.map(([, lat]) => lat)];
  const [hasSouth, hasNorth] = [-90, 90].map((lat) => sheet.isInside(sheet.anywhere(middle, lat)));
  const [west, east] = [Math.min(...lons), Math.max(...lons)];
  const isRound = (view.kind === "laea" && (hasSouth || hasNorth)) || east - west > 330;
  const centre = view.kind === "eqearth" ? view.lon : 0;
  return [isRound ? centre - 180 : west, isRound ? centre + 180 : east, hasSouth ? -90 : Math.min(...lats), hasNorth ? 90 : Math.max(...lats)];
}

function graticule(frame, sheet) {
  const extent = extentOf(frame, sheet);
  if (!extent) return [];
  const [west, east, south, north] = extent;
  const angles = (low, high) => {
    const step = high - low > 200 ? 60 : high - low > 100 ? 30 : roundBelow((high - low) / 2.5);
    const first = Math.ceil(low / step);
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(10)));
  };
  const along = (low, high) => Array.from({ length: 121 }, (_, i) => low + ((high - low) * (i + 1e-6)) / 120.000002);
  const lines = [
    ...angles(south, north).filter((lat) => Math.abs(lat) < 90).map((lat) => ({
      points: along(west, east).map((lon) => sheet.anywhere(lon, lat)),
      words: `${Math.abs(lat)}°${lat < 0 ? "S" : lat > 0 ? "N" : ""}`,
    })),
    ...angles(west, east).filter((lon) => lon - west < 360).map((lon) => ({
      points: along(...(frame.view.lat === -90 ? [north, south] : [south, north])).map((lat) => sheet.anywhere(lon, lat)),
      words: `${Number(((lon + 360) % 360).toPrecision(10))}°E`,
    })),
  ];
  const d = lines.map(({ points }) => sheet.path(points)).join("");
  const labels = lines.flatMap(({ points, words }) => {
    const at = points.filter(sheet.isInside).slice(0, 25).find((point) => sheet.claim(point, 6.5 * words.length + 8, 16));
    return at ? [haloed(at[0], at[1] + 4, words, { "font-size": 10, class: "angle" })] : [];
  });
  return [shape("path", { d, fill: "none", stroke: INK, "stroke-width": 0.6, opacity: 0.35 }), ...labels];
}

async function linesOf(layer, pick, subject, sheet, seen) {
  const [points, { starts, values, owners }] = await Promise.all([load(`${layer.lines}-points`), load(layer.lines)]);
  const paths = layer.key.map(() => "");
  let picked = "";
  values.forEach((value, line) => {
    const places = [];
    for (let i = starts[line]; i < starts[line + 1]; i++) places.push(sheet.anywhere(points[2 * i], points[2 * i + 1]));
    if (!places.some(sheet.isInside)) return;
    paths[value] += sheet.path(places);
    if (subject?.[0] === layer.id && owners[line] === subject[1]) picked += sheet.path(places);
  });
  seen.classes.set(layer.id, new Set(layer.key.map(({ value }) => value).filter((value) => paths[value])));
  const drawn = layer.key.filter(({ value }) => pick === null || pick === value).reverse();
  const glow = picked ? [[CASING, 11], [SUBJECT, 9]].map(([colour, width]) => shape("path", { class: "subject", d: picked, ...strokeOf({ colour, width }) })) : [];
  return [...glow, ...drawn.map((entry) => shape("path", { d: paths[entry.value], ...strokeOf(entry) }))];
}

function strokeOf({ colour, width, dashed }) {
  return { fill: "none", stroke: colour, "stroke-width": width, "stroke-linejoin": "round", "stroke-linecap": dashed ? "butt" : "round", "stroke-dasharray": dashed ? "3 3" : "none" };
}

// A page, a link and a layer may each pin one thing, as "Part A" and as "A". The first is kept.
function eachOnce(pins) {
  const kept = new Map();
  return pins.filter(({ lon, lat, text }) => {
    const key = direction(lon, lat).map((value) => Math.round(value * 1e6)).join();
    const there = kept.get(key) ?? kept.set(key, []).get(key);
    return !there.some((other) => other.endsWith(text) || other.startsWith(text)) && there.push(text);
  });
}

function pinsOf(pins, sheet) {
  return pins.flatMap(({ lon, lat, text, colour, ink, page }) => {
    const [at, wide] = [sheet.anywhere(lon, lat), 12 + 7 * text.length];
    const spot = [[0, -15], [wide / 2 + 8, 0], [0, 15], [-wide / 2 - 8, 0], [0, -34], [0, 34]].map(([x, y]) => [at[0] + x, at[1] + y]).find((each) => sheet.claim(each, wide, 18));
    const point = shape("circle", { cx: at[0], cy: at[1], r: 2.5, fill: INK, stroke: "#fff" });
    if (!spot) return [point];
    return [shape("path", { d: `M${at}L${spot}`, stroke: INK }), point, shape(page ? "a" : "g", { class: "pin", ...(page && { href: page, tabindex: -1 }) },
      shape("rect", { x: spot[0] - wide / 2, y: spot[1] - 9, width: wide, height: 18, rx: 9, fill: colour, stroke: INK }),
      shape("text", { x: spot[0], y: spot[1] + 4, fill: ink, "font-size": 11, "font-weight": "bold", "text-anchor": "middle" }, text))];
  });
}

// Each patch's symbol, where the patch has room for it.
function symbolsOf(layer, pick, frame, sheet) {
  const entries = new Map((layer.key ?? []).map((entry) => [entry.value, entry]));
  return (layer.patches?.[sourceOf(frame.view)] ?? []).flatMap(([own, y, radius, value]) => {
    const x = frame.view.source ? own - Math.sign(own) * edgeAt(y) : own;
    const [at, { symbol }] = [[(x - frame.left) / frame.pixel, (frame.top - y) / frame.pixel], entries.get(value)];
    const fits = (pick === value || (pick === null && radius / frame.pixel > 6)) && sheet.claim(at, 7 * symbol.length + 8, 16);
    return fits ? [haloed(at[0], at[1] + 4, symbol, { "font-family": SYMBOL_FONT, class: "symbol" })] : [];
  });
}

// The most prominent named features that are neither specks nor far wider than the frame.
function namesOf(names, radiusKm, frame, sheet) {
  const [found, kmPerPixel] = [[], frame.pixel * radiusKm];
  for (const [name, lon, lat, km] of names) {
    if (found.length >= MOST_NAMES * Math.min(frame.width / 800, 1)) break;
    if (km / kmPerPixel > 3 * frame.width || (km > 0 && km / kmPerPixel < 16)) continue;
    const at = sheet.anywhere(lon, lat);
    if (sheet.isInside(at) && sheet.claim(at, 6 * name.length + 24, 30)) {
      found.push(haloed(at[0], at[1] + 4, name, { "font-style": "italic", class: "name" }));
    }
  }
  return found;
}

// True from east to west at the centre. An equal-area map stretches one way as it shrinks the other.
function scaleBar({ view, left, top, pixel, width, height }, radiusKm, sheet) {
  const ends = [-0.5, 0.5].map((step) => unproject(view, left + (width / 2 + step) * pixel, top - (height / 2) * pixel));
  if (!radiusKm || !ends.every(Boolean)) return [];
  const [from, to] = ends.map((place) => direction(...place));
  const kmPerPixel = radiusKm * Math.hypot(...from.map((value, i) => value - to[i]));
  const km = roundBelow(kmPerPixel * Math.min(width / 4, 150));
  const words = `${km >= 1 ? `${km.toLocaleString("en")} km` : `${1000 * km} m`}${view.kind === "eqearth" ? " east–west, at the centre" : ""}`;
  const wide = Math.min(Math.max(7 * words.length, km / kmPerPixel), width - 12);
  sheet.claim([10 + wide / 2, height - 18], wide, 30);
  return [shape("g", { class: "scale" },
    shape("rect", { x: 10, y: height - 12, width: km / kmPerPixel, height: 4, fill: INK, stroke: "#fff" }),
    haloed(10, height - 17, words, { "text-anchor": "start" }))];
}

async function marksOf(frame, about, shown, seen) {
  const { layer, pick, outlines, lines, place } = shown;
  const sheet = sheetOf(frame);
  const scale = scaleBar(frame, about.radiusKm, sheet);
  const subject = ({ value }) => !shown.marks.length && (!shown.subject || value === shown.subject[1]);
  seen.pins = eachOnce([
    ...shown.marks,
    ...shown.pins,
    ...(shown.pins.length && (pick !== null || shown.pins.some(({ meaning }) => !meaning)) ? [] : (layer.pins ?? []).filter(({ value }) => pick === null || pick === value)),
    ...outlines.filter((each) => each !== layer && each.pinsOnOutline).flatMap((each) => each.pins.filter(subject)),
  ]).filter(({ lon, lat }) => sheet.isInside(sheet.anywhere(lon, lat)));
  const pins = pinsOf(seen.pins, sheet);
  const drawn = await Promise.all(lines.map((each) => linesOf(each, each === layer ? pick : null, shown.subject, sheet, seen)));
  const angles = graticule(frame, sheet);
  const symbols = [...new Set([layer, ...outlines])].flatMap((each) => symbolsOf(each, each === layer ? pick : null, frame, sheet));
  const unpinned = ([name]) => !shown.marks.some(({ text }) => text === name);
  const names = shown.hasNames ? namesOf((await load("names")).filter(unpinned), about.radiusKm, frame, sheet) : [];
  const at = place && sheet.anywhere(...place);
  const ring = at ? [["#fff", 5], [INK, 2]].map(([stroke, wide]) => shape("circle", { class: "chosen", cx: at[0], cy: at[1], r: 9, fill: "none", stroke, "stroke-width": wide })) : [];
  return shape("g", { "font-family": SANS }, ...drawn.flat(), ...angles, ...names, ...symbols, ...pins, ...ring, ...scale);
}
