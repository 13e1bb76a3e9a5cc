"""Flooding and contributing area, among cells that know only which others they touch."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order, connected_components, minimum_spanning_tree


@dataclass(frozen=True)
class Drainage:
    """By cell. Contributing areas are on the ground as it is, and on the filled surface."""

    flood_depth_m: np.ndarray
    area_km2: np.ndarray
    filled_area_km2: np.ndarray


def drain(
    heights_m: np.ndarray,
    points: np.ndarray,
    area_km2: np.ndarray,
    neighbours: np.ndarray,
    is_outlet: np.ndarray,
) -> Drainage:
    """``points`` are the cells' places, in any unit. Water leaves only at the outlets."""
    spill = _ways_out(heights_m, neighbours, is_outlet)
    filled_m = _highest_along(heights_m, spill)
    own = np.arange(len(heights_m))
    # Level ground keeps the flood's way to its spill point.
    filled_receiver = _steepest(filled_m, points, neighbours, otherwise=spill)
    receiver = _steepest(heights_m, points, neighbours, otherwise=own)
    return Drainage(
        flood_depth_m=filled_m - heights_m,
        area_km2=_gathered(area_km2, np.where(is_outlet, own, receiver)),
        filled_area_km2=_gathered(area_km2, np.where(spill == own, own, filled_receiver)),
    )


def _ways_out(heights_m: np.ndarray, neighbours: np.ndarray, is_outlet: np.ndarray) -> np.ndarray:
    """The next cell on the way to an outlet that climbs least. An outlet's is itself.

    Every such way runs along the minimum spanning tree of the passes between cells.
    """
    count = len(heights_m)
    _, island = connected_components(_graph(neighbours, np.ones(len(neighbours)), count), False)
    lowest_first = np.lexsort((heights_m, island))
    lowest = lowest_first[np.diff(island[lowest_first], prepend=-1) > 0]
    outlets = np.union1d(
        np.flatnonzero(is_outlet), lowest[~np.isin(island[lowest], island[is_outlet])]
    )
    sea = count
    pairs = np.vstack([neighbours, np.column_stack([outlets, np.full(len(outlets), sea)])])
    passes = np.append(heights_m[neighbours].max(axis=1), heights_m[outlets])
    # The tree takes a weight of 0 for no edge.
    tree = minimum_spanning_tree(_graph(pairs, passes.astype(float) - passes.min() + 1, count + 1))
    onward = breadth_first_order(tree, sea, directed=False)[1][:count]
    return np.where(onward == sea, np.arange(count), onward)


def _graph(pairs: np.ndarray, weights: np.ndarray, count: int) -> coo_array:
    """A pair that is listed twice counts once."""
    low, high = np.sort(pairs, axis=1).T.astype(np.int64)
    _, first = np.unique(low * count + high, return_index=True)
    ends = low[first].astype(np.int32), high[first].astype(np.int32)
    return coo_array((weights[first], ends), (count, count))


def _highest_along(heights_m: np.ndarray, onward: np.ndarray) -> np.ndarray:
    """Each pass looks twice as far down every way as the one before."""
    while True:
        heights_m = np.maximum(heights_m, heights_m[onward])
        if np.array_equal(farther := onward[onward], onward):
            return heights_m
        onward = farther


def _steepest(
    heights_m: np.ndarray, points: np.ndarray, neighbours: np.ndarray, otherwise: np.ndarray
) -> np.ndarray:
    first, second = neighbours.T
    fall = (heights_m[first] - heights_m[second]) / np.linalg.norm(
        points[first] - points[second], axis=1
    )
    high, low = np.where(fall > 0, (first, second), (second, first))
    steepest = np.zeros(len(heights_m), fall.dtype)
    np.maximum.at(steepest, high, np.abs(fall))
    is_taken = (np.abs(fall) == steepest[high]) & (fall != 0)
    receiver = otherwise.copy()
    receiver[high[is_taken]] = low[is_taken]
    return receiver


def _gathered(area_km2: np.ndarray, receiver: np.ndarray) -> np.ndarray:
    """Each cell's area with all that drains to it, by doubling the reach again."""
    sea = len(receiver)
    onward = np.append(np.where(receiver == np.arange(sea), sea, receiver), sea)
    total = np.append(area_km2.astype(float), 0)
    while (onward != sea).any():
        total += np.bincount(onward, total, sea + 1)
        onward = onward[onward]
    return total[:sea]
