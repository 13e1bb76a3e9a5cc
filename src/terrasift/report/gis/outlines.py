"""Sites and clusters as polygons in degrees, cut where the map's longitudes end."""

import numpy as np
import shapely
from pyproj import Geod

from terrasift.findings.audit.contact_lines import Trace
from terrasift.ground.sites.footprints import Cells, Footprints, Squares
from terrasift.inputs.coordinates import extent_of_points

# Edges along parallels need vertices to stay curved when a GIS reprojects them.
LONGEST_EDGE_DEG = 2.0
POINTS_PER_SIDE = 8


def western_edge(ground: Footprints) -> float:
    """Longitudes run from -180 to 180, unless that would cut a regional study in two."""
    box = extent_of_points(ground.lon, ground.lat)
    margin = ground.size_deg / max(np.cos(np.radians(np.abs(ground.lat).max())), 1e-6)
    return 0 if 0 < box.west - margin < 180 < box.east + margin < 360 else -180


def contact_outline(trace: Trace, west: float) -> shapely.Geometry:
    """A contact's lines, none of which crosses 0 or 180."""
    east_ends = np.maximum.reduceat(
        trace.points[:, 0], np.flatnonzero(np.diff(trace.lines, prepend=-1))
    )
    turns = (east_ends > west + 360 + 1e-9)[trace.lines]
    points = trace.points - np.outer(turns, (360, 0))
    return shapely.multilinestrings(shapely.linestrings(points, indices=trace.lines))


def site_outlines(ground: Footprints, west: float) -> np.ndarray:
    """Each site's polygon, with longitudes from ``west`` to ``west`` + 360."""
    if isinstance(ground, Squares):
        return _framed(_squares(ground), west)
    return _framed(shapely.box(*ground.grid.bounds(ground.sites)), west)


def cluster_outlines(
    ground: Footprints, outlines: np.ndarray, labels: np.ndarray, numbers: list[int], west: float
) -> list[shapely.Geometry]:
    """The union of each cluster's sites."""
    if isinstance(ground, Cells):
        # Joining each band's runs of sites first leaves the union far less to do.
        bands = ground.grid.band_of(ground.sites)
        breaks = (np.diff(ground.sites) != 1) | (np.diff(labels) != 0) | (np.diff(bands) != 0)
        first, last = np.flatnonzero([True, *breaks]), np.flatnonzero([*breaks, True])
        left, south, right, north = ground.grid.bounds(ground.sites)
        runs = shapely.box(left[first], south[first], right[last], north[first])
        outlines, labels = _framed(runs, west), labels[first]
    return [shapely.union_all(outlines[labels == n]) for n in numbers]


def _framed(shapes: np.ndarray, west: float) -> np.ndarray:
    """Moved by whole turns into the frame, and split where they cross its edge."""
    points, owners = shapely.get_coordinates(shapes, return_index=True)
    turns = np.floor((shapely.bounds(shapes)[:, 0] - west) / 360 + 1e-12)
    points[:, 0] -= 360 * turns[owners]
    # Rounding makes edges that should meet do so exactly.
    shapes = shapely.set_coordinates(shapes.copy(), points.round(10))
    frame = shapely.box(west, -90, west + 360, 90)
    for i in np.flatnonzero(shapely.bounds(shapes)[:, 2] > west + 360):
        wrapped = shapely.transform(shapes[i], lambda xy: (xy - (360, 0)).round(10))
        parts = shapely.get_parts(shapely.intersection([shapes[i], wrapped], frame))
        shapes[i] = shapely.union_all(parts[shapely.area(parts) > 0])
    return shapely.segmentize(shapes, LONGEST_EDGE_DEG)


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
