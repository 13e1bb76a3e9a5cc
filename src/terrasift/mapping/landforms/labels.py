"""A geologist's labelled points, lines and polygons, placed by the rules of a draft."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.body import Body
from terrasift.inputs.shapes.reading import read_shapes
from terrasift.inputs.shapes.shapes import Shapes
from terrasift.mapping.draft.ground import Ground
from terrasift.mapping.labels.drawn import Drawn
from terrasift.mapping.labels.rules import rule
from terrasift.mapping.work.file_rows import parts_of_rows
from terrasift.mapping.work.rows import Row
from terrasift.pages.text.formats import counted, listing

MAX_CLASSES, WEST = 50, -180


@dataclass(frozen=True)
class LabelledCells:
    """By cell: its place in ``names`` or -1, which shape labels it, and whether that is a point."""

    names: list[str]
    of_cell: np.ndarray
    shape: np.ndarray
    is_point: np.ndarray
    notes: list[str]


def read_labels(path: Path, field: str, body: Body) -> Shapes:
    """The shapes of every layer that has ``field``, in any letter case."""
    key = "landforms.class_field"
    shapes = read_shapes(path, body, field=field, field_key=key, every_layer=True)
    if not 2 <= (count := len(set(shapes.labels) - {""})) <= MAX_CLASSES:
        raise InputError(
            f"{path}: its shapes have {counted(count, 'classes')} in '{field}'. "
            f"Label from 2 to {MAX_CLASSES}, or name another field in {key}."
        )
    return shapes


def label_cells(shapes: Shapes, ground: Ground) -> LabelledCells:
    """Points overrule lines, lines polygons, and small polygons large ones."""
    parts = list(parts_of_rows(shapes.select(shapes.labels != ""), WEST))
    rows = [Row({}, shape) for _, _, shape in parts]
    owners = np.array([row for _, row, _ in parts], dtype=int)
    drawn = Drawn.of([row.shape for row in rows])
    ruling = rule(rows, drawn, shapes.labels[owners], ground, WEST)
    part = ruling.by_parcel
    names, of_labelled = np.unique(shapes.labels[owners[part[part >= 0]]], return_inverse=True)
    if len(names) < 2:
        raise InputError(
            f"{shapes.path}: labels ground of {counted(len(names), 'classes')} on the map. "
            "Label at least 2 there, and check its coordinates."
        )
    of_cell = np.full(len(part), -1)
    of_cell[part >= 0] = of_labelled
    used = {*owners[part[part >= 0]], *owners[ruling.marks.rows]}
    return LabelledCells(
        names=names.tolist(),
        of_cell=of_cell,
        shape=part,
        is_point=np.isin(part, drawn.points.rows),
        notes=_notes(shapes, names.tolist(), len(shapes) - len(used)),
    )


def _notes(shapes: Shapes, names: list[str], unused: int) -> list[str]:
    notes = [note for note in shapes.notes if "left out" not in note]
    if unused:
        notes.append(f"Left out {counted(unused, 'labels')} with no class, or off the map.")
    if absent := sorted(set(shapes.labels) - {"", *names}):
        notes.append(f"Not mapped, as no ground has their label: {listing(absent)}.")
    folded = [name.casefold() for name in names]
    if alike := [name for name in names if folded.count(name.casefold()) > 1]:
        notes.append(f"These classes differ only in case, and were kept apart: {listing(alike)}.")
    return notes
