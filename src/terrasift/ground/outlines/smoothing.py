"""Taking the steps out of outlines, by sliding each crossing between its two cells.

The lines are made to bend least while each stays between the centres of the cells that it parts
(after Gibson 1998, "Constrained elastic surface nets"). Least bending, unlike least length, does
not shrink what it outlines.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array

from terrasift.ground.outlines.crossings import Crossings

ROUNDS, STEP, MOMENTUM = 30, 0.8, 0.85
# How near a line may come to a centre, as a share of a side, by the number of that centre's sides
# that are crossed. A cell that is nearly surrounded keeps its room, or it would be a sliver.
CLEARANCE = np.array([0.03, 0.03, 0.03, 0.03, 0.2, 0.45], np.float32)


def smoothed(crossings: Crossings, is_fixed: np.ndarray) -> np.ndarray:
    """The x and y of every vertex. Crossings that are fixed stay halfway along their sides."""
    ends = crossings.sides["x"], crossings.sides["y"]
    middle = np.column_stack([axis.mean(axis=1) for axis in ends])
    side = np.column_stack([np.diff(axis).astype(np.float32) for axis in ends])
    room = 0.5 - CLEARANCE.take(_times_listed(crossings.sides["id"]), mode="clip")
    room[is_fixed] = 0

    points = crossings.with_junctions(middle)
    ones = np.ones(len(crossings.steps), np.float32)
    steps = csr_array((ones, crossings.steps.T), (len(points),) * 2)
    mean = _neighbours_mean(steps + steps.T)
    reach = crossings.with_junctions(np.abs(side) * room.mean(axis=1, keepdims=True))
    # Crossings lie unevenly along a line, so each may also drift as far as its neighbours can.
    reach = np.maximum(reach, mean @ reach) * reach.any(axis=1, keepdims=True)
    for axis in range(2):
        points[:, axis] += _least_bending(mean, points[:, axis], reach[:, axis].copy())

    # Each goes back to where the line through it meets its own side.
    along = (steps @ points - steps.T @ points)[: len(side)]
    off, whole = _cross(points[: len(side)] - middle, along), _cross(side, along)
    shift = np.divide(off, whole, out=np.zeros(len(side)), where=whole != 0)
    return crossings.with_junctions(middle + side * shift.clip(-room[:, 0], room[:, 1])[:, None])


def _times_listed(ids: np.ndarray) -> np.ndarray:
    ordered = np.sort(ids, axis=None)
    return np.searchsorted(ordered, ids, "right") - np.searchsorted(ordered, ids)


def _neighbours_mean(links: csr_array) -> csr_array:
    """The end of a line has nothing to bend against, and is its own mean."""
    degree = links.sum(axis=1)
    return diags_array((degree > 1) / degree) @ links + diags_array(np.float32(degree == 1))


def _least_bending(mean: csr_array, places: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Each vertex's shift along one axis, by projected gradient descent with momentum."""

    def bend(walk: csr_array, values: np.ndarray) -> np.ndarray:
        # Measured over three steps each way, so that a few rounds smooth a long, shallow stair.
        near = walk @ (walk @ values)
        return values - (near + walk @ near) / 2

    # Places are too large for single precision, but their differences are not.
    exact = diags_array(1 / (mean @ np.ones(len(places)))) @ mean
    at_first, back = bend(exact, places).astype(np.float32), mean.T.tocsr()
    del exact
    shift = ahead = np.zeros_like(at_first)
    for _ in range(ROUNDS):
        moved = np.clip(ahead - STEP * bend(back, at_first + bend(mean, ahead)), -reach, reach)
        shift, ahead = moved, moved + MOMENTUM * (moved - shift)
    return shift


def _cross(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return one[:, 0] * other[:, 1] - one[:, 1] * other[:, 0]
