"""A mapper's labels, once they are placed on the ground."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from terrasift.inputs.maps.unit import Unit
from terrasift.inputs.shapes.points import Points
from terrasift.mapping.work.rows import Row

# Units have ids from 1, in the legend's order.
UNASSIGNED_ID, UNMAPPED_ID = 0, -1
# In place of an id, for a polygon that hands its ground back to the model.
AFRESH = -2
NO_FEATURE = -1


class Cells(Protocol):
    """Pieces of ground that labels can be put on, about ``size_km`` wide, such as parcels."""

    @property
    def lon(self) -> np.ndarray:
        """Of a point in the middle of each."""

    @property
    def lat(self) -> np.ndarray:
        """Of the same."""

    @property
    def points(self) -> np.ndarray:
        """The same, as unit vectors."""

    @property
    def size_km(self) -> float:
        """Their width."""

    @property
    def radius_m(self) -> float:
        """The body's."""

    def __len__(self) -> int: ...

    def rows_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The one that holds each point, or -1."""


def width_deg(cells: Cells) -> float:
    """A cell's width as an arc."""
    return float(np.degrees(1000 * cells.size_km / cells.radius_m))


@dataclass(frozen=True)
class Claimed:
    """Ground that the mapper has settled, from the shape that wins every overlap.

    A shape with a ``feature`` keeps its own outline. Any other only gives its ground an id.
    """

    shapes: np.ndarray
    ids: np.ndarray
    feature: np.ndarray

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, which: np.ndarray) -> "Claimed":
        return Claimed(self.shapes[which], self.ids[which], self.feature[which])

    def over(self, other: "Claimed") -> "Claimed":
        """Both, with these winning."""
        return Claimed(
            shapes=np.concatenate([self.shapes, other.shapes]),
            ids=np.concatenate([self.ids, other.ids]),
            feature=np.concatenate([self.feature, other.feature]),
        )


@dataclass(frozen=True)
class Labels:
    """Those that lie on the ground. ``units`` are in the legend's order, with colours.

    ``features`` has a row for each of ``rows``: its ``unit`` (a place in ``units``), ``where`` it
    is in the mapper's files, and a ``lon`` and ``lat`` on it. ``shapes`` are their parts in
    degrees, and ``owners`` each part's feature.

    By cell, ``feature`` is the one that labels it, or -1; ``is_point`` says that this is a point,
    and ``is_marked`` a point or a line. ``is_declined`` is where the mapper could not say.
    ``clashes`` pairs each feature that lost within its own round with the one that beat it.
    ``vouched`` are the points, and places close together along the lines, that are not overruled,
    by feature. ``marks`` are those that teach: each point, and one in each cell of a line.
    ``craters`` lie over all else, and teach nothing.
    """

    files: list[str]
    units: list[Unit]
    rows: list[Row]
    features: pd.DataFrame
    shapes: np.ndarray
    owners: np.ndarray
    claimed: Claimed
    craters: Claimed
    marks: Points
    vouched: Points
    feature: np.ndarray
    is_point: np.ndarray
    is_marked: np.ndarray
    is_declined: np.ndarray
    clashes: list[tuple[int, int]]
    alarms: list[str]
    notes: list[str]

    @property
    def unit(self) -> np.ndarray:
        """By cell: its place in ``units``, or -1."""
        return np.append(self.features["unit"].to_numpy(), -1)[self.feature]
