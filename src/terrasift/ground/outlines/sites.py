"""Sites as polygons in degrees."""

import numpy as np
import shapely
from pyproj import Geod

from terrasift.ground.outlines.longitudes import framed
from terrasift.ground.sites.footprints import Footprints, Squares

# Edges along parallels need vertices to stay curved when a GIS reprojects them.
LONGEST_EDGE_DEG = 2.0
POINTS_PER_SIDE = 8


def site_outlines(ground: Footprints, west: float) -> np.ndarray:
    """Each site's polygon, with longitudes from ``west`` to ``west`` + 360."""
    if isinstance(ground, Squares):
        shapes = _squares(ground)
    else:
        shapes = shapely.box(*ground.grid.bounds(ground.sites))
    return shapely.segmentize(framed(shapes, west), LONGEST_EDGE_DEG)


def _squares(ground: Squares) -> np.ndarray:
    side = np.linspace(-1, 1, POINTS_PER_SIDE, endpoint=False) + 1j
    rim = np.concatenate([side * (-1j) ** turn for turn in range(4)])
    from_lon, from_lat, bearings, arcs = np.broadcast_arrays(
        ground.lon[:, None],
        ground.lat[:, None],
        np.degrees(np.arctan2(rim.real, rim.imag)),
        np.abs(rim) * np.radians(ground.size_deg) / 2,
    )
    lon, lat, _ = Geod(a=1, f=0).fwd(from_lon, from_lat, bearings, arcs)
    lon = np.unwrap(lon, period=360)
    shapes = shapely.polygons(np.stack([lon, lat], axis=-1))
    for i in np.flatnonzero(np.abs(lon[:, -1] - lon[:, 0]) > 180):
        # The rim goes round a pole, so the polygon has to be closed along it.
        pole = np.copysign(90, ground.lat[i])
        end = lon[i, 0] + np.copysign(360, lon[i, -1] - lon[i, 0])
        closing = [(end, lat[i, 0]), (end, pole), (lon[i, 0], pole)]
        shapes[i] = shapely.Polygon([*zip(lon[i], lat[i], strict=True), *closing])
    return shapely.make_valid(shapes, method="structure", keep_collapsed=False)
