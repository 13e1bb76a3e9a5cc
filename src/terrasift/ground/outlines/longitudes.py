"""Shapes in degrees: moving them to a study's longitudes, and their areas."""

from collections.abc import Sequence

import numpy as np
import shapely


def from_west(lon: np.ndarray, west: float) -> np.ndarray:
    """Longitudes from ``west`` to ``west`` + 360."""
    return ((lon - west) % 360 + west).round(10)


def framed(shapes: np.ndarray, west: float) -> np.ndarray:
    """Moved by whole turns to lie from ``west`` to ``west`` + 360, and cut at those edges."""
    shapes = np.array(shapes, dtype=object)
    left, _, right, _ = shapely.bounds(shapes).T
    turns = np.nan_to_num(np.floor((left - west) / 360 + 1e-12))
    points, owners = shapely.get_coordinates(shapes, return_index=True)
    points[:, 0] -= 360 * turns[owners]
    # Rounding makes edges that should meet do so exactly.
    shapes = shapely.set_coordinates(shapes, points.round(10))
    frame = shapely.box(west, -90, west + 360, 90)
    for i in np.flatnonzero(right - 360 * turns > west + 360 + 1e-9):
        wrapped = shapely.transform(shapes[i], lambda xy: (xy - (360, 0)).round(10))
        parts = shapely.get_parts(shapely.intersection([shapes[i], wrapped], frame))
        parts = parts[shapely.get_dimensions(parts) == shapely.get_dimensions(shapes[i])]
        whole = shapely.union_all(parts[~shapely.is_empty(parts)])
        shapes[i] = shapely.line_merge(whole) if whole.geom_type == "MultiLineString" else whole
    return shapes


def areas_km2(shapes: np.ndarray | Sequence[shapely.Geometry], radius_m: float) -> np.ndarray:
    """The area on a sphere of polygons whose edges are short."""

    def equal_area(points: np.ndarray) -> np.ndarray:
        return np.column_stack([np.radians(points[:, 0]), np.sin(np.radians(points[:, 1]))])

    flat = shapely.transform(np.array(shapes, dtype=object), equal_area)
    return shapely.area(flat) * (radius_m / 1000) ** 2
