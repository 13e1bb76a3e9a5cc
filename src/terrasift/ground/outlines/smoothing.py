"""Taking the steps out of outlines, by sliding each crossing between its two cells.

The lines are made to bend least while each stays between the centres of the cells that it parts
(after Gibson 1998, "Constrained elastic surface nets"). Least bending, unlike least length, does
not shrink what it outlines.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

from terrasift.ground.outlines.crossings import Crossings

ROUNDS, STEP, MOMENTUM = 30, 0.8, 0.85
# How near a line may come to a centre, as a share of a side, by the number of that centre's sides
# that are crossed. A cell that is nearly surrounded keeps its room, or it would be a sliver.
CLEARANCE = np.array([0.03, 0.03, 0.03, 0.03, 0.2, 0.45])


def smoothed(crossings: Crossings, is_fixed: np.ndarray) -> np.ndarray:
    """The x and y of every vertex. Crossings that are fixed stay halfway along their sides."""
    ends = np.stack([crossings.sides["x"], crossings.sides["y"]], axis=-1)
    side, middle = ends[:, 1] - ends[:, 0], ends.mean(axis=1)
    _, centre, crossed = np.unique(crossings.sides["id"], return_inverse=True, return_counts=True)
    room = 0.5 - CLEARANCE.take(crossed, mode="clip")[centre].reshape(-1, 2)
    room[is_fixed] = 0

    points = crossings.with_junctions(middle)
    steps = csr_array((np.ones(len(crossings.steps)), crossings.steps.T), (len(points),) * 2)
    links = steps + steps.T
    # An end has nothing to bend against.
    degree = links.sum(axis=1)
    mean = diags_array((degree > 1) / degree) @ links + diags_array(1.0 * (degree == 1))
    # Measured over three steps each way, so that a few rounds smooth even a long, shallow stair.
    bend = eye_array(len(points)) - (mean + eye_array(len(points))) @ mean @ mean / 2
    reach = crossings.with_junctions(np.abs(side) * room.mean(axis=1, keepdims=True))
    # Crossings lie unevenly along a line, so each may also drift as far as its neighbours can.
    reach = np.maximum(reach, links @ reach / degree[:, None]) * reach.any(axis=1, keepdims=True)
    points += _least_bending(bend.astype(np.float32), bend @ points, reach)

    # Each goes back to where the line through it meets its own side.
    along, points = ((steps - steps.T) @ points)[: len(side)], points[: len(side)]
    off, whole = _cross(points - middle, along), _cross(side, along)
    shift = np.divide(off, whole, out=np.zeros(len(side)), where=whole != 0)
    return crossings.with_junctions(middle + side * shift.clip(-room[:, 0], room[:, 1])[:, None])


def _least_bending(bend: csr_array, at_first: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Each vertex's shift, by projected gradient descent with momentum."""
    at_first, most = at_first.astype(np.float32), reach.astype(np.float32)
    shift = ahead = np.zeros_like(most)
    for _ in range(ROUNDS):
        moved = np.clip(ahead - STEP * (bend.T @ (at_first + bend @ ahead)), -most, most)
        shift, ahead = moved, moved + MOMENTUM * (moved - shift)
    return shift


def _cross(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return one[:, 0] * other[:, 1] - one[:, 1] * other[:, 0]
