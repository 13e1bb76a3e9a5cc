"""From the places that a pen has passed over, to shapes as mapping.gpkg keeps them."""

import numpy as np
import shapely

from terrasift.ground.outlines.longitudes import from_west
from terrasift.inputs.shapes.seam import cut_at_seam, unwrap
from terrasift.mapping.live.planes import on_body, on_plane
from terrasift.mapping.live.requests import RefusedError
from terrasift.pages.maps.views import View

# The page sends no edge as long as this, so a longer one has jumped the seam.
LONGEST_EDGE_DEG = 180
MOVED_EDGE_DEG = 2


def point_at(place: np.ndarray, west: float) -> shapely.Point:
    """In the longitudes from ``west``, as are the others."""
    return shapely.Point(from_west(place[0], west), place[1])


def line_through(places: np.ndarray, west: float) -> shapely.Geometry:
    """Cut where it crosses the seam."""
    line = unwrap(shapely.LineString(_in_one_turn(places, west)), LONGEST_EDGE_DEG)
    if not line.length:
        raise RefusedError("That line has no length. Draw it again.")
    cut = cut_at_seam(line, west)
    return shapely.line_merge(cut, directed=True)


def polygon_within(places: np.ndarray, west: float) -> shapely.Geometry:
    """It may cross itself or the seam, or go round a pole."""
    polygon = _enclosed(places, west)
    if not polygon.area:
        raise RefusedError("That polygon encloses nothing. Draw it again.")
    return polygon


def moved(shape: shapely.Geometry, plane: View, drag: np.ndarray, west: float) -> shapely.Geometry:
    """As it was dragged across a plane, from the first of two places to the second."""
    (from_x, to_x), (from_y, to_y) = on_plane(plane, *drag.T)

    def shifted(part: shapely.Geometry) -> np.ndarray:
        corners = shapely.get_coordinates(shapely.segmentize(part, MOVED_EDGE_DEG))
        x, y = on_plane(plane, *corners.T)
        places = np.column_stack(on_body(plane, x + to_x - from_x, y + to_y - from_y))
        if not np.isfinite(places).all():
            raise RefusedError("That would move it past a pole. Move it in the pole's own view.")
        return places

    def shifted_polygon(polygon: shapely.Geometry) -> shapely.Geometry:
        outer, *holes = (_enclosed(shifted(ring), west) for ring in shapely.get_rings(polygon))
        return shapely.difference(outer, shapely.union_all(holes)) if holes else outer

    parts, dimension = shapely.get_parts(shape), shapely.get_dimensions(shape)
    if dimension == 0:
        return point_at(shifted(parts[0])[0], west)
    if dimension == 1:
        lines = shapely.get_parts([line_through(shifted(part), west) for part in parts])
        return shapely.line_merge(shapely.multilinestrings(lines), directed=True)
    return shapely.union_all([shifted_polygon(part) for part in parts])


def _enclosed(places: np.ndarray, west: float) -> shapely.Geometry:
    ring = unwrap(shapely.Polygon(_in_one_turn(places, west)), LONGEST_EDGE_DEG)
    return cut_at_seam(shapely.make_valid(ring, method="structure", keep_collapsed=False), west)


def _in_one_turn(places: np.ndarray, west: float) -> np.ndarray:
    return np.column_stack([from_west(places[:, 0], west), places[:, 1].round(10)])
