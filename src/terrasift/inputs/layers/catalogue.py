"""A catalogue of points, such as craters, in classes of size."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.layers.source import LayerSource
from terrasift.inputs.tables.sizes import METRES, length_unit

DEFAULT_STEPS = (1, 2, 4, 8)
# Longitudes, latitudes and a number for each point, which is NaN where it has none.
Part = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Catalogue:
    """Points and their sizes, in the parts in which they were read.

    ``edges`` are the classes' least sizes, in ``size_units``. With none, all points are one class.
    """

    parts: list[Part]
    edges: tuple[float, ...] = ()
    size_units: str = ""
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return sum(len(lon) for lon, _, _ in self.parts)

    def classed(self) -> Iterator[Part]:
        """With classes from 0 in place of sizes, and -1 for a point too small or with no size."""
        for lon, lat, sizes in self.parts:
            if not self.edges:
                yield lon, lat, np.zeros(len(lon), dtype=int)
                continue
            classes = np.searchsorted(self.edges, sizes, side="right") - 1
            yield lon, lat, np.where(np.isnan(sizes), -1, classes)


def sized_catalogue(
    source: LayerSource, parts: list[Part], column: str, unit: str, notes: list[str]
) -> Catalogue:
    """Sizes in ``unit`` come to the layer's own. With no bins, four classes double in size."""
    if unit and (wanted := length_unit(source.units)) and wanted != unit:
        for _, _, sizes in parts:
            # Rounded, so that 2000 m is no less than 2 km.
            sizes[:] = (sizes * METRES[unit] / METRES[wanted]).round(9)
    least = min(sizes[sizes > 0].min(initial=np.inf) for _, _, sizes in parts)
    largest = max(np.fmax.reduce(sizes, initial=0) for _, _, sizes in parts)
    units = source.units or unit
    if not largest:
        raise InputError(
            f"{source.path}: no row has a size in '{column}'. Set the size_field of {source.name} "
            "to a column of sizes."
        )
    edges = tuple(sorted(source.bins)) or _doubling(least)
    if largest < edges[0] or (len(edges) > 1 and least >= edges[-1]):
        fix = f"Give the bins in {units}, or set the layer's units to theirs."
        if not unit:
            fix = "Give the bins in that column's own units, or state those in its name: 'd (m)'."
        span = f"{least:g} to {largest:g} {units if unit else ''}".strip()
        where = "below the first" if largest < edges[0] else "in the last"
        raise InputError(
            f"{source.path}: '{column}' runs from {span}, all {where} of the bins of "
            f"{source.name}. {fix}"
        )
    return Catalogue(parts, edges, units, tuple(notes))


def _doubling(least: float) -> tuple[float, ...]:
    power = 10 ** np.floor(np.log10(least))
    return tuple(float(f"{np.floor(least / power + 1e-9) * power * n:.3g}") for n in DEFAULT_STEPS)
