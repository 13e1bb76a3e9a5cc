"""From the shapes in a file, single or multiple and in any projection, to parts on the body."""

from dataclasses import dataclass

import numpy as np
import shapely
from pyproj import CRS

from terrasift.inputs.coordinates import degrees_from_metres, is_cylindrical, projection
from terrasift.inputs.shapes import seam
from terrasift.inputs.shapes.polygons import straightened

KINDS = ("point", "line", "polygon")
POINT, LINE, POLYGON = range(3)


@dataclass(frozen=True)
class Parts:
    """Single shapes, with each one's row, place in ``KINDS``, and projection if it keeps one.

    ``crossed`` says which had an edge that was taken the short way round.
    """

    shapes: np.ndarray
    rows: np.ndarray
    kinds: np.ndarray
    planes: np.ndarray
    crossed: np.ndarray

    def off_the_body(self) -> np.ndarray:
        """Which have coordinates that are no longitudes and latitudes."""
        bounds = np.abs(shapely.bounds(self.shapes))
        most_lat = np.where(self.kinds == POINT, 90, 90.5)
        in_range = (bounds[:, ::2].max(axis=1) <= 1080) & (bounds[:, 1::2].max(axis=1) <= most_lat)
        return ~np.where(self.planes == "", in_range, np.isfinite(bounds).all(axis=1))


def place_parts(shapes: np.ndarray, crs: CRS | None) -> Parts:
    """Points and lines come to degrees. A projected polygon does if it jumps the map's edge."""
    # shapely 2.1 cannot take apart a read-only array, which pandas 3 gives.
    shapes = np.array(shapes)
    rows = np.arange(len(shapes))
    while (shapely.get_type_id(shapes) > shapely.GeometryType.POLYGON).any():
        shapes, within = shapely.get_parts(shapes, return_index=True)
        rows = rows[within]
    drawn = ~(shapely.is_missing(shapes) | shapely.is_empty(shapes))
    shapes, rows = shapes[drawn], rows[drawn]
    kinds, planes = shapely.get_dimensions(shapes), np.full(len(shapes), "", dtype=object)
    crossed = np.zeros(len(shapes), dtype=bool)
    if crs and is_cylindrical(crs):
        grid = degrees_from_metres(crs)
        shapes = shapely.transform(shapes, lambda xy: xy * (grid.a, grid.e) + (grid.c, grid.f))
    elif crs and crs.is_projected:
        to_plane, points = projection(wkt := crs.to_wkt()), kinds == POINT
        x, y = shapely.get_coordinates(shapes[points]).T
        shapes[points] = shapely.points(*to_plane(x, y, inverse=True))
        paths = np.where(kinds == POLYGON, shapely.get_exterior_ring(shapes), shapes)
        crossed[~points] = seam.jump_the_edge(paths[~points], to_plane)
        for i in np.flatnonzero(crossed | (kinds == LINE)):
            part = shapes[i]
            shapes[i] = seam.unproject(part, to_plane) if crossed[i] else straightened(part, wkt)
        planes[(kinds == POLYGON) & ~crossed] = wkt
        return Parts(shapes, rows, kinds, planes, crossed)
    west, _, east, _ = shapely.bounds(shapes).T
    for i in np.flatnonzero(east > west + seam.LONGEST_EDGE_DEG):
        unwrapped = seam.unwrap(shapes[i])
        shapes[i], crossed[i] = unwrapped, unwrapped is not shapes[i]
    return Parts(shapes, rows, kinds, planes, crossed)
