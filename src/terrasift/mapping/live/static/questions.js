// @ts-check
// The places where one more label would help most, asked one at a time.
import { act, onState, state } from "./link.js";
import { hold } from "./marks.js";
import { about, input, part, say } from "./page.js";
import { chosen, onChosen } from "./units.js";
import { goTo } from "./view.js";

const PARCELS_IN_VIEW = 30;

/** @type {import("./link.js").Question | undefined} */
let open;
/** The places that have been shown, which the draft may not have heard of yet. @type {Set<string>} */
const seen = new Set();

export const isAsking = () => Boolean(open);

export function nextQuestion() {
  const questions = state.draft?.questions ?? [];
  if (!questions.length) return say(state.draft ? "Your marks cover all the ground, so there is nothing to ask." : "Questions come once two units are marked.");
  if (questions.every((each) => seen.has(String(each.place))) && state.isSettled) seen.clear();
  const next = questions.find((each) => !seen.has(String(each.place)));
  if (!next) return say("More questions come in a moment, once the draft has caught up.");
  open = next;
  seen.add(String(next.place));
  hold("question", { id: "", layer: "polygons", unit: "", paths: next.paths }, { isLit: true });
  // The ground may be one pixel, so a ring leads the eye to it.
  hold("question's ring", { id: "", layer: "craters", unit: "", paths: [next.place], diameterKm: 2.5 * about.parcelKm });
  part("agree").hidden = !next.likeliest;
  /** @type {Element} */ (part("agree").firstChild).textContent = `${next.likeliest}, as drafted`;
  part("question").hidden = false;
  goTo(next.place, PARCELS_IN_VIEW * about.parcelKm);
}

export function leaveQuestion() {
  open = undefined;
  hold("question");
  hold("question's ring");
  part("question").hidden = true;
}

/** With no unit it is skipped, and not asked again. @param {string} [unit] */
export function answer(unit) {
  if (!open) return;
  const mark = { id: "", layer: "points", unit: unit ?? "?", paths: [open.place] };
  act(unit ? "point" : "skip", { unit, places: [open.place] }, mark);
  leaveQuestion();
}

export const agree = () => open?.likeliest && answer(open.likeliest);

export function openQuestions() {
  part("ask").onclick = nextQuestion;
  part("agree").onclick = agree;
  part("skip").onclick = () => answer();
  part("leave").onclick = leaveQuestion;
  onChosen.push((isPicked) => isPicked && answer(chosen));
  onState.push(() => (input("ask").disabled = !state.draft));
}
