"""Polygons in degrees, redrawn so that they mean on a plane what they mean on the sphere."""

import numpy as np
import shapely
from pyproj import Proj


def unwrap(polygon: shapely.Polygon) -> list[shapely.Polygon]:
    """The outer ring and then each hole, as filled shapes with no jump at the seam.

    An edge goes the short way round, unless it is the side of a belt or cap that spans all 360
    degrees. A ring that circles the body encloses the nearer pole. Longitudes may leave the
    file's range, so points must be tried a turn either way.
    """
    return [_unwrap(shapely.get_coordinates(ring)) for ring in shapely.get_rings(polygon)]


def jumps_the_edge(polygon: shapely.Polygon, projection: Proj) -> bool:
    """Whether a projected outline leaves one side of the map and comes back at the other.

    The middle of such an edge lies the long way round between its ends. The sides of a belt that
    spans the map, and edges that run along or over a pole, are not jumps.
    """
    points = shapely.get_coordinates(polygon.exterior)
    lon, lat = _degrees(points, projection).T
    with np.errstate(invalid="ignore"):
        step = (np.diff(lon) + 180) % 360 - 180
        long = np.abs(np.diff(points[:, 0])) > np.ptp(points[:, 0]) / 4
        if not (suspect := long & (np.abs(step) > 1e-3) & (np.abs(lat[1:]) < 89.99)).any():
            return False
        middle = _degrees((points[1:] + points[:-1])[suspect] / 2, projection)[:, 0]
        astray = (middle - lon[:-1][suspect] - step[suspect] / 2 + 180) % 360 - 180
        return bool((np.abs(astray) > 120).any() and np.isfinite(lon).all())


def unproject(polygon: shapely.Polygon, projection: Proj) -> shapely.Polygon:
    """The same corners, in degrees."""
    return shapely.transform(polygon, lambda xy: _degrees(xy, projection))


def _degrees(points: np.ndarray, projection: Proj) -> np.ndarray:
    return np.column_stack(projection(points[:, 0], points[:, 1], inverse=True))


def _unwrap(points: np.ndarray) -> shapely.Polygon:
    distinct = points[np.append(True, np.diff(points, axis=0).any(axis=1))]
    lon, lat = (distinct if len(distinct) > 3 else points).T
    step = np.diff(lon)
    meridional = np.abs(step) < 1e-6
    spans_all = (np.abs(np.abs(step) - 360) < 1e-3) & (
        np.roll(meridional, 1) | np.roll(meridional, -1)
    )
    along_pole = (np.abs(lat[1:]) == 90) & (lat[1:] == lat[:-1])
    turns = np.where(spans_all | along_pole, 0, np.rint(step / 360))
    lon = lon - 360 * np.append(0, turns.cumsum())
    if turns.sum():
        pole = np.copysign(90, np.trapezoid(lat, lon) / (lon[-1] - lon[0]))
        lon, lat = np.append(lon, [lon[-1], lon[0]]), np.append(lat, [pole, pole])
    return shapely.Polygon(np.column_stack([lon, lat]))
