"""How far a small region is from its unit and from the others, by Fisher KL distance."""

import numpy as np

from terrasift.findings.novelty.comparison import LEAST_UNIT_SITES, compared_units, renumber
from terrasift.space.fisher import Projections

SURROUNDING_RINGS, MOST_UNITS = 3, 200
# Two equally wide bell curves, two standard deviations apart, share a third of their area.
RESEMBLES_WITHIN = 2.0


def distance_between(x: np.ndarray, region: np.ndarray, rest: np.ndarray) -> float:
    """For the rows of a region, and those that it is set against."""
    inside = np.repeat([0, -1], [len(region), len(rest)])
    return Projections(x[np.append(region, rest)], inside, -1 - inside, (1, 1)).distance.item()


def reference_of(
    region: np.ndarray, codes: np.ndarray, pairs: np.ndarray
) -> tuple[int, np.ndarray]:
    """The unit that holds most of a region, and the rows of the rest of it.

    With no unit it is -1, and where there is no rest, the rows are those round the region.
    """
    inside = np.isin(np.arange(len(codes)), region)
    own = codes[region][codes[region] >= 0]
    unit = int(np.bincount(own).argmax()) if own.size else -1
    if unit >= 0 and (rest := np.flatnonzero((codes == unit) & ~inside)).size:
        return unit, rest
    near = inside.copy()
    for _ in range(SURROUNDING_RINGS):
        near[pairs[near[pairs].any(axis=1)]] = True
    return unit, np.flatnonzero(near & ~inside if (near != inside).any() else ~inside)


def nearest_unit(x: np.ndarray, region: np.ndarray, codes: np.ndarray) -> tuple[int, float]:
    """The unit whose sites outside a region are nearest to it, or -1, and their distance."""
    inside = np.isin(np.arange(len(x)), region)
    kept, groups = _modelled(np.where(inside, -1, codes))
    if not kept.size:
        return -1, np.nan
    distances = Projections(x, inside - 1, groups, (1, len(kept))).distance[0]
    return int(kept[distances.argmin()]), float(distances.min())


def between_neighbours(x: np.ndarray, codes: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The distance between each two units that touch."""
    kept, groups = _modelled(codes)
    a, b = np.unique(np.sort(groups[pairs], axis=1), axis=0).T
    if not (touch := (a >= 0) & (a != b)).any():
        return np.empty(0)
    return Projections(x, groups, groups, (len(kept),) * 2).distance[a[touch], b[touch]]


def _modelled(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    kept = compared_units(codes, 0, LEAST_UNIT_SITES, MOST_UNITS)
    return kept, renumber(codes, kept)
