// @ts-check
// The live page: it starts the parts, and gives each key its meaning.
import { openDraft, unitAt } from "./draft.js";
import { act, causeOf, keepListening, state } from "./link.js";
import { hold, openMarks } from "./marks.js";
import { all, dialog, input, part, say } from "./page.js";
import { openPanels } from "./panels.js";
import { agree, answer, isAsking, leaveQuestion, nextQuestion, openQuestions } from "./questions.js";
import { abandon, chooseTool, craterValues, dropCorner, finish, holdSpace, openTools, pointer, showHint } from "./tools.js";
import { UNIT_KEYS, choose, chooseNeighbour, onChosen, openUnits } from "./units.js";
import { openView, stepBackdrop } from "./view.js";

/** @type {Record<string, (event: KeyboardEvent) => unknown>} */
const KEYS = {
  d: () => input("show-draft").click(),
  m: () => input("show-marks").click(),
  u: () => input("show-doubt").click(),
  n: () => input("show-names").click(),
  g: (event) => stepBackdrop(event.shiftKey ? -1 : 1),
  q: nextQuestion,
  s: () => answer(),
  i: () => pointer && unitAt(pointer) && choose(unitAt(pointer)),
  "[": () => chooseNeighbour(-1),
  "]": () => chooseNeighbour(1),
  "/": () => part("new-unit").querySelector("input")?.focus(),
  "?": () => dialog("keys").showModal(),
  " ": () => holdSpace(true),
  enter: () => finish() || (isAsking() && agree()),
  backspace: dropCorner,
  escape: () => (abandon(), leaveQuestion(), hold("finding")),
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const [target, key] = [/** @type {HTMLElement} */ (event.target), event.key.toLowerCase()];
  if (document.querySelector("dialog[open]")) return;
  if (target.matches("input:not([type=checkbox], [type=range]), select")) return void (key === "escape" && part("map").focus());
  if (target.matches("button, summary, input") && (key === " " || key === "enter")) return;
  const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey;
  if (isCommand && key !== "z" && key !== "y") return;
  const unit = state.units[UNIT_KEYS.indexOf(key)];
  const tool = all("button[data-tool]").find((each) => each.dataset.key === key);
  if (isCommand) {
    if (key === "y" || event.shiftKey) act("redo");
    else if (!dropCorner()) act("undo");
  } else if (unit) choose(unit.symbol);
  else if (tool) chooseTool(tool.dataset.tool ?? "");
  else if (Object.hasOwn(KEYS, key)) KEYS[key](event);
  else return;
  event.preventDefault();
}

openDraft();
openView();
openMarks().catch((error) => say(causeOf(error)));
openUnits();
openTools();
openQuestions();
openPanels();
onChosen.push(showHint);
for (const each of all("[data-action]")) each.onclick = () => act(each.dataset.action ?? "");
for (const each of all("[data-close]")) each.onclick = () => each.closest("dialog")?.close();
part("help").onclick = () => dialog("keys").showModal();
part("all-craters")?.addEventListener("submit", (event) => {
  event.preventDefault();
  act("all-craters", { ...craterValues(), least: /** @type {HTMLFormElement} */ (event.target).least.valueAsNumber });
});
addEventListener("keydown", onKey);
addEventListener("keyup", (event) => event.key === " " && holdSpace(false));
addEventListener("blur", () => holdSpace(false));
// After a click the keys are the map's again. A button that was reached by Tab keeps them.
addEventListener("click", (event) => {
  const isOnControl = /** @type {Element} */ (event.target).closest("button, summary, label.switch, .switch input");
  if (event.detail && isOnControl && !document.querySelector("dialog[open]")) part("map").focus({ preventScroll: true });
});
part("map").focus();
keepListening();
