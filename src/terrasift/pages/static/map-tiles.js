// The shaded relief or an image under a frame, from its tiles.
// Each of `levels` has its width, its height and the side of a tile, and may list the tiles that it has.
const BAND_ROWS = 48;

async function tilesIn({ view, left, top, pixel, width, height }, name, levels) {
  const [west, east, south, north] = view.bounds;
  const fine = levels.findIndex((level) => 1.2 * level.width * pixel >= east - west);
  const place = fine < 0 ? levels.length - 1 : fine;
  const level = levels[place];
  const [across, down] = [(east - west) / level.width / pixel, (north - south) / level.height / pixel];
  const reached = (corner, scale, shown, whole) => {
    const first = Math.max(Math.floor(-corner / scale / level.tile), 0);
    const stop = Math.ceil(Math.min((shown - corner) / scale, whole) / level.tile);
    return Array.from({ length: Math.max(stop - first, 0) }, (_, i) => [first + i, corner + (first + i) * level.tile * scale]);
  };
  const pending = [];
  for (const [row, y] of reached((top - north) / pixel, down, height, level.height)) {
    for (const [column, x] of reached((west - left) / pixel, across, width, level.width)) {
      if (level.held && !level.held.some((at) => at[0] === row && at[1] === column)) continue;
      pending.push(load(`${sourceOf(view)}-${name}-${place}-${row}-${column}`).then((tile) => [tile, x, y]));
    }
  }
  const pen = newCanvas(width, height).getContext("2d");
  pen.imageSmoothingQuality = "high";
  for (const [tile, x, y] of await Promise.all(pending)) {
    const [x0, y0] = [Math.round(x), Math.round(y)];
    pen.drawImage(tile, x0, y0, Math.round(x + tile.width * across) - x0, Math.round(y + tile.height * down) - y0);
  }
  return pen.canvas;
}

// Parallels are straight and evenly divided, so centring the global map on 180° swaps the halves of each row.
async function pictureIn(frame, name, levels) {
  const { view, left, top, pixel, width, height } = frame;
  if (!view.source) return tilesIn(frame, name, levels);
  const pen = newCanvas(width, height).getContext("2d");
  const middle = Math.max(Math.min(Math.round(-left / pixel), width), 0);
  for (let first = 0; first < height; first += BAND_ROWS) {
    for (const [from, to, side] of [[0, middle, 1], [middle, width, -1]].filter(([from, to]) => to > from)) {
      const shifts = Array.from({ length: BAND_ROWS }, (_, j) => (side * edgeAt(top - (first + j + 0.5) * pixel)) / pixel);
      const least = Math.floor(Math.min(...shifts));
      const wide = to - from + Math.ceil(Math.max(...shifts)) - least;
      const part = { ...frame, left: left + (from + least) * pixel, top: top - first * pixel, width: wide, height: BAND_ROWS };
      const band = await tilesIn(part, name, levels);
      shifts.forEach((shift, j) => pen.drawImage(band, shift - least, j, to - from, 1, from, first + j, to - from, 1));
    }
  }
  return pen.canvas;
}
