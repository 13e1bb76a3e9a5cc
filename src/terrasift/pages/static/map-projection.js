// A view's equal-area projection, on a sphere of radius one. Angles are in degrees.
const RADIANS = Math.PI / 180;
const [A1, A2, A3, A4] = [1.340264, -0.081106, 0.000893, 0.003796];
const HALF_ROOT_3 = Math.sqrt(3) / 2;

const earthHeight = (t) => A1 * t + A2 * t ** 3 + A3 * t ** 7 + A4 * t ** 9;
const earthSlope = (t) => A1 + 3 * A2 * t ** 2 + 7 * A3 * t ** 6 + 9 * A4 * t ** 8;
const signed = (lon) => (((lon % 360) + 540) % 360) - 180;

function direction(lon, lat) {
  const across = Math.cos(lat * RADIANS);
  return [across * Math.cos(lon * RADIANS), across * Math.sin(lon * RADIANS), Math.sin(lat * RADIANS)];
}

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const reachOf = (view) => (view.name === "region" ? 1.99 : view.bounds[1]);

// The global map may be centred on 180°. It is then drawn from the data of the `source` view.
const sourceOf = (view) => view.source ?? view.name;

function earthAngle(y) {
  let t = y;
  for (let i = 0; i < 8; i++) t -= (earthHeight(t) - y) / earthSlope(t);
  return t;
}

// The x of the global map's right edge.
function edgeAt(y) {
  const t = earthAngle(Math.max(Math.min(y, 1.3174), -1.3174));
  return (Math.PI * Math.cos(t)) / HALF_ROOT_3 / earthSlope(t);
}

// x and y, or null off the map.
function project(view, lon, lat) {
  if (view.kind === "eqearth") {
    const t = Math.asin(HALF_ROOT_3 * Math.sin(lat * RADIANS));
    return [(signed(lon - view.lon) * RADIANS * Math.cos(t)) / HALF_ROOT_3 / earthSlope(t), earthHeight(t)];
  }
  const point = direction(lon - view.lon, lat);
  const stretch = Math.sqrt(2 / (1 + dot(point, direction(0, view.lat))));
  const [x, y] = [stretch * point[1], stretch * dot(point, direction(0, view.lat + 90))];
  const [left, right, bottom, top] = view.bounds;
  return Math.hypot(x, y) <= reachOf(view) && x >= left && x <= right && y >= bottom && y <= top ? [x, y] : null;
}

// For one line of the map: what fills `place` with the longitude and latitude at x, or is false.
function alongLine(view, y) {
  const [left, right, bottom, top] = view.bounds;
  if (y < bottom || y > top) return () => false;
  if (view.kind === "eqearth") {
    const t = earthAngle(y);
    const degrees = (HALF_ROOT_3 * earthSlope(t)) / Math.cos(t) / RADIANS;
    const lat = Math.asin(Math.max(Math.min(Math.sin(t) / HALF_ROOT_3, 1), -1)) / RADIANS;
    return (x, place) => {
      place[0] = (view.lon + x * degrees + 360) % 360;
      place[1] = lat;
      return Math.abs(x * degrees) <= 180;
    };
  }
  const [sine, cosine] = [Math.sin(view.lat * RADIANS), Math.cos(view.lat * RADIANS)];
  const farthest = reachOf(view) ** 2;
  return (x, place) => {
    const squared = x * x + y * y;
    if (squared > farthest || x < left || x > right) return false;
    const up = 1 - squared / 2;
    const out = Math.sqrt(1 - squared / 4);
    place[0] = (view.lon + Math.atan2(x * out, cosine * up - y * out * sine) / RADIANS + 720) % 360;
    place[1] = Math.asin(Math.max(Math.min(up * sine + y * out * cosine, 1), -1)) / RADIANS;
    return true;
  };
}

function unproject(view, x, y) {
  const place = [0, 0];
  return alongLine(view, y)(x, place) ? place : null;
}

function positionOf(lon, lat, decimals) {
  return `${Math.abs(lat).toFixed(decimals)}°${Number(lat.toFixed(decimals)) < 0 ? "S" : "N"} ${((lon + 360) % 360).toFixed(decimals)}°E`;
}

function roundBelow(limit) {
  const power = 10 ** Math.floor(Math.log10(limit));
  return Number((power * [5, 2, 1].find((step) => step === 1 || step * power <= limit)).toPrecision(1));
}
