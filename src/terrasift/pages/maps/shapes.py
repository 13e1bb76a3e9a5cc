"""Polygons in degrees on a view: as lines for the page's map, and as pixels for a figure."""

import numpy as np
import shapely
from rasterio.features import rasterize

from terrasift.ground.outlines.edges import edges_of
from terrasift.ground.outlines.longitudes import framed
from terrasift.pages.maps.views import POLAR_LATITUDE, View

FULL_SIDE, LONGEST_EDGE_DEG = 2**16 - 1, 1.0


def lines_on(view: View, shapes: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    """Where each line starts, its points, and the label on its left less that on its right."""
    shapes, labels = _within(view, shapes, labels)
    edges, values = edges_of(shapes), np.append(labels + 1, 0)
    lines = shapely.segmentize(edges.lines, LONGEST_EDGE_DEG)
    points = _placed(view, shapely.get_coordinates(lines))
    return {
        "starts": np.append(0, shapely.get_num_coordinates(lines).cumsum()).astype("<i4"),
        "steps": (values[edges.left] - values[edges.right]).astype("<i4"),
        "points": np.rint(FULL_SIDE * points.clip(0, 1)).astype("<u2"),
    }


def painted(view: View, shapes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The label under each pixel, or -1."""
    shapes, labels = _within(view, shapes, labels)
    shapes = shapely.transform(
        shapely.segmentize(shapes, LONGEST_EDGE_DEG),
        lambda points: _placed(view, points) * view.shape[::-1],
    )
    return rasterize(zip(shapes, labels, strict=True), view.shape, fill=-1, dtype="int16")


def _within(view: View, shapes: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if view.kind == "eqearth":
        shapes = framed(shapes, -180)
    elif view.is_cap:
        south, north = sorted(np.copysign([POLAR_LATITUDE, 91], view.lat))
        shapes = shapely.clip_by_rect(shapes, -720, south, 720, north)
    # shapely 2.1 cannot take apart a read-only array, which pandas 3 gives.
    shapes, owners = shapely.get_parts(np.array(shapes), return_index=True)
    has_area = shapely.area(shapes) > 0
    return shapes[has_area], labels[owners[has_area]]


def _placed(view: View, points: np.ndarray) -> np.ndarray:
    """From 0 to 1, across and down."""
    (left, right, bottom, top), (x, y) = view.bounds, view.projection(*points.T)
    return np.column_stack([(x - left) / (right - left), (top - y) / (top - bottom)])
