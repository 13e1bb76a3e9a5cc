"""Where outlines pass between the centres of cells.

The centres of each two rows of cells are joined into triangles, which suits the offset bands of a
sphere as well as a raster. An outline crosses each side whose ends have different labels, once. So
wherever on its side each crossing is put, no two lines cross and no centre changes its label.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

CENTRE = np.dtype([("id", np.int32), ("x", float), ("y", float), ("label", np.int32)])
# A row of cells: its y, and the x, rising, and label of each centre.
Row = tuple[float, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Crossings:
    """``sides`` has, for each crossing, the two centres that it lies between.

    A vertex is a crossing or, numbered after those, one of the ``junctions`` of three of them.
    ``steps`` are pairs of vertices, with the higher label always on the same hand.
    """

    sides: np.ndarray
    junctions: np.ndarray
    steps: np.ndarray

    def with_junctions(self, points: np.ndarray) -> np.ndarray:
        """The place of every vertex, from those of the crossings."""
        return np.concatenate([points, points[self.junctions].mean(axis=1)])


def crossings_of(rows: Iterable[Row]) -> Crossings:
    """Every row starts at one x and ends at another, and their y falls."""
    corners = np.concatenate(list(_mixed_corners(rows)), dtype=CENTRE)
    rises = np.sign(np.roll(corners["label"], -1, axis=1) - corners["label"]).astype(np.int8)
    triangle, corner = np.nonzero(rises)
    ids = np.sort([corners["id"][triangle, (corner + turn) % 3] for turn in (0, 1)], axis=0)
    _, first, crossing = np.unique(
        ids[0].astype(np.int64) << 32 | ids[1], return_index=True, return_inverse=True
    )
    sides = corners[triangle[first, None], (corner[first, None] + (0, 1)) % 3]
    del corners, ids
    vertex = np.zeros(rises.shape, np.int32)
    vertex[triangle, corner] = crossing

    is_junction = rises.all(axis=1)
    plain, rise = vertex[~is_junction], rises[~is_junction]
    outer = vertex[is_junction].ravel()
    inner = len(sides) + np.arange(len(outer), dtype=np.int32) // 3
    arms = np.where(rises[is_junction].ravel() > 0, [outer, inner], [inner, outer])
    steps = np.vstack([np.column_stack([plain[rise > 0], plain[rise < 0]]), arms.T])
    return Crossings(sides=sides, junctions=vertex[is_junction], steps=steps)


def _mixed_corners(rows: Iterable[Row]) -> Iterator[np.ndarray]:
    """The centres at the corners of the triangles that have more than one label, row by row."""
    first_id = 0
    yield np.empty((0, 3), CENTRE)
    for (upper_y, upper_x, upper_labels), (lower_y, lower_x, lower_labels) in pairwise(rows):
        labels = np.concatenate([upper_labels, lower_labels])
        if (labels != labels[0]).any():
            mixed = _mixed_triangles(upper_x, lower_x, labels)
            corners = np.empty(mixed.shape, CENTRE)
            corners["id"] = first_id + mixed
            corners["x"] = np.concatenate([upper_x, lower_x])[mixed]
            corners["y"] = np.where(mixed < len(upper_x), upper_y, lower_y)
            corners["label"] = labels[mixed]
            yield corners
        first_id += len(upper_x)


def _mixed_triangles(upper_x: np.ndarray, lower_x: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Their corners, all in one sense, as places in the two rows laid end to end."""
    middles = [x[1:] + x[:-1] for x in (upper_x, lower_x)]
    is_upper = np.argsort(np.concatenate(middles), kind="stable") < len(upper_x) - 1
    above = is_upper.cumsum() - is_upper
    below = np.arange(len(upper_x), len(upper_x) + len(above)) - above
    ahead = np.where(is_upper, above, below) + 1
    own = labels[above]
    mixed = np.flatnonzero((own != labels[below]) | (own != labels[ahead]))
    return np.column_stack([above[mixed], below[mixed], ahead[mixed]])
