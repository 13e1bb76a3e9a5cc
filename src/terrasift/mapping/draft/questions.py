"""The places where one more label would help most."""

import numpy as np
import pandas as pd

from terrasift.inputs.maps.drafted import UNASSIGNED
from terrasift.learning.learner import Learnt
from terrasift.mapping.draft.coverage import Coverage
from terrasift.mapping.draft.ground import Ground
from terrasift.mapping.labels.record import (
    NO_FEATURE,
    UNASSIGNED_ID,
    UNMAPPED_ID,
    Labels,
    width_deg,
)
from terrasift.pages.text.formats import decimals_for

# Questions keep this share of the distance that would part them on an even grid.
SPACING = 0.35
# The worth of a label falls by a factor of e with each such margin between the best two units.
CLOSE_MARGIN = 0.1
# The most of the questions that go to ground unlike every label ahead of their turn.
UNLIKE_SHARE = 0.2
MOST_CANDIDATES = 20_000
# No one can tell the unit of ground so few cells from where the DEM ends. Inner cells have five
# neighbours or more.
RIM_CELLS, INNER_NEIGHBOURS = 4, 5


def questions_of(
    drafted: Coverage,
    ground: Ground,
    labels: Labels,
    learnt: Learnt,
    is_open: np.ndarray,
    count: int,
) -> pd.DataFrame:
    """Each names the unit that the polygons show at its place, as that place is written."""
    rows = np.flatnonzero(is_open & ~labels.is_declined)
    if not ground.is_parcels:
        rows = rows[_is_inner(ground)[rows]]
        rows = rows[:: len(rows) // MOST_CANDIDATES + 1]
    # Fine enough that the place is still in its cell.
    decimals = decimals_for(width_deg(ground)) + 2
    lon, lat = (each.astype(float).round(decimals) for each in (ground.lon, ground.lat))
    holder = drafted.polygons.rows_at(lon[rows], lat[rows])
    is_drafted = (holder >= 0) & (drafted.feature[holder] == NO_FEATURE)
    shown = np.full(len(ground), UNMAPPED_ID)
    shown[rows[is_drafted]] = drafted.ids[holder[is_drafted]]

    steradians = ground.area_km2 / (ground.radius_m / 1000) ** 2
    rows = places_to_ask(learnt, ground.points, steradians, shown != UNMAPPED_ID, count)
    names = np.array([unit.symbol for unit in labels.units])
    unit, is_unlike = shown[rows] - 1, shown[rows] == UNASSIGNED_ID
    is_best = unit == learnt.unit[rows]
    return pd.DataFrame(
        {
            "rank": np.arange(len(rows)) + 1,
            "lon": lon[rows],
            "lat": lat[rows],
            "likeliest": np.where(is_unlike, UNASSIGNED, names[unit]),
            "probability": np.where(is_unlike, 0, learnt.chance_of(unit, rows).round(2)),
            "runner_up": names[np.where(is_best, learnt.runner_up[rows], learnt.unit[rows])],
            "is_unlike": is_unlike,
        }
    )


def _is_inner(ground: Ground) -> np.ndarray:
    """By cell. On a strip that is all rim, every cell is."""
    one, other = ground.neighbours.T
    is_inner = np.bincount(ground.neighbours.ravel(), minlength=len(ground)) >= INNER_NEIGHBOURS
    for _ in range(RIM_CELLS - 1):
        is_outer = ~(is_inner[one] & is_inner[other])
        is_inner[ground.neighbours[is_outer]] = False
    return is_inner | ~is_inner.any()


def places_to_ask(
    learnt: Learnt, points: np.ndarray, areas: np.ndarray, is_open: np.ndarray, count: int
) -> np.ndarray:
    """Up to ``count`` of the open rows, the most useful first. ``areas`` are in steradians.

    A label is worth most on a large parcel whose best two units are close, far from the labels and
    from the questions before it.
    """
    if not (count := min(count, int(is_open.sum()))):
        return np.empty(0, dtype=int)
    worth = areas * np.exp(-learnt.margin / CLOSE_MARGIN)
    spacing, chosen = SPACING * np.sqrt(areas[is_open].sum() / count), list[int]()
    # The best of a large study are plenty to choose from, provided that they are from all over it.
    rows = np.flatnonzero(is_open)
    rows = rows[np.argsort(-worth[rows], kind="stable")]
    cubes = np.floor(points[rows] / (spacing / 8)).astype(np.int64)
    kinds = np.column_stack([cubes, learnt.is_unlike[rows]])
    if len(best := np.sort(np.unique(kinds, axis=0, return_index=True)[1])) >= count:
        rows = rows[best]
    gaps, is_unlike = np.full(len(rows), np.inf), learnt.is_unlike[rows]
    while len(chosen) < count:
        if not (is_clear := gaps >= spacing).any():
            spacing /= 2
            continue
        is_due = learnt.is_unlike[chosen].sum() <= UNLIKE_SHARE * len(chosen)
        if is_due and (is_clear & is_unlike).any():
            is_clear &= is_unlike
        room = np.minimum(gaps, learnt.label_distance[rows])
        place = int(np.where(is_clear, worth[rows] * room, -1).argmax())
        chosen.append(rows[place])
        # Listed places can coincide, and each must still be able to take its turn.
        gaps = np.minimum(gaps, np.linalg.norm(points[rows] - points[rows[place]], axis=1) + 1e-15)
        gaps[place] = -1
    return np.array(chosen)
