// @ts-check
// The key beside the map, which explains everything that is drawn.

/**
 * @typedef {{value?: number, colour: string, label: string, symbol?: string, width?: number}} Entry
 * @typedef {{id: string, title: string, note?: string, key?: Entry[], ramp?: string[], stops: number[],
 *   units?: string, isClipped?: boolean, outline?: [string, number], outlined?: string}} Layer
 * @typedef {{layer: Layer, pick: number | null, outlines: Layer[], lines: Layer[],
 *   subject: [string, number] | null, pins: {colour: string, meaning: string}[]}} Shown
 */

const BAR = { width: 230, height: 14 };

/**
 * A continuous layer's colours, with its stops evenly spaced.
 * @param {Layer} layer
 */
function colourBar({ id, ramp = [], stops, units, isClipped }) {
  const last = stops.length - 1;
  const shades = ramp.map((colour, i) => shape("stop", { offset: i / last, "stop-color": colour }));
  const labels = stops.map((stop, i) => {
    const sign = isClipped && i === 0 ? "≤" : isClipped && i === last ? "≥" : "";
    const anchor = i === 0 ? "start" : i === last ? "end" : "middle";
    return shape("text", { x: (BAR.width * i) / last, y: BAR.height + (i % 2 ? 24 : 12), "font-size": 11, "text-anchor": anchor }, sign + quantity(stop, units));
  });
  const described = `From ${quantity(stops[0], units)} to ${quantity(stops[last], units)}`;
  return shape("svg", { class: "bar", viewBox: `0 0 ${BAR.width} ${BAR.height + 28}`, role: "img", "aria-label": described },
    shape("linearGradient", { id: `bar-${id}` }, ...shades),
    shape("rect", { ...BAR, fill: `url(#bar-${id})`, stroke: "#565d6b" }),
    ...labels);
}

/**
 * What is drawn over the layer: outlines, and pins that it does not number itself.
 * @param {Shown} shown
 * @returns {Entry[]}
 */
function overlayEntries({ outlines, subject, pins }) {
  const edges = outlines.map(({ id, title, outline = ["", 1], outlined }) => subject?.[0] === id
    ? { colour: SUBJECT, width: 2, isCased: true, label: outlined ? `Outline of ${outlined} ${subject[1]}` : "Outline" }
    : { colour: outline[0], width: outline[1], label: `Outlines of ${title.toLowerCase()}` });
  const meanings = new Map(pins.filter(({ meaning }) => meaning).map(({ colour, meaning }) => [meaning, colour]));
  return [...edges, ...[...meanings].map(([label, colour]) => ({ colour, label, isPin: true }))];
}

/**
 * @param {Layer | null} layer
 * @param {Entry[]} entries
 * @param {number | null} pick
 * @param {(value?: number) => void} [onPick]
 */
function keyList(layer, entries, pick, onPick) {
  return element("ul", {}, ...entries.map((entry) => {
    const swatch = shape("svg", { viewBox: "0 0 22 14", "aria-hidden": "true" }, swatchOf(entry));
    const parts = [swatch, element("span", {}, layer && symbolOf(layer, { symbol: entry.symbol }), entry.label)];
    if (!onPick) return element("li", {}, element("div", {}, ...parts));
    const button = element("button", { type: "button", onclick: () => onPick(entry.value) }, ...parts);
    button.setAttribute("aria-pressed", pick === entry.value);
    button.dataset.value = entry.value;
    return element("li", {}, button);
  }));
}

/**
 * Fill the key. A click on a class picks it out, by `update`.
 * @param {HTMLElement} key
 * @param {Shown} shown
 * @param {(change: object) => void} update
 */
function showKey(key, shown, update) {
  const { layer, pick, lines } = shown;
  const focused = key.querySelector(":focus")?.getAttribute("data-value");
  const scrolled = key.dataset.layer === layer.id ? key.scrollTop : 0;
  const own = layer.ramp ? colourBar(layer) : keyList(layer, layer.key ?? [], pick, (value) => update({ pick: value === pick ? "" : String(value) }));
  const others = lines.filter((each) => each !== layer).flatMap((each) => [
    element("strong", {}, each.title),
    keyList(each, each.key ?? [], null, (value) => update({ layer: each.id, pick: String(value) })),
  ]);
  const [overlays, isLong] = [keyList(null, overlayEntries(shown), null), (layer.key?.length ?? 0) > 12];
  // Under a long list, the overlays would be out of sight.
  const parts = [element("strong", {}, layer.title), own, ...others];
  key.replaceChildren(...(isLong ? [overlays, ...parts] : [...parts, overlays]), element("p", {}, layer.note));
  key.classList.toggle("long", isLong);
  Object.assign(key, { scrollTop: scrolled }).dataset.layer = layer.id;
  const pressed = /** @type {HTMLElement | null} */ (key.querySelector("[aria-pressed=true]"));
  if (pressed && !scrolled && pressed.offsetTop > key.clientHeight - 40) key.scrollTop = pressed.offsetTop - 40;
  /** @type {HTMLElement | null} */ (key.querySelector(`[data-value="${focused}"]`))?.focus({ preventScroll: true });
}
