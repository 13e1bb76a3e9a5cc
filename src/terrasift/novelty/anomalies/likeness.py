"""What a region is set against, how far it is from that, and which other unit it is like."""

import numpy as np
from scipy.spatial import KDTree

from terrasift.novelty.comparison import LEAST_UNIT_SITES, compared_units, renumber
from terrasift.novelty.fisher import Projections

SURROUNDING_RINGS, MOST_UNITS = 3, 200
# Two equally wide bell curves, two standard deviations apart, share a third of their area.
RESEMBLES_WITHIN = 2.0
COMPARED_SHARE, LEAST_REST_PER_SITE = 0.75, 3
LOOK_ALIKES, MOST_ASKED = 10, 200


def distance_between(x: np.ndarray, region: np.ndarray, rest: np.ndarray) -> float:
    """For the rows of a region, and those that it is set against."""
    inside = np.repeat([0, -1], [len(region), len(rest)])
    return Projections(x[np.append(region, rest)], inside, -1 - inside, (1, 1)).distance.item()


def reference_of(
    region: np.ndarray, codes: np.ndarray, pairs: np.ndarray
) -> tuple[tuple[int, ...], np.ndarray]:
    """The fewest units that hold three quarters of a region's mapped sites, and rows of their rest.

    Several units are mixed as they are in the region, or else their own differences would pass for
    its. Where there is no unit, or no rest, the rows are those round the region.
    """
    inside = np.zeros(len(codes), dtype=bool)
    inside[region] = True
    held = np.bincount(codes[region][codes[region] >= 0])
    largest = np.argsort(-held, kind="stable")
    needed = largest[np.cumsum(held[largest]) - held[largest] < COMPARED_SHARE * held.sum()]
    rests = {int(unit): np.flatnonzero((codes == unit) & ~inside) for unit in needed}
    if rests := {unit: rows for unit, rows in rests.items() if rows.size}:
        each = max(min(len(rows) / held[u] for u, rows in rests.items()), LEAST_REST_PER_SITE)
        taken = [_evenly(rows, round(each * held[unit])) for unit, rows in rests.items()]
        return tuple(rests), np.sort(np.concatenate(taken))
    near = inside.copy()
    for _ in range(SURROUNDING_RINGS):
        near[pairs[near[pairs].any(axis=1)]] = True
    return (), np.flatnonzero(near & ~inside if (near != inside).any() else ~inside)


def resembled_unit(x: np.ndarray, region: np.ndarray, codes: np.ndarray) -> tuple[int, float]:
    """The unit that holds most of the sites most like a region's, and its distance; or -1 and NaN.

    The nearest unit would not do: a small or varied one cannot be told from anything.
    """
    others = np.setdiff1d(np.flatnonzero(codes >= 0), region, assume_unique=True)
    if len(others) < LOOK_ALIKES:
        return -1, np.nan
    tree = KDTree(x[others], balanced_tree=False)
    nearest = tree.query(x[_evenly(region, MOST_ASKED)], LOOK_ALIKES)[1]
    votes = np.bincount(codes[others[nearest]].ravel())
    rest = others[codes[others] == votes.argmax()]
    if 2 * votes.max() <= votes.sum() or len(rest) < LEAST_UNIT_SITES:
        return -1, np.nan
    return int(votes.argmax()), distance_between(x, region, rest)


def between_neighbours(x: np.ndarray, codes: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The distance between each two units that touch."""
    kept = compared_units(codes, 0, LEAST_UNIT_SITES, MOST_UNITS)
    groups = renumber(codes, kept)
    a, b = np.unique(np.sort(groups[pairs], axis=1), axis=0).T
    if not (touch := (a >= 0) & (a != b)).any():
        return np.empty(0)
    return Projections(x, groups, groups, (len(kept),) * 2).distance[a[touch], b[touch]]


def _evenly(rows: np.ndarray, most: int) -> np.ndarray:
    count = min(most, len(rows))
    return rows[(2 * np.arange(count) + 1) * len(rows) // (2 * count)]
