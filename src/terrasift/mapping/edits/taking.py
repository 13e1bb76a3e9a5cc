"""Moving the edits of a draft into the mapper's work."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from terrasift.mapping.edits.changes import Edits, changes_in
from terrasift.mapping.edits.lines import line_edits
from terrasift.mapping.edits.polygons import polygon_edits
from terrasift.mapping.edits.release_0_3 import before_and_after
from terrasift.mapping.edits.tables import (
    TABLES,
    legend_edits,
    question_edits,
    renamed_units,
    table_edits,
)
from terrasift.mapping.export import gems_schema as gems
from terrasift.mapping.export.draft_file import StoredDraft
from terrasift.mapping.work import layers
from terrasift.mapping.work.entries import Merges, key_of
from terrasift.mapping.work.rows import Origin, Row, Work
from terrasift.pages.gis.database import Layout
from terrasift.runtime.digests import digest

# In a mapper's memory: the draft whose edits were saved, until the next one is written over it.
UNFINISHED = "unfinished"
OLD_RELEASE = "a draft of release 0.3.0"


def edits_in(draft: StoredDraft, work: Work, edited_units: Path | None = None) -> Edits:
    """All that differs from its baseline. A layer that was dropped whole is only drafted again."""
    if draft.baseline is None:
        before, now = before_and_after(draft, work)
    else:
        before, now = draft.as_written(), draft.tables
    edits = Edits()

    def both(layer: Layout) -> tuple[list, list]:
        return before.get(layer.name, []), now.get(layer.name, before.get(layer.name, []))

    for shown, table, key in TABLES:
        table_edits(shown, table, key, *both(shown), edits)
    polygon_edits(*both(gems.POLYGONS), renamed_units(edits), edits)
    for layer in (gems.CONTACTS, gems.OTHER_LINES):
        line_edits(layer, *both(layer), work[layers.LINES], edits)
    question_edits(*both(gems.ASKED), edits)
    if draft.baseline and any(changes_in(gems.MATERIALS, *both(gems.MATERIALS), "GeoMaterial")):
        edits.lost[f"{gems.MATERIALS.name}, which GeMS fixes"] += 1
    if edited_units:
        legend_edits(edited_units, before.get(gems.UNITS.name, []), edits)
    if edits and draft.baseline is None:
        edits.lost[f"any reshape, moved contact or colour in {OLD_RELEASE}, which shows none"] += 1
    return edits


def take_edits(work: Work, draft: StoredDraft, edits: Edits, name: str) -> Counter[str]:
    """Add those that the work has not had yet, and count them by kind. ``name`` is the file's."""
    place = name_of(draft)
    types = {name: kind for added in draft.added_fields.values() for name, kind in added.items()}
    offered = {_key(place, layer, row): (layer, row, kind) for layer, row, kind in edits.rows}
    if work.memory.get(UNFINISHED) == [name, place]:
        _forget_undone(work, name, place, set(offered))
    taken: Counter[str] = Counter()
    for table, key in edits.withdrawn:
        taken["deletions"] += _withdraw(work, table, key, place)
    for key, (layer, row, kind) in offered.items():
        work.note_fields(layer, {n: types.get(n, "TEXT") for n in row.fields})
        row = replace(row, origin=Origin.DRAFT, file=name, place=place)
        taken[kind] += work.add_once(layer, row, key)
    return +taken


def name_of(draft: StoredDraft) -> str:
    """No two drafts of one mapper's work that differ have the same."""
    return OLD_RELEASE if draft.round is None else f"the draft of round {draft.round}"


def _key(place: str, layer: Layout, row: Row) -> str:
    return digest([place, layer.name, row.content_digest])


def _forget_undone(work: Work, name: str, place: str, offered: set[str]) -> None:
    """A run was cut short, and the mapper has gone on editing the same draft."""
    for layer in layers.LAYERS:
        rows = []
        for row in work[layer]:
            key = _key(place, layer, row)
            if (row.origin, row.file, row.place) == (
                Origin.DRAFT,
                name,
                place,
            ) and key not in offered:
                work.given.discard(key)
            else:
                rows.append(row)
        work.rows[layer.name] = rows


def _withdraw(work: Work, table: Layout, key: str, place: str) -> bool:
    """Take back what the mapper had written of a unit, a source or a term."""
    once, merges = digest([place, table.name, key]), Merges(work)
    if once in work.given:
        return False
    work.given.add(once)

    def goes(row: Row) -> bool:
        is_about = (merges.unit_of(row) or key_of(table, row)) == key
        is_earlier = row.is_hand_work and row.round < work.round
        return is_about and is_earlier and layers.MERGED_INTO not in row.fields

    return bool(work.remove(table, goes))
