// The parts of a key, and the map as a figure to save.
const FIGURE_WIDTH = 850;
const FIGURE_MM = 170;

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

function quantity(value, units = "") {
  return `${Number(value.toPrecision(3)).toLocaleString("en", { maximumSignificantDigits: 3 }).replace("-", "−")}${units}`;
}

function swatchOf(entry, x = 0, y = 0) {
  if (entry.isPin) return shape("rect", { x: x + 1, y: y + 1, width: 20, height: 12, rx: 6, fill: entry.colour, stroke: INK });
  if (entry.isCased) return shape("rect", { x, y: y + 5, width: 22, height: 4, fill: entry.colour, stroke: INK, "stroke-width": 1.5 });
  if (entry.width) return shape("path", { d: entry.dot ? `M${x + 11},${y + 7}h0` : `M${x},${y + 7}h22`, ...strokeOf(entry) });
  return shape("rect", { x: x + 0.5, y: y + 0.5, width: 21, height: 13, fill: entry.colour, stroke: "#565d6b" });
}

// A ramp is keyed by its stops, from the highest.
function rampEntries(layer) {
  const ends = { 0: " or less", [layer.stops.length - 1]: layer.isClipped ? " or more" : "" };
  return layer.stops.map((stop, i) => ({ colour: layer.ramp[i], label: quantity(stop, layer.units) + (ends[i] ?? "") })).reverse();
}

const symbolOf = (layer, { symbol }) => symbol && element("b", { className: layer.hasSymbols ? "symbol" : "" }, symbol, " ");

// The frame as a whole figure: its title, the map, and the key of all that is drawn.
async function figureOf(screen, about, sites, shown) {
  const shrink = screen.width / FIGURE_WIDTH;
  const frame = { ...screen, pixel: screen.pixel * shrink, width: FIGURE_WIDTH, height: Math.round(screen.height / shrink) };
  const fine = (FIGURE_MM / 25.4) * (DOTS_PER_INCH / FIGURE_WIDTH);
  const [width, height] = [frame.width, frame.height].map((side) => Math.ceil(side * fine));
  const seen = nothingSeen();
  const marks = await marksOf(frame, about, shown, seen);
  const picture = await paint({ ...frame, pixel: frame.pixel / fine, screenPixel: frame.pixel, width, height }, sites, shown, seen);
  const { layer, pick } = shown;
  const own = layer.ramp ? rampEntries(layer) : entriesSeen(layer, seen, pick);
  const entries = [
    ...overlayEntries(shown, seen),
    ...shown.lines.filter((each) => each !== layer).flatMap((each) => entriesSeen(each, seen, null)),
    ...own.filter(({ value }) => pick === null || pick === value).map((entry) => ({ ...entry, isSymbol: layer.hasSymbols })),
  ];
  const column = 40 + Math.max(0, ...entries.map(({ symbol, label }) => 7.5 * (symbol ?? "").length + 6.2 * label.length));
  const across = Math.max(Math.floor(FIGURE_WIDTH / column), 1);
  const down = Math.ceil(entries.length / across);
  const key = entries.flatMap((entry, i) => {
    const [x, y] = [6 + Math.floor(i / down) * column, frame.height + 38 + (i % down) * 18];
    const symbol = shape("tspan", { "font-weight": "bold", "font-family": entry.isSymbol ? SYMBOL_FONT : SANS }, entry.symbol ? `${entry.symbol} ` : "");
    return [swatchOf(entry, x, y), shape("text", { x: x + 28, y: y + 11 }, symbol, entry.label)];
  });
  const notes = [...`${layer.note ?? ""} ${frame.view.caption}`.trim().match(/\S.{0,140}(?=\s|$)/g), about.stamp].filter(Boolean);
  const [wide, below] = [Math.max(FIGURE_WIDTH, column), frame.height + 44 + down * 18];
  const tall = below + 16 * notes.length + 6;
  const image = shape("image", { width: frame.width, height: frame.height, preserveAspectRatio: "none" });
  image.setAttributeNS(XLINK, "xlink:href", picture.toDataURL("image/jpeg", 0.93));
  const millimetres = (side) => `${((side * FIGURE_MM) / FIGURE_WIDTH).toFixed(1)}mm`;
  return shape("svg", { viewBox: `0 0 ${wide} ${tall}`, width: millimetres(wide), height: millimetres(tall), "font-family": SANS, "font-size": 12, fill: INK },
    shape("rect", { width: wide, height: tall, fill: "#fff" }),
    shape("text", { x: 6, y: 18, "font-size": 14, "font-weight": "bold", "font-family": "Georgia, 'Liberation Serif', serif" }, `${about.title}: ${layer.title}`),
    shape("svg", { y: 28, width: frame.width, height: frame.height }, image, marks),
    ...key,
    ...notes.map((line, i) => shape("text", { x: 6, y: below + 12 + 16 * i, "font-size": 11 }, line)));
}
