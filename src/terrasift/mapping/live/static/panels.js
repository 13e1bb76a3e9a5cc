// @ts-check
// What is said of the draft beside the map, the study's findings, and the export.
import { act, ask, causeOf, marks, onState, state } from "./link.js";
import { hold } from "./marks.js";
import { about, button, dialog, input, make, part, say } from "./page.js";
import { distanceKm } from "./shapes.js";
import { choose } from "./units.js";
import { goTo } from "./view.js";

/**
 * @typedef {import("./page.js").Pair} Pair
 * @typedef {{title: string, words: string, paths: number[][]}} Finding
 */

const LABELS = ["points", "strokes", "polygons"];
const PARCELS_ROUND_LABEL = 14;
let listedChecks = "";

/** @param {Set<string>} marked The units that have labels. */
function headline(marked) {
  if (state.undrafted) return state.undrafted;
  if (state.draft) return state.draft.headline;
  if (marked.size > 1) return "Drafting the map…";
  return marked.size ? "Now mark a second unit, and the map fills in." : "The map fills in once two units are marked.";
}

function showDraft() {
  const labels = [...marks.values()].filter((mark) => LABELS.includes(mark.layer) && mark.unit !== "?");
  const marked = new Set(labels.map((mark) => mark.unit));
  part("start").hidden = marked.size > 0;
  part("headline").textContent = headline(marked);
  part("notes").replaceChildren(...[...about.notes, ...state.notes, ...(state.draft?.notes ?? [])].map((note) => make("li", {}, note)));
  document.body.toggleAttribute("data-settled", state.isSettled);
  document.body.dataset.version = String(state.version);
  input("export").disabled = !state.draft;
  for (const [id, verb, title] of [["undo", "Undo", state.undo], ["redo", "Redo", state.redo]]) {
    Object.assign(input(id), { disabled: !title, title: `${verb} ${title}` });
  }
  showChecks(state.draft?.checks ?? []);
}

/** @param {{words: string, place: Pair}[]} checks */
function showChecks(checks) {
  if (listedChecks === JSON.stringify(checks)) return;
  listedChecks = JSON.stringify(checks);
  const [summary, list] = part("checks").children;
  part("checks").hidden = !checks.length;
  summary.textContent = `Labels to check (${checks.length})`;
  list.replaceChildren(...checks.map(({ words, place }) =>
    make("li", {}, make("p", {}, words), button("Show", () => goTo(place, PARCELS_ROUND_LABEL * about.parcelKm)))));
}

/** Outline it, and go to its longest ring. @param {Finding} finding */
function showFinding({ paths }) {
  hold("finding", { id: "", layer: "polygons", unit: "", paths }, { isLit: true });
  const ring = paths.reduce((longest, path) => (path.length > longest.length ? path : longest));
  const places = Array.from({ length: ring.length / 2 }, (_, corner) => /** @type {Pair} */ ([ring[2 * corner], ring[2 * corner + 1]]));
  const middle = /** @type {Pair} */ ([0, 1].map((axis) => places.reduce((sum, place) => sum + place[axis], 0) / places.length));
  goTo(middle, 4 * Math.max(...places.map((place) => distanceKm(middle, place))));
}

async function listFindings() {
  hold("finding");
  const list = /** @type {Element} */ (part("findings").lastElementChild);
  if (list.children.length) return;
  /** @type {Finding[]} */
  const findings = await (await ask("findings")).json();
  list.replaceChildren(...findings.map((finding) => {
    const take = async () => {
      hold("finding");
      if (await act("take-finding", { finding: finding.title })) choose(finding.title, false);
    };
    const words = make("p", {}, make("b", {}, finding.title), " ", finding.words);
    return make("li", {}, words, button("Show", () => showFinding(finding)), button("Take as a unit", take));
  }));
}

function showExport() {
  const { stage, share, failure, folder, files = [], notes = [] } = state.export;
  const outcome = part("export-outcome");
  if (stage) return outcome.replaceChildren(make("p", {}, `${stage}…`), make("progress", { value: share }));
  if (!folder) return outcome.replaceChildren(make("p", {}, failure ? `Nothing was exported. ${failure}` : "Starting…"));
  outcome.replaceChildren(
    make("p", {}, "The map is written in ", make("code", {}, folder)),
    make("dl", {}, ...files.flatMap(([name, words]) => [make("dt", {}, make("code", {}, name)), make("dd", {}, words)])),
    ...notes.map((note) => make("p", { className: "quiet" }, note)),
  );
}

export function openPanels() {
  let wasExporting = false;
  onState.push(showDraft, showExport, () => {
    if (wasExporting && !state.export.stage && !dialog("exporting").open) {
      say(state.export.failure ? `Nothing was exported. ${state.export.failure}` : `The map is written in ${state.export.folder}`);
    }
    wasExporting = Boolean(state.export.stage);
  });
  part("export").onclick = () => {
    if (!state.export.stage) {
      state.export = {};
      act("export");
    }
    showExport();
    dialog("exporting").showModal();
  };
  part("findings")?.addEventListener("toggle", () => listFindings().catch((error) => say(causeOf(error))));
}
