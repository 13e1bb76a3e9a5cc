"""A mapper's labels, once they are placed on the ground."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from terrasift.inputs.maps.unit import Unit
from terrasift.mapping.work.rows import Row

# Units have ids from 1, in the legend's order.
UNASSIGNED_ID, UNMAPPED_ID = 0, -1
# In place of an id, for a polygon that hands its ground back to the model.
AFRESH = -2
NO_FEATURE = -1


@dataclass(frozen=True)
class Claimed:
    """Ground that the mapper has settled, from the shape that wins every overlap.

    A shape with a ``feature`` keeps its own outline. Any other only gives its ground an id.
    """

    shapes: np.ndarray
    ids: np.ndarray
    feature: np.ndarray


@dataclass(frozen=True)
class Labels:
    """Those that lie on the ground. ``units`` are in the legend's order, with colours.

    ``features`` has a row for each of ``rows``: its ``unit`` (a place in ``units``), ``where`` it
    is in the mapper's files, and a ``lon`` and ``lat`` on it. ``shapes`` are their parts in
    degrees, and ``owners`` each part's feature.

    By parcel, ``feature`` is the one that labels it, or -1; ``is_point`` says that this is a point,
    and ``is_marked`` a point or a line. ``is_declined`` is where the mapper could not say.
    ``clashes`` pairs each feature that lost within its own round with the one that beat it.
    """

    files: list[str]
    units: list[Unit]
    rows: list[Row]
    features: pd.DataFrame
    shapes: np.ndarray
    owners: np.ndarray
    claimed: Claimed
    feature: np.ndarray
    is_point: np.ndarray
    is_marked: np.ndarray
    is_declined: np.ndarray
    clashes: list[tuple[int, int]]
    alarms: list[str]
    notes: list[str]

    @property
    def unit(self) -> np.ndarray:
        """By parcel: its place in ``units``, or -1."""
        return np.append(self.features["unit"].to_numpy(), -1)[self.feature]
