"""The polygons of a draft: the mapper's own, untouched, and the drafted ground round them."""

from dataclasses import dataclass

import numpy as np
import shapely

from terrasift.ground.outlines.edges import OUTSIDE, Edges, edges_of
from terrasift.ground.outlines.longitudes import areas_km2
from terrasift.ground.outlines.polygons import Polygons
from terrasift.ground.outlines.specks import without_specks

DRAFTED = -1
# A few millimetres.
HAIRLINE_DEG = 3e-8


@dataclass(frozen=True)
class Coverage:
    """Polygons with no gaps or overlaps. One that is ``DRAFTED`` has an id; the others were drawn.

    ``drawn`` is each one's place among the mapper's polygons.
    """

    shapes: np.ndarray
    ids: np.ndarray
    drawn: np.ndarray


def coverage_of(
    drafted: Polygons,
    drawn: np.ndarray,
    marks: np.ndarray,
    least_km2: float,
    radius_m: float,
    west: float = -180,
) -> Coverage:
    """Where ``drawn`` polygons overlap, the first wins.

    What they leave of a drafted polygon joins its neighbour if it is under the least area, unless
    one of the mapper's ``marks`` touches it. It never joins a polygon of theirs: between them it
    stays, and outside them, as along a coast, it goes. Longitudes start at ``west``.
    """
    if not len(drawn):
        return Coverage(drafted.shapes, drafted.labels, np.full(len(drafted.labels), DRAFTED))
    faces, under, over = _overlaid(drafted.shapes, drawn)
    # Drawn polygons are told from drafted ones by a negative number, which also shields them here.
    shapes, groups = _dissolved(faces, np.where(over >= 0, -1 - over, drafted.labels[under]))
    # Rounding leaves hairlines between polygons that share an edge, as when they are reprojected.
    is_hairline = 2 * shapely.area(shapes) < HAIRLINE_DEG * shapely.length(shapes)
    if is_hairline.any():
        sizes, lowest = np.where(is_hairline, 0.0, 1.0), groups.min()
        joined = without_specks(groups - lowest, sizes, _touching(edges_of(shapes)), 0.5)
        shapes, groups = _dissolved(shapes, joined + lowest)
    edges, areas = edges_of(shapes), areas_km2(shapes, radius_m)
    touching = _touching(edges)
    # A piece that was not cut may be small for a reason: it may go on across the seam.
    is_fixed = ~np.isin(np.arange(len(shapes)), touching[(groups[touching] < 0).any(axis=1)])
    is_fixed[shapely.STRtree(marks).query(shapes, "intersects")[0]] = True
    joined = without_specks(groups, areas, touching, least_km2, is_fixed)
    is_alone = ~np.isin(np.arange(len(shapes)), touching[(groups[touching] >= 0).all(axis=1)])
    is_scrap = is_alone & ~is_fixed & (groups >= 0) & (areas < least_km2)
    is_scrap &= np.isin(np.arange(len(shapes)), edges.left[edges.right == OUTSIDE])
    is_scrap &= shapely.contains_properly(shapely.box(west, -90, west + 360, 90), shapes)
    shapes, groups = _dissolved(shapes[~is_scrap], joined[~is_scrap])
    return Coverage(shapes, np.maximum(groups, DRAFTED), np.maximum(-1 - groups, DRAFTED))


def _touching(edges: Edges) -> np.ndarray:
    return np.column_stack([edges.left, edges.right])[edges.right != OUTSIDE]


def _overlaid(drafted: np.ndarray, drawn: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The faces that two sets of polygons cut the ground into, and each one's place in both, or -1.

    The lines are noded together once, so the faces share their vertices exactly. A drawn polygon
    only gains a vertex where another line meets its edge.
    """
    lines = shapely.union_all(shapely.boundary(np.concatenate([drawn, drafted])))
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(lines)))
    inside = shapely.point_on_surface(faces)
    under, over = (_first_holder(shapes, inside) for shapes in (drafted, drawn))
    is_ground = (under >= 0) | (over >= 0)
    return faces[is_ground], under[is_ground], over[is_ground]


def _dissolved(faces: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The connected pieces of each group of faces, and the group of each."""
    order = np.argsort(groups, kind="stable")
    names, starts = np.unique(groups[order], return_index=True)
    joined = [_joined(faces[own]) for own in np.split(order, starts[1:])]
    pieces, place = shapely.get_parts(joined, return_index=True)
    return pieces, names[place]


def _joined(faces: np.ndarray) -> shapely.Geometry:
    if len(faces) == 1:
        return faces[0]
    # The union of a coverage is quick, but can leave a ring that touches itself.
    joined = shapely.coverage_union_all(faces)
    return joined if joined.is_valid else shapely.union_all(faces)


def _first_holder(shapes: np.ndarray, points: np.ndarray) -> np.ndarray:
    shape, point = shapely.STRtree(points).query(shapes, "covers")
    first = np.full(len(points), len(shapes))
    np.minimum.at(first, point, shape)
    return np.where(first < len(shapes), first, -1)
