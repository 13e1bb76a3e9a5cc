"""A geologist's labelled points, lines and polygons, as classes of parcels."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from terrasift.errors import InputError
from terrasift.inputs.body import Body
from terrasift.inputs.shapes.reading import read_shapes
from terrasift.inputs.shapes.shapes import Shapes
from terrasift.pages.text.formats import counted, listing

MAX_CLASSES = 50


@dataclass(frozen=True)
class Labels:
    """By parcel: its place in ``names`` or -1, and whether a point labels it, and which shape."""

    names: list[str]
    of_parcel: np.ndarray
    is_point: np.ndarray
    shape: np.ndarray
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


def label_parcels(
    shapes: Shapes,
    lon: np.ndarray,
    lat: np.ndarray,
    rows_at: Callable[[np.ndarray, np.ndarray], np.ndarray],
    cell_deg: float,
) -> Labels:
    """Points overrule lines, then small polygons, then large. Equals that disagree are dropped."""
    parcel, row = shapes.select(shapes.labels != "").touched(lon, lat, rows_at, cell_deg)
    kinds = [np.isin(row, shapes.points.rows), np.isin(row, shapes.lines.rows)]
    rank = np.select(kinds, [2, 1], -np.bincount(row)[row])
    given = pd.DataFrame({"parcel": parcel, "row": row, "name": shapes.labels[row], "rank": rank})
    given = given[rank == given.groupby("parcel")["rank"].transform("max")]
    is_agreed = given.groupby("parcel")["name"].transform("nunique") == 1
    agreed, disputed = given[is_agreed], given[~is_agreed]["parcel"].nunique()
    if len(names := sorted(set(agreed["name"]))) < 2:
        raise InputError(
            f"{shapes.path}: labels ground of {counted(len(names), 'classes')} on the map. "
            "Label at least 2 there, and check its coordinates."
        )
    (of_parcel, shape), is_point = np.full((2, len(lon)), -1), np.zeros(len(lon), bool)
    shape[agreed["parcel"]] = agreed["row"]
    of_parcel[agreed["parcel"]] = pd.Index(names).get_indexer(agreed["name"])
    is_point[agreed["parcel"]] = agreed["rank"] == 2

    notes, folded = (
        [n for n in shapes.notes if "left out" not in n],
        [name.casefold() for name in names],
    )
    if unused := len(shapes) - len(set(row)):
        notes.append(f"Left out {counted(unused, 'labels')} with no class, or off the map.")
    if disputed:
        notes.append(f"Left out {counted(disputed, 'parcels')} labelled as different classes.")
    if absent := sorted(set(shapes.labels) - {"", *names}):
        notes.append(f"Not mapped, as no parcel has their label: {listing(absent)}.")
    if alike := [name for name in names if folded.count(name.casefold()) > 1]:
        notes.append(f"These classes differ only in case, and were kept apart: {listing(alike)}.")
    return Labels(names=names, of_parcel=of_parcel, is_point=is_point, shape=shape, notes=notes)
