"""A catalogue of points, such as craters, in classes of size."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.body import Body
from terrasift.inputs.kinds import is_raster
from terrasift.inputs.layers.source import LayerSource
from terrasift.inputs.shapes.reading import read_shapes
from terrasift.inputs.tables.numbers import no_data

DEFAULT_STEPS = (1, 2, 4, 8)


@dataclass(frozen=True)
class Catalogue:
    """``classes`` count from 0, and are -1 for a point that is too small or has no size.

    ``edges`` are the classes' least sizes, in ``size_units``. With none, all points are one class.
    """

    lon: np.ndarray
    lat: np.ndarray
    classes: np.ndarray
    edges: tuple[float, ...] = ()
    size_units: str = ""


def is_catalogue(path: Path) -> bool:
    """Whether a layer's file is a table or a vector layer, and not a raster."""
    return not is_raster(path)


def read_catalogue(source: LayerSource, body: Body) -> Catalogue:
    """With a size and no bins, there are four classes, doubling from the least size."""
    shapes = read_shapes(Path(source.path), body)
    points = shapes.centres()
    if not source.size_field:
        if source.bins:
            raise InputError(
                f"{source.path}: the layer {source.name} has bins, but no size_field. "
                f"Set it to one of: {', '.join(shapes.table.cells.columns)}."
            )
        return Catalogue(points.lon, points.lat, np.zeros(len(points.lon), dtype=int))
    column = shapes.table.require(source.size_field, f"the size_field of {source.name}")
    sizes = shapes.table.numbers(column)[points.rows]
    sizes = np.where(no_data(sizes), np.nan, sizes)
    if not (sizes > 0).any() or not (sizes >= min(source.bins, default=0)).any():
        raise InputError(
            f"{source.path}: no '{column}' is as large as the first of the bins of {source.name}. "
            "Give the bins in that column's own units."
        )
    edges = tuple(sorted(source.bins)) or _doubling(sizes[sizes > 0].min())
    classes = np.where(np.isnan(sizes), 0, np.searchsorted(edges, sizes, side="right")) - 1
    stated = re.search(r"[\W_](k?m)\W*$", column, re.IGNORECASE)
    units = source.units or (stated[1].lower() if stated else "")
    return Catalogue(points.lon, points.lat, classes, edges, units)


def _doubling(least: float) -> tuple[float, ...]:
    power = 10 ** np.floor(np.log10(least))
    return tuple(float(f"{np.floor(least / power + 1e-9) * power * n:.3g}") for n in DEFAULT_STEPS)
