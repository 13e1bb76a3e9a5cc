"""The places where one more label would help most."""

import numpy as np

from terrasift.learning.learner import Learnt

# Questions keep this share of the distance that would part them on an even grid.
SPACING = 0.35
# The worth of a label falls by a factor of e with each such margin between the best two units.
CLOSE_MARGIN = 0.1
# The most of the questions that go to ground unlike every label ahead of their turn.
UNLIKE_SHARE = 0.2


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
