// Zoom, layers, details and links for the report's maps. SITES comes from sites.js.
"use strict";

const RADIANS = Math.PI / 180;
const MOST_ZOOM = 32;
const DRAG_PIXELS = 4;

// Longitude and latitude of a point on a sphere of radius one, or null off the map.
function unproject(view, x, y) {
  if (view.kind === "eqearth") {
    const [a, b, c, d] = [1.340264, -0.081106, 0.000893, 0.003796];
    const slope = (t) => a + 3 * b * t ** 2 + 7 * c * t ** 6 + 9 * d * t ** 8;
    let t = y;
    for (let i = 0; i < 8; i++) t -= (a * t + b * t ** 3 + c * t ** 7 + d * t ** 9 - y) / slope(t);
    const lon = ((Math.sqrt(3) / 2) * x * slope(t)) / Math.cos(t) / RADIANS;
    const lat = Math.asin((2 * Math.sin(t)) / Math.sqrt(3)) / RADIANS;
    return Math.abs(lon) <= 180 && !Number.isNaN(lat) ? [(lon + 360) % 360, lat] : null;
  }
  const radius = Math.hypot(x, y) || 1e-15;
  if (radius > (view.name === "region" ? 2 : view.bounds[1])) return null;
  const arc = 2 * Math.asin(radius / 2);
  const [sine, cosine] = [Math.sin(view.lat * RADIANS), Math.cos(view.lat * RADIANS)];
  const lat = Math.asin(Math.cos(arc) * sine + (y * Math.sin(arc) * cosine) / radius);
  const east = Math.atan2(x * Math.sin(arc), radius * cosine * Math.cos(arc) - y * sine * Math.sin(arc));
  return [(view.lon + east / RADIANS + 720) % 360, lat / RADIANS];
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

function cellFinder({ grid: { starts, edges }, steps }) {
  let id = 0;
  const ids = Float64Array.from(steps, (step) => (id += step));
  const bands = starts.length - 1;
  return (lon, lat) => {
    const band = firstWhere(bands - 1, (i) => edges[i + 1] <= lat);
    const count = starts[band + 1] - starts[band];
    const place = Math.floor((lon / 360) * count) % count;
    const name = starts[band] + place;
    const row = firstWhere(ids.length, (i) => ids[i] >= name);
    if (ids[row] !== name) return null;
    const middle = band === 0 ? 90 : band === bands - 1 ? -90 : (edges[band] + edges[band + 1]) / 2;
    return { row, name, lon: ((place + 0.5) * 360) / count, lat: middle };
  };
}

function squareFinder(sites) {
  const half = Math.sin((sites.sizeDeg / 2) * RADIANS);
  return (lon, lat) => {
    const [sine, cosine] = [Math.sin(lat * RADIANS), Math.cos(lat * RADIANS)];
    let [best, highest] = [null, 0];
    sites.lat.forEach((centre, row) => {
      if (Math.abs(centre - lat) > sites.sizeDeg) return;
      const [turn, up] = [(lon - sites.lon[row]) * RADIANS, centre * RADIANS];
      const along = sine * Math.sin(up) + cosine * Math.cos(up) * Math.cos(turn);
      const north = sine * Math.cos(up) - cosine * Math.sin(up) * Math.cos(turn);
      const inside = Math.max(Math.abs(cosine * Math.sin(turn)), Math.abs(north)) <= half;
      if (inside && along > highest) {
        [best, highest] = [{ row, name: sites.names[row], lon: sites.lon[row], lat: centre }, along];
      }
    });
    return best;
  };
}

function detailsOf({ row, name, lon, lat }) {
  const { words, decimals } = SITES;
  const [cluster, unit] = [SITES.cluster[row], SITES.units[SITES.unit[row]]];
  const verdict = SITES.verdicts[cluster];
  const lines = [
    cluster ? `Cluster ${cluster}${verdict && `: ${verdict.toLowerCase()}`}` : "Unlike any cluster",
    `${words.Site} ${name}, ${Math.abs(lat).toFixed(decimals)}°${lat < 0 ? "S" : "N"} ${lon.toFixed(decimals)}°E`,
  ];
  if (unit) {
    const share = SITES.share.length ? ` (${SITES.share[row]}%)` : "";
    lines.push(`${words.Unit} ${unit[0]}${share}${unit[1] && `: ${unit[1]}`}`);
  } else if (SITES.units.length) lines.push(words["No unit"]);
  if (SITES.anomaly[row]) lines.push(`In anomaly ${SITES.anomaly[row]}`);
  for (const [title, units, values] of SITES.features) {
    if (values[row] !== null) lines.push(`${title} ${values[row].toLocaleString("en")}${units}`);
  }
  return lines;
}

// The page of a site's anomaly while those are shown, and else of its cluster. Null if it has none.
function pageOf(map, row) {
  const kind = map.dataset.shown === "anomalies" ? "anomaly" : "cluster";
  return SITES[kind][row] ? `${kind}-${SITES[kind][row]}.html` : null;
}

function showTip(map, lines, event) {
  const tip = map.querySelector(".tip");
  tip.hidden = !lines;
  if (!lines) return;
  tip.replaceChildren(...lines.map((line) => Object.assign(document.createElement("div"), { textContent: line })));
  const box = map.getBoundingClientRect();
  const fitsBelow = event.clientY + 16 + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(Math.min(event.clientX - box.left + 14, box.width - tip.offsetWidth), 0)}px`;
  tip.style.top = `${event.clientY - box.top + (fitsBelow ? 16 : -16 - tip.offsetHeight)}px`;
}

function drawScale(bar, widthKm) {
  const power = 10 ** Math.floor(Math.log10(widthKm / 5));
  const km = Number((power * [5, 2, 1].find((step) => step === 1 || step * power <= widthKm / 5)).toPrecision(1));
  bar.style.width = `${(100 * km) / widthKm}%`;
  bar.textContent = km >= 1 ? `${km} km` : `${1000 * km} m`;
}

function setUpFrame(map, frame, siteAt) {
  const view = JSON.parse(frame.dataset.view);
  const [left, right, bottom, top] = view.bounds;
  const [stage, bar] = [".stage", ".scale"].map((name) => frame.querySelector(name));
  // The stage is zoom frames wide, and its corner lies x and y frames from the frame's.
  let [zoom, x, y] = [1, 0, 0];
  let press = null;
  let tapped = null;

  function move(factor, about, dx = 0, dy = 0) {
    const next = Math.min(Math.max(zoom * factor, 1), MOST_ZOOM);
    const shifted = (corner, at) => Math.min(Math.max(at - ((at - corner) * next) / zoom, 1 - next), 0);
    [x, y] = [shifted(x + dx, about[0]), shifted(y + dy, about[1])];
    zoom = next;
    const size = `${100 * zoom}%`;
    Object.assign(stage.style, { left: `${100 * x}%`, top: `${100 * y}%`, width: size, height: size });
    frame.classList.toggle("zoomed", zoom > 1);
    if (bar) drawScale(bar, ((right - left) * SITES.radiusKm) / zoom);
    showTip(map, null);
  }
  function within(element, event) {
    const box = element.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  }
  function point(event) {
    const [across, down] = within(stage, event);
    const place = unproject(view, left + across * (right - left), top - down * (top - bottom));
    const site = place && !event.target.closest("button") ? siteAt(...place) : null;
    const linked = site && pageOf(map, site.row);
    const hint = linked && event.pointerType === "touch" ? ["Tap again to open its page."] : [];
    frame.classList.toggle("on-site", Boolean(linked));
    showTip(map, site && [...detailsOf(site), ...hint], event);
    return linked ? site : null;
  }

  frame.addEventListener("pointerdown", (event) => {
    if (event.button === 0 && !event.target.closest("button")) press = { start: event, last: event };
  });
  frame.addEventListener("pointermove", (event) => {
    if (!press) return point(event);
    const moved = Math.hypot(event.clientX - press.start.clientX, event.clientY - press.start.clientY);
    press.dragged ||= moved > DRAG_PIXELS;
    if (!press.dragged) return;
    frame.setPointerCapture(event.pointerId);
    const [from, to] = [within(frame, press.last), within(frame, event)];
    move(1, to, to[0] - from[0], to[1] - from[1]);
    press.last = event;
  });
  frame.addEventListener("pointerup", (event) => {
    const site = press && !press.dragged && point(event);
    press = null;
    if (!site) return;
    const page = pageOf(map, site.row);
    if (event.pointerType !== "touch" || tapped === page) location.href = page;
    tapped = page;
  });
  frame.addEventListener("pointercancel", () => (press = null));
  frame.addEventListener("pointerleave", (event) => {
    press = null;
    if (event.pointerType !== "touch") showTip(map, null);
  });
  // A plain wheel is left to scroll the page.
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    move(2 ** Math.max(Math.min(-event.deltaY / 100, 0.5), -0.5), within(frame, event));
  }, { passive: false });
  frame.addEventListener("keydown", (event) => {
    const step = {
      "+": [2, 0, 0], "=": [2, 0, 0], "-": [0.5, 0, 0],
      ArrowLeft: [1, 0.2, 0], ArrowRight: [1, -0.2, 0], ArrowUp: [1, 0, 0.2], ArrowDown: [1, 0, -0.2],
    }[event.key];
    if (!step || event.ctrlKey || event.metaKey || event.altKey || (zoom === 1 && step[0] === 1)) return;
    event.preventDefault();
    move(step[0], [0.5, 0.5], step[1], step[2]);
  });
  for (const button of frame.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => move(Number(button.dataset.zoom), [0.5, 0.5]));
  }
  move(1, [0, 0]);
}

function showLayer(map, layer) {
  map.dataset.shown = layer;
  for (const button of map.querySelectorAll("[data-layer]")) {
    button.setAttribute("aria-pressed", button.dataset.layer === layer);
  }
  for (const frame of map.querySelectorAll(".frame")) {
    const { name } = JSON.parse(frame.dataset.view);
    frame.querySelector(".colours").src = `${map.dataset.files}/${name}-${layer}.png`;
  }
  for (const key of map.querySelectorAll(".key")) key.hidden = key.dataset.for !== layer;
  for (const mark of map.querySelectorAll(".mark")) mark.hidden = !layer.startsWith("cluster");
  for (const flag of map.querySelectorAll(".on-anomaly")) flag.hidden = layer !== "anomalies";
}

for (const map of document.querySelectorAll(".map")) {
  const siteAt = SITES.grid ? cellFinder(SITES) : squareFinder(SITES);
  for (const frame of map.querySelectorAll(".frame")) setUpFrame(map, frame, siteAt);
  addEventListener("resize", () => showTip(map, null));
  for (const button of map.querySelectorAll("[data-layer]")) {
    button.addEventListener("click", () => showLayer(map, button.dataset.layer));
  }
}
