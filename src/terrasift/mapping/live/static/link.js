// @ts-check
// The link to terrasift. Actions go one at a time, in order, and each is sent until it is saved.
import { part, say } from "./page.js";

/**
 * @typedef {import("./page.js").Pair} Pair
 * @typedef {{symbol: string, name: string, colour: string, age: string, description: string}} Unit
 * @typedef {{id: string, layer: string, unit: string, paths: number[][], isOwn?: boolean, type?: string,
 *   diameterKm?: number, apronKm?: number}} Mark
 * @typedef {{place: Pair, likeliest: string, probability: number, paths: number[][]}} Question
 * @typedef {{headline: string, notes: string[], shares: Record<string, number>,
 *   checks: {words: string, place: Pair}[], questions: Question[]}} Told
 * @typedef {{stage?: string, share?: number, failure?: string, folder?: string, files?: string[][], notes?: string[]}} Export
 * @typedef {{version: number, units: Unit[], undo: string, redo: string, isSettled: boolean, draft: Told | null,
 *   undrafted: string, notes: string[], export: Export}} State
 * @typedef {Record<string, Mark | null>} Changes
 */

const BUSY_POLL_MS = 120;
const IDLE_POLL_MS = 700;
const RETRY_MS = 1000;
// A reply that takes longer is said to be missing, though it is still waited for.
const PATIENCE_MS = 5000;
const STARTED_AGAIN = "terrasift has been started again. Open the new address that it printed.";
const NO_ANSWER = "terrasift does not answer. Check that it is still running, and your tunnel if you use one.";

/** @type {State} */
export const state = { version: 0, units: [], undo: "", redo: "", isSettled: false, draft: null, undrafted: "", notes: [], export: {} };
/** @type {Map<string, Mark>} */
export const marks = new Map();
/** Actions that are not saved yet. @type {{body: object, mark?: Mark, done: (isSaved: boolean) => void}[]} */
export const unsaved = [];
/** @type {((changes: Changes) => void)[]} */
export const onState = [];
/** @type {(() => void)[]} */
export const onUnsaved = [];
let trouble = "";

/**
 * Resolves to whether it was saved. Its `mark` is shown meanwhile.
 * @param {string} action @param {object} [values] @param {Mark} [mark] @returns {Promise<boolean>}
 */
export function act(action, values = {}, mark = undefined) {
  return new Promise((done) => {
    unsaved.push({ body: { action, id: crypto.randomUUID(), ...values }, mark, done });
    if (unsaved.length === 1) sendAll();
    showSaving();
  });
}

/** Ask for something that changes nothing. @param {string} route @param {Record<string, string | number>} [values] */
export async function ask(route, values = {}) {
  const reply = await fetch(addressOf(route, values), { priority: "high" });
  if (!reply.ok) throw new Error(await wordsOf(reply));
  return reply;
}

/** @type {(route: string, values: Record<string, string | number>) => string} */
export const addressOf = (route, values) => `${route}?${new URLSearchParams(Object.entries(values).map(([key, value]) => [key, String(value)]))}`;

/** The page's own token is refused only by a later run. @type {(reply: Response) => Promise<string>} */
const wordsOf = async (reply) => (reply.status === 403 ? STARTED_AGAIN : reply.text());

/** @type {(error: unknown) => string} */
export const causeOf = (error) => (error instanceof TypeError ? NO_ANSWER : /** @type {Error} */ (error).message);

/** @type {(ms: number) => Promise<void>} */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function sendAll() {
  while (unsaved.length) {
    const patience = setTimeout(() => showSaving("terrasift has not answered yet."), PATIENCE_MS);
    try {
      const isSaved = await send(unsaved[0].body);
      unsaved.shift()?.done(isSaved);
      showSaving("");
    } catch (error) {
      showSaving(causeOf(error));
      await pause(RETRY_MS);
    } finally {
      clearTimeout(patience);
    }
  }
}

/** Throws if it may succeed later. @param {object} action */
async function send(action) {
  const body = JSON.stringify({ ...action, since: state.version });
  const reply = await fetch("action", { method: "POST", headers: { "Content-Type": "application/json" }, body, priority: "high" });
  if (reply.ok) {
    take(await reply.json());
    return true;
  }
  const words = await wordsOf(reply);
  if (reply.status >= 503 || reply.status === 403) throw new Error(words);
  say(`Not done. ${words}`);
  return false;
}

/** @param {State & {marks: Changes}} news */
function take({ marks: changes, ...news }) {
  if (news.version <= state.version) return;
  Object.assign(state, news);
  for (const [id, mark] of Object.entries(changes)) {
    if (mark) marks.set(id, mark);
    else marks.delete(id);
  }
  for (const listener of onState) listener(changes);
}

function showSaving(cause = trouble) {
  trouble = cause;
  const count = unsaved.length;
  const waiting = count === 1 ? "Your last action is not saved." : `Your last ${count} actions are not saved.`;
  const [is, words] = count ? (trouble ? ["failed", "Not saved"] : ["saving", "Saving"]) : trouble ? ["failed", "Not connected"] : ["saved", "Saved"];
  part("saved").dataset.is = is;
  part("saved").textContent = words;
  part("trouble").hidden = !trouble;
  const advice = trouble === STARTED_AGAIN ? "Draw that again there." : "Keep this page open: it goes on trying.";
  part("trouble").textContent = count ? `${waiting} ${trouble} ${advice}` : `${trouble} All that you drew is saved.`;
  for (const listener of onUnsaved) listener();
}

/** Hear of other tabs, of QGIS, and of the draft as it settles. */
export async function keepListening() {
  addEventListener("beforeunload", (event) => unsaved.length && event.preventDefault());
  for (;;) {
    if (!unsaved.length) {
      const cause = await ask("state", { since: state.version }).then(async (reply) => (take(await reply.json()), ""), causeOf).catch(causeOf);
      if (!unsaved.length && (cause !== trouble || !part("saved").dataset.is)) showSaving(cause);
    }
    const isBusy = () => !trouble && (!state.isSettled || state.export.stage);
    for (let waited = 0; waited < IDLE_POLL_MS && !(waited && isBusy()); waited += BUSY_POLL_MS) await pause(BUSY_POLL_MS);
  }
}
