"""``terrasift draft``: say what was kept, how good the draft is, and what to do next."""

from pathlib import Path

from terrasift.mapping.draft import words
from terrasift.mapping.export import draft_file, files
from terrasift.mapping.export.gems_tables import left_to_fill
from terrasift.mapping.export.qgis import PROJECT
from terrasift.mapping.redraft import Round
from terrasift.mapping.work.answers import QUESTIONS
from terrasift.mapping.work.rows import FILE
from terrasift.pages.folder import SYNTHETIC
from terrasift.pages.text.formats import counted, listing

LISTED = 5


def summary_of(found: Round, out: Path) -> str:
    """How good it is, which labels to check, and what to do next."""
    draft = found.draft
    lines = [f"WARNING: {alarm}" for alarm in draft.labels.alarms]
    if draft.study.features.synthetic:
        lines.append(SYNTHETIC)
    if found.taken:
        kinds = ", ".join(f"{kind}: {count:,}" for kind, count in found.taken.items())
        lines.append(f"Kept {counted(found.taken.total(), 'edits')} in {FILE} ({kinds}).")
    lines += [words.extent(draft), words.headline(draft), words.against_nearest(draft)]
    lines += [words.unassigned(draft), *(f"Note: {note}" for note in found.notes)]
    if found.backups:
        lines.append(f"Backup of all that you edited: {listing(found.backups)}")
    disputes = words.disputes(draft)
    lines += [f"Check: {said}" for _, said in disputes[:LISTED]]
    if len(disputes) > LISTED:
        lines.append(f"The page has all {len(disputes)} labels to check.")
    if left := left_to_fill(found.tables):
        lines.append(f"Yours to fill for GeMS: {'; '.join(left)}.")
    places = counted(len(draft.questions), "places")
    answer = f", or fill in Unit for {places} in {out / QUESTIONS}" if len(draft.questions) else ""
    lines.append(f"Next: open {out / PROJECT} in QGIS and edit it{answer}. Save, and draft again.")
    lines += [f"Map: {out / draft_file.FILE}", f"Report: {out / files.PAGE}"]
    return "\n".join(filter(None, lines))
