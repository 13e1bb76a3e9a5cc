// Polygons, as the lines between them. Crossing a line from its right to its left adds its step to the class.
// Points are in 65,535ths of the view, across and down.
const FULL_SIDE = 65535;

async function decodeLines({ starts, steps, points }) {
  const places = await decode(points);
  // Each is stored as the step from the one before.
  for (let i = 2; i < places.length; i++) places[i] += places[i - 2];
  return { starts: await decode(starts), steps: await decode(steps), points: places };
}

// The class under each pixel of a frame, or -1.
function shapesIn({ view, left, top, pixel, width, height }, { starts, steps, points }) {
  const [west, east, south, north] = view.bounds;
  const xOf = (i) => (west + (points[2 * i] / FULL_SIDE) * (east - west) - left) / pixel - 0.5;
  const yOf = (i) => (top - north + (points[2 * i + 1] / FULL_SIDE) * (north - south)) / pixel - 0.5;
  const found = new Float32Array(width * height);
  steps.forEach((step, line) => {
    for (let i = starts[line] + 1; i < starts[line + 1]; i++) {
      const [x0, y0, x1, y1] = [xOf(i - 1), yOf(i - 1), xOf(i), yOf(i)];
      for (let j = Math.max(Math.ceil(Math.min(y0, y1)), 0); j < Math.min(Math.max(y0, y1), height); j++) {
        const column = Math.max(Math.ceil(x0 + ((x1 - x0) * (j - y0)) / (y1 - y0)), 0);
        if (column < width) found[j * width + column] += y1 > y0 ? step : -step;
      }
    }
  });
  for (let at = 0; at < found.length; at++) found[at] += at % width ? found[at - 1] : -1;
  return found;
}
