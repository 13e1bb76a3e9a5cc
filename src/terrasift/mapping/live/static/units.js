// @ts-check
// The list of units, which one is chosen, and the form that edits one.
import { act, onState, state } from "./link.js";
import { button, channels, dialog, make, part } from "./page.js";

/** @typedef {import("./link.js").Unit} Unit */

export const UNIT_KEYS = "1234567890";
export let chosen = "";
/** Told of each choice, and whether the mapper made it. @type {((isPicked: boolean) => void)[]} */
export const onChosen = [];
let listed = "";

/** @param {string} symbol @param {boolean} [isPicked] */
export function choose(symbol, isPicked = true) {
  chosen = symbol;
  showUnits();
  part("units").querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
  for (const listener of onChosen) listener(isPicked);
}

/** @param {number} step */
export function chooseNeighbour(step) {
  const place = state.units.findIndex((unit) => unit.symbol === chosen) + step;
  const next = state.units.at(place % state.units.length);
  if (next) choose(next.symbol, false);
}

/** @param {Unit} unit @param {number} place */
function entryOf(unit, place) {
  const [red, green, blue] = channels(unit.colour);
  const swatch = make("span", { className: "swatch" }, UNIT_KEYS[place] ?? "");
  Object.assign(swatch.style, { background: unit.colour, color: 0.3 * red + 0.59 * green + 0.11 * blue > 120 ? "#000" : "#fff" });
  const words = make("span", { className: "words" }, make("b", {}, unit.symbol), " ", unit.name);
  const choice = button("", () => choose(unit.symbol), { className: "unit", title: `${unit.symbol} ${unit.name}` });
  choice.append(swatch, words, make("span", { className: "share", title: "Its share of the map" }));
  const editor = button("Edit", () => edit(unit, place), { className: "edit" });
  editor.setAttribute("aria-label", `Edit ${unit.symbol}`);
  return make("li", {}, choice, editor);
}

function showUnits() {
  // Buttons that were made again under a click would lose it.
  if (listed !== JSON.stringify(state.units)) part("units").replaceChildren(...state.units.map(entryOf));
  listed = JSON.stringify(state.units);
  const shares = new Map(Object.entries(state.draft?.shares ?? {}));
  part("units").querySelectorAll(".unit").forEach((choice, place) => {
    const { symbol } = state.units[place];
    const share = 100 * (shares.get(symbol) ?? 0);
    choice.setAttribute("aria-pressed", String(symbol === chosen));
    /** @type {Element} */ (choice.lastChild).textContent = share ? `${share < 1 ? "<1" : Math.round(share)}%` : "";
  });
}

/** @param {Unit} unit @param {number} place */
function edit(unit, place) {
  const editor = dialog("unit-editor");
  const form = /** @type {HTMLFormElement} */ (editor.firstElementChild);
  const field = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
  const others = state.units.filter((other) => other.symbol !== unit.symbol).map((other) => other.symbol);
  field("place").replaceChildren(new Option("First", "0"), ...others.map((symbol, before) => new Option(`After ${symbol}`, String(before + 1))));
  field("into").replaceChildren(new Option("No other unit", ""), ...others.map((symbol) => new Option(symbol, symbol)));
  field("place").value = String(place);
  for (const [name, value] of Object.entries(unit)) field(name).value = value;
  // A field may tidy its value, and only what the mapper changes is sent.
  const before = new Map(Object.keys(unit).map((name) => [name, field(name).value]));
  field("delete").onclick = () => {
    editor.close();
    act("delete-unit", { unit: unit.symbol });
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    editor.close();
    const [into, newPlace] = [field("into").value, Number(field("place").value)];
    const changes = Object.fromEntries([...before].filter(([name, value]) => field(name).value !== value).map(([name]) => [name, field(name).value]));
    const wasChosen = chosen === unit.symbol;
    if (into) {
      if ((await act("merge-unit", { unit: unit.symbol, into })) && wasChosen) choose(into, false);
      return;
    }
    if (newPlace !== place) act("shift-unit", { unit: unit.symbol, place: newPlace });
    if (!Object.keys(changes).length) return;
    if (!(await act("edit-unit", { unit: unit.symbol, ...changes }))) return editor.showModal();
    if (wasChosen && changes.symbol) choose(tidied(changes.symbol), false);
  };
  editor.showModal();
}

/** As the server keeps a symbol. @param {string} symbol */
const tidied = (symbol) => symbol.normalize("NFC").trim().replace(/\s+/g, " ");

export function openUnits() {
  const form = /** @type {HTMLFormElement} */ (part("new-unit"));
  form.onsubmit = async (event) => {
    event.preventDefault();
    const symbol = tidied(form.symbol.value);
    form.reset();
    if (state.units.some((unit) => unit.symbol === symbol)) {
      part("map").focus();
      return choose(symbol);
    }
    if (await act("add-unit", { symbol })) choose(symbol, false);
  };
  onState.push(() => {
    form.symbol.placeholder = state.units.length ? "Name another unit" : "A unit, such as Plains";
    if (state.units.some((unit) => unit.symbol === chosen)) showUnits();
    else choose(state.units[0]?.symbol ?? "", false);
  });
}
