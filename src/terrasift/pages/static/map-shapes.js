// Polygons, as the lines between them. Crossing a line from its right to its left adds its step to the class.
// Points are in 65,535ths of the view, across and down.
const FULL_SIDE = 65535;
// Rounding leaves a point on the map's edge this near to it, in radii.
const JOINED_WITHIN = 4e-4;

async function decodeLines({ starts, steps, points }) {
  const places = await decode(points);
  // Each is stored as the step from the one before.
  for (let i = 2; i < places.length; i++) places[i] += places[i - 2];
  return { starts: await decode(starts), steps: await decode(steps), points: places };
}

// The class under each pixel of a frame, or -1.
function shapesIn({ view, left, top, pixel, width, height }, { starts, steps, points }) {
  const [west, east, south, north] = view.bounds;
  const found = new Float32Array(width * height);
  const yOf = (i) => north - (points[2 * i + 1] / FULL_SIDE) * (north - south);
  const rowOf = (i) => (top - yOf(i)) / pixel - 0.5;
  // Centred on 180°, the map is two copies that meet edge to edge.
  for (const side of view.source ? [-1, 1] : [0]) {
    const columnOf = (i) => {
      const x = west + (points[2 * i] / FULL_SIDE) * (east - west) + (side && side * edgeAt(yOf(i)));
      return ((side && Math.abs(x) < JOINED_WITHIN ? 0 : x) - left) / pixel - 0.5;
    };
    steps.forEach((step, line) => {
      for (let i = starts[line] + 1; i < starts[line + 1]; i++) {
        const [y0, y1] = [rowOf(i - 1), rowOf(i)];
        const [first, stop] = [Math.max(Math.ceil(Math.min(y0, y1)), 0), Math.min(Math.max(y0, y1), height)];
        if (first >= stop) continue;
        const [x0, x1] = [columnOf(i - 1), columnOf(i)];
        for (let j = first; j < stop; j++) {
          const column = Math.max(Math.ceil(x0 + ((x1 - x0) * (j - y0)) / (y1 - y0)), 0);
          if (column < width) found[j * width + column] += y1 > y0 ? step : -step;
        }
      }
    });
  }
  for (let at = 0; at < found.length; at++) found[at] += at % width ? found[at - 1] : -1;
  return found;
}
