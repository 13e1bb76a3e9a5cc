"""The lines of a coverage, each with the polygon on either side."""

from dataclasses import dataclass

import numpy as np
import shapely

OUTSIDE = -1


@dataclass(frozen=True)
class Edges:
    """Lines from junction to junction. ``left`` and ``right`` are places in the list of polygons.

    Along the edge of the coverage, ``right`` is ``OUTSIDE``.
    """

    lines: np.ndarray
    left: np.ndarray
    right: np.ndarray


def edges_of(shapes: np.ndarray) -> Edges:
    """Every boundary once. Polygons that touch must have the same vertices where they do."""
    parts, owners = shapely.get_parts(shapely.orient_polygons(shapes), return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    if not len(rings):
        return Edges(lines=rings, left=part, right=part)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    places, vertex = np.unique(points.view(complex).ravel(), return_inverse=True)
    first = np.flatnonzero((np.diff(ring) == 0) & (np.diff(vertex) != 0))
    start, end, ring = vertex[first], vertex[first + 1], ring[first]
    left = owners[part[ring]]

    # The polygon on the right has the same segment, backwards.
    forwards, backwards = start * len(places) + end, end * len(places) + start
    order = np.argsort(forwards)
    twin = order[np.searchsorted(forwards, backwards, sorter=order) % len(order)]
    right = np.where(forwards[twin] == backwards, left[twin], OUTSIDE)

    kept = np.flatnonzero((left < right) | (right == OUTSIDE))
    is_junction = np.bincount(np.concatenate([start[kept], end[kept]])) > 2
    kept = kept[_from_a_junction(ring[kept], is_junction[start[kept]])]
    opens = is_junction[start[kept]] | (np.diff(ring[kept], prepend=-1) != 0)
    line, closes = opens.cumsum() - 1, np.flatnonzero(np.append(opens[1:], True))
    along = places[np.insert(start[kept], closes + 1, end[kept[closes]])]
    lines = shapely.linestrings(
        along.real, along.imag, indices=np.insert(line, closes + 1, line[closes])
    )
    return Edges(lines=lines, left=left[kept[opens]], right=right[kept[opens]])


def _from_a_junction(ring: np.ndarray, at_junction: np.ndarray) -> np.ndarray:
    """The order that starts each ring at a junction, so that no line is cut where a ring closes."""
    passed = at_junction.cumsum()
    before_any = passed == (passed - at_junction)[np.searchsorted(ring, ring)]
    return np.argsort(2 * ring + before_any, kind="stable")
