"""A geologist's labelled points and polygons, as classes of the grid's cells."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from terrasift.errors import InputError
from terrasift.inputs.body import Body
from terrasift.inputs.shapes.reading import read_shapes
from terrasift.inputs.shapes.shapes import Shapes
from terrasift.landforms.grid import Grid, strips
from terrasift.report.text.formats import counted, listing

MAX_CLASSES = 50


@dataclass(frozen=True)
class Labels:
    """What a file holds. ``points`` has the columns lon, lat and name."""

    path: Path
    names: list[str]
    points: pd.DataFrame
    shapes: Shapes
    notes: list[str]


def read_labels(path: Path, field: str, body: Body) -> Labels:
    """The points and polygons of every layer that has ``field``, in any letter case."""
    shapes = read_shapes(
        path, body, field=field, field_key="landforms.class_field", every_layer=True
    )
    shapes = shapes.select(shapes.labels != "")
    dots, used = shapes.points, np.union1d(shapes.points.rows, shapes.polygons.rows)
    points = pd.DataFrame({"lon": dots.lon, "lat": dots.lat, "name": shapes.labels[dots.rows]})
    found, unused = sorted(set(shapes.labels[used])), len(shapes) - len(used)
    if not 2 <= len(found) <= MAX_CLASSES:
        raise InputError(
            f"{path}: its points and polygons have {counted(len(found), 'classes')} in '{field}'. "
            f"Label from 2 to {MAX_CLASSES}, or name another field in landforms.class_field."
        )
    notes = [note for note in shapes.notes if "left out" not in note]
    if unused:
        notes.append(f"Left out {counted(unused, 'labels')} with no class, point or polygon.")
    folded = [name.casefold() for name in found]
    if alike := [name for name in found if folded.count(name.casefold()) > 1]:
        notes.append(f"These classes differ only in case, and were kept apart: {listing(alike)}.")
    return Labels(path, found, points, shapes, notes)


def burn(labels: Labels, grid: Grid, wanted: np.ndarray) -> tuple[np.ndarray, list[str], list[str]]:
    """Each wanted cell's class, from 1 or else 0; the classes that have cells; and notes.

    A polygon labels the cells whose centres it covers, and a point overrules it.
    """
    codes, notes = np.zeros(grid.shape, dtype=np.uint8), list(labels.notes)
    number = {name: code for code, name in enumerate(labels.names, 1)}
    if polygons := labels.shapes.polygons:
        lookup = np.array([*(number.get(name, 0) for name in labels.shapes.labels), 0], np.uint8)
        for rows in strips(*grid.shape):
            lon, lat = grid.placement.centres(rows, range(grid.shape[1]))
            part = codes[rows.start : rows.stop]
            unset = wanted[rows.start : rows.stop] & (part == 0)
            part[unset] = lookup[polygons.rows_at(lon[unset], lat[unset])]
    points = labels.points
    inside, row, column = grid.placement.cells_at(*points[["lon", "lat"]].to_numpy(float).T)
    placed = points[inside].assign(row=row, column=column)[wanted[row, column]]
    agreed = placed[placed.groupby(["row", "column"])["name"].transform("nunique") == 1]
    codes[agreed["row"], agreed["column"]] = agreed["name"].map(number)
    if lost := len(points) - len(placed):
        notes.append(f"Left out {counted(lost, 'points')} in gaps or off the map.")
    if lost := len(placed) - len(agreed):
        notes.append(f"Left out {lost:,} points that give one cell different classes.")
    held = np.isin(np.arange(len(labels.names) + 1), pd.unique(codes.ravel()))[1:]
    names = [name for name, has_cells in zip(labels.names, held, strict=True) if has_cells]
    if len(names) < 2:
        raise InputError(
            f"{labels.path}: labels cells of {counted(len(names), 'classes')} on the map, which "
            f"covers {grid.placement.extent()}. Label at least 2 there, and check its coordinates."
        )
    if absent := [name for name in labels.names if name not in names]:
        notes.append(f"Not mapped, as their labels cover no cell's centre: {listing(absent)}.")
    return np.append(0, held.cumsum()).astype(np.uint8)[codes], names, notes
