// @ts-check
// The key beside the map, which explains all that is in view: first what is drawn on top.

/**
 * @typedef {{value?: number, colour: string, label: string, symbol?: string, width?: number}} Entry
 * @typedef {{id: string, title: string, note?: string, key?: Entry[], ramp?: string[], stops: number[],
 *   units?: string, isClipped?: boolean, outline?: [string, number], outlined?: string}} Layer
 * @typedef {{layer: Layer, pick: number | null, outlines: Layer[], lines: Layer[],
 *   subject: [string, number] | null}} Shown
 * @typedef {{classes: Map<string, Set<number | undefined>>, outlines: Set<string>,
 *   pins: {colour: string, meaning?: string}[]}} Seen
 */

const BAR = { width: 230, height: 14 };

/** @returns {Seen} */
const nothingSeen = () => ({ classes: new Map(), outlines: new Set(), pins: [] });

/**
 * The classes of a layer that are in view. The picked one stays, so that it can be let go.
 * @param {Layer} layer
 * @param {Seen} seen
 * @param {number | null} pick
 */
const entriesSeen = (layer, seen, pick) => (layer.key ?? []).filter(({ value }) => value === pick || seen.classes.get(layer.id)?.has(value));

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
 * @param {Seen} seen
 * @returns {Entry[]}
 */
function overlayEntries({ outlines, subject }, seen) {
  const edges = outlines.filter(({ id }) => seen.outlines.has(id)).map(({ id, title, outline = ["", 1], outlined }) => subject?.[0] === id
    ? { colour: SUBJECT, width: 2, isCased: true, label: outlined ? `Outline of ${outlined} ${subject[1]}` : "Outline" }
    : { colour: outline[0], width: outline[1], label: `Outlines of ${title.toLowerCase()}` });
  const meanings = new Map(seen.pins.filter(({ meaning }) => meaning).map(({ colour, meaning = "" }) => [meaning, colour]));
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
 * @param {Seen} seen
 * @param {(change: object) => void} update
 */
function showKey(key, shown, seen, update) {
  const { layer, pick, lines } = shown;
  const entries = entriesSeen(layer, seen, pick);
  const own = layer.ramp ? colourBar(layer) : keyList(layer, entries, pick, (value) => update({ pick: value === pick ? "" : String(value) }));
  const others = lines.filter((each) => each !== layer && entriesSeen(each, seen, null).length).flatMap((each) => [
    element("strong", {}, each.title),
    keyList(each, entriesSeen(each, seen, null), null, (value) => update({ layer: each.id, pick: String(value) })),
  ]);
  const unseen = (layer.key?.length ?? 0) - entries.length;
  const notes = [layer.note, unseen && `${unseen} ${entries.length ? "more " : ""}${unseen > 1 ? "are" : "is"} not in view.`];
  const parts = [keyList(null, overlayEntries(shown, seen), null), ...others, element("strong", {}, layer.title), own, element("p", {}, notes.filter(Boolean).join(" "))];
  // The map is redrawn at every step of a pan, and a key that is replaced loses a click on it.
  if (key.innerHTML === parts.map((part) => part.outerHTML).join("")) return;
  const focused = key.querySelector(":focus")?.getAttribute("data-value");
  const scrolled = key.dataset.layer === layer.id ? key.scrollTop : 0;
  key.replaceChildren(...parts);
  key.classList.toggle("long", entries.length > 12);
  Object.assign(key, { scrollTop: scrolled }).dataset.layer = layer.id;
  const pressed = /** @type {HTMLElement | null} */ (key.querySelector("[aria-pressed=true]"));
  if (pressed && !scrolled && pressed.offsetTop > key.clientHeight - 40) key.scrollTop = pressed.offsetTop - 40;
  /** @type {HTMLElement | null} */ (key.querySelector(`[data-value="${focused}"]`))?.focus({ preventScroll: true });
}
