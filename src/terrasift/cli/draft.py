"""``terrasift draft``: write a drafted map, and say how good it is and what to do next."""

from pathlib import Path

from terrasift.errors import InputError
from terrasift.inputs.files import file_of
from terrasift.mapping.draft import words as text
from terrasift.mapping.draft.record import Draft
from terrasift.mapping.export.layers import write_draft_layers
from terrasift.mapping.export.page import write_draft_page
from terrasift.mapping.export.rasters import DraftRasters
from terrasift.mapping.labels.answers import ANSWER, read_answers, write_questions
from terrasift.pages.folder import SYNTHETIC
from terrasift.pages.text.formats import counted
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.text_files import write_csv

WRITER = "draft"
LAYERS, UNITS, PROBABILITY = "draft.gpkg", "draft.tif", "draft-probability.tif"
TABLE, QUESTIONS, PAGE = "draft_units.csv", "label_next.csv", "draft-report/index.html"
LISTED = 5


def folder_for_draft(out: Path, inputs: list[Path]) -> ResultsFolder:
    """Refuses, before any work is done, to replace what is the mapper's."""
    folder = ResultsFolder(out, map(file_of, inputs))
    try:
        folder.check_free([LAYERS])
    except InputError as error:
        if not (out / LAYERS).exists():
            raise
        raise InputError(
            f"{out / LAYERS}: has been edited, or is among the labels, so it was not replaced. "
            "Rename it, and give it in --labels for the next draft to keep your edits; or give "
            "another folder with --out."
        ) from error
    folder.check_free([UNITS, PROBABILITY, TABLE, PAGE])
    read_answers(out / QUESTIONS)
    return folder


def write_draft(draft: Draft, folder: ResultsFolder) -> None:
    """Write the map, the tables and the page, and then the new questions."""
    rasters = DraftRasters.of(draft)
    with folder.locked(f"{WRITER}.lock"):
        with folder.writing(WRITER) as scratch:
            write_draft_layers(draft, scratch / LAYERS)
            rasters.write(draft, scratch / UNITS, scratch / PROBABILITY)
            write_csv(draft.units, scratch / TABLE)
            write_draft_page(draft, rasters, scratch / PAGE)
        write_questions(draft.questions, folder.path / QUESTIONS)


def summary_of(draft: Draft, out: Path) -> str:
    """How good it is, which labels to check, and what to do next."""
    lines = [f"WARNING: {alarm}" for alarm in draft.labels.alarms]
    lines += [SYNTHETIC] * draft.study.features.synthetic
    lines += [text.extent(draft), text.headline(draft), text.against_nearest(draft)]
    lines += [text.unassigned(draft), *(f"Note: {note}" for note in draft.labels.notes)]
    disputes = text.disputes(draft)
    lines += [f"Check: {said}" for _, said in disputes[:LISTED]]
    lines += [f"The page has all {len(disputes)} labels to check."] * (len(disputes) > LISTED)
    questions = out / QUESTIONS
    answers = int((read_answers(questions)[ANSWER].fillna("") != "").sum())
    is_given = questions.resolve() in {path.resolve() for path in draft.labels.files}
    if answers and not is_given:
        lines.append(
            f"Note: {questions} holds {counted(answers, 'answers')}, and was not in --labels. They "
            "were kept, but not learnt from."
        )
    if len(draft.questions):
        lines.append(
            f"Next: fill in Unit for {counted(len(draft.questions), 'places')} in {questions}, and "
            f"run this again{'' if is_given else ' with that file as one more --labels'}."
        )
    return "\n".join([*filter(None, lines), f"Map: {out / LAYERS}", f"Report: {out / PAGE}"])
