"""The shapes of the mapper's rows, as they lie on the body."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from pyproj import Geod

from terrasift.inputs.shapes.lines import Lines
from terrasift.inputs.shapes.placing import LINE, POINT, POLYGON, place_parts
from terrasift.inputs.shapes.points import Points
from terrasift.inputs.shapes.polygons import Polygons

CIRCLE_CORNERS = 32
# On this sphere a metre is a degree of arc.
IN_DEGREES = Geod(a=180 / np.pi, b=180 / np.pi)


@dataclass(frozen=True)
class Drawn:
    """Single parts, each with its place among the shapes. Any off the body are left out."""

    points: Points
    lines: Lines
    polygons: Polygons

    @classmethod
    def of(cls, shapes: Sequence[shapely.Geometry | None] | np.ndarray) -> "Drawn":
        """From shapes in any longitudes, which may cross the seam."""
        parts = place_parts(np.fromiter(shapes, object, len(shapes)), None)
        dots, paths, areas = (
            ~parts.off_the_body() & (parts.kinds == kind) for kind in (POINT, LINE, POLYGON)
        )
        lon, lat = shapely.get_coordinates(parts.shapes[dots]).T
        rows = parts.rows[areas]
        return cls(
            points=Points(lon % 360, lat, parts.rows[dots]),
            lines=Lines(parts.shapes[paths], parts.rows[paths]),
            polygons=Polygons(parts.shapes[areas], rows, parts.planes[areas], rows),
        )


def circles(
    centres: Points, radius_deg: float | np.ndarray, west: float, corners: int = CIRCLE_CORNERS
) -> np.ndarray:
    """Circles on the ground, in longitudes from ``west``."""
    bearings = np.linspace(0, 360, corners, endpoint=False)
    lon, lat, bearing = np.broadcast_arrays(centres.lon[:, None], centres.lat[:, None], bearings)
    radii = np.ones(lon.shape) * np.reshape(radius_deg, (-1, 1))
    lon, lat, _ = IN_DEGREES.fwd(lon, lat, bearing, radii)
    return Drawn.of(shapely.polygons(np.stack([lon, lat], axis=-1))).polygons.in_degrees(west)


def first_holder(shapes: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The place of the first shape that covers each point, or -1."""
    shape, point = shapely.STRtree(points).query(shapes, "covers")
    first = np.full(len(points), len(shapes))
    np.minimum.at(first, point, shape)
    return np.where(first < len(shapes), first, -1)
