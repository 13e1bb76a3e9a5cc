"""Shapes in degrees, redrawn so that they mean on a plane what they mean on the sphere."""

import numpy as np
import shapely
import shapely.affinity
from pyproj import Proj

# A GIS draws a box from -100 to 100 as 200 degrees wide, and means one from 170 to -170 as 20.
LONGEST_EDGE_DEG = 270
POLYGON = shapely.GeometryType.POLYGON


def unwrap(shape: shapely.Geometry, longest_deg: float = LONGEST_EDGE_DEG) -> shapely.Geometry:
    """A line or polygon with no jump at the seam, or the same object if it had none.

    An edge of over ``longest_deg`` goes the short way round, unless it is the side of a belt or cap
    that spans all 360 degrees. A ring that circles the body encloses the nearer pole. Longitudes
    may leave the file's range, so points must be tried a turn either way.
    """
    is_polygon = shapely.get_type_id(shape) == POLYGON
    paths = [
        shapely.get_coordinates(p) for p in (shapely.get_rings(shape) if is_polygon else [shape])
    ]
    redrawn = [_unwrap(points, longest_deg, is_polygon) for points in paths]
    if all(new is old for new, old in zip(redrawn, paths, strict=True)):
        return shape
    return shapely.Polygon(redrawn[0], redrawn[1:]) if is_polygon else shapely.LineString(*redrawn)


def edges_of(paths: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each edge of some lines or rings starts and ends, and the place of its path."""
    points, owners = shapely.get_coordinates(paths, return_index=True)
    joined = owners[1:] == owners[:-1]
    return points[:-1][joined], points[1:][joined], owners[1:][joined]


def jump_the_edge(paths: np.ndarray, projection: Proj) -> np.ndarray:
    """Which projected lines or rings leave one side of the map and come back at the other.

    The middle of such an edge lies the long way round between its ends. The sides of a belt that
    spans the map, and edges that run along or over a pole, are not jumps.
    """
    start, end, owners = edges_of(paths)
    west, _, east, _ = shapely.bounds(paths).T
    long = np.abs(end - start)[:, 0] > (east - west)[owners] / 4
    start, end, owners = start[long], end[long], owners[long]
    (first, _), (last, lat), (middle, _) = (
        _degrees(points, projection).T for points in (start, end, (start + end) / 2)
    )
    with np.errstate(invalid="ignore"):
        step = (last - first + 180) % 360 - 180
        astray = (middle - first - step / 2 + 180) % 360 - 180
    is_short = (np.abs(step) > 1e-3) & (np.abs(step) < 360 - LONGEST_EDGE_DEG)
    jumps = is_short & (np.abs(lat) < 89.99) & (np.abs(astray) > 120)
    return np.isin(np.arange(len(paths)), owners[jumps])


def unproject(shape: shapely.Geometry, projection: Proj) -> shapely.Geometry:
    """The same corners in degrees, unwrapped. Any that lie off the body repeat the one before."""

    def corners(points: np.ndarray) -> np.ndarray:
        degrees = _degrees(points, projection)
        known = np.flatnonzero(np.isfinite(degrees).all(axis=1))
        before = np.searchsorted(known, np.arange(len(points)), side="right") - 1
        return degrees[known[np.maximum(before, 0)]] if known.size else np.full(points.shape, 1e9)

    if shapely.get_type_id(shape) != POLYGON:
        return unwrap(shapely.transform(shape, corners), 180)
    outer, *holes = (corners(shapely.get_coordinates(ring)) for ring in shapely.get_rings(shape))
    return unwrap(shapely.Polygon(outer, holes), 180)


def cut_at_seam(shape: shapely.Geometry, west: float) -> shapely.Geometry:
    """A valid, unwrapped shape, with each piece moved to between ``west`` and a turn east of it."""
    left, _, right, _ = shape.bounds
    if shape.is_empty or west <= left <= right <= west + 360:
        return shape
    world, dimension = shapely.box(west, -91, west + 360, 91), shapely.get_dimensions(shape)
    turns = range(int((left - west) // 360), int((right - west) // 360) + 1)
    pieces = shapely.get_parts([world & shapely.affinity.translate(shape, -360 * n) for n in turns])
    return shapely.union_all(pieces[shapely.get_dimensions(pieces) == dimension])


def _degrees(points: np.ndarray, projection: Proj) -> np.ndarray:
    return np.column_stack(projection(points[:, 0], points[:, 1], inverse=True))


def _unwrap(points: np.ndarray, longest_deg: float, is_ring: bool) -> np.ndarray:
    distinct = points[np.append(True, np.diff(points, axis=0).any(axis=1))]
    lon, lat = (distinct if len(distinct) > 3 else points).T
    step = np.diff(lon)
    meridional = np.abs(step) < 1e-6
    is_side = np.roll(meridional, 1) | np.roll(meridional, -1) | (len(step) == 1)
    is_whole_turn = np.abs(np.abs(step) - 360) < 1e-3
    along_pole = (np.abs(lat[1:]) == 90) & (lat[1:] == lat[:-1])
    jumps = np.where(is_whole_turn, ~is_side, (np.abs(step) > longest_deg) & (np.abs(step) < 360))
    if not (turns := np.sign(step) * (jumps & ~along_pole)).any():
        return points
    lon = lon - 360 * np.append(0, turns.cumsum())
    if is_ring and turns.sum():
        pole = np.copysign(90, np.trapezoid(lat, lon) / (lon[-1] - lon[0]))
        lon, lat = np.append(lon, [lon[-1], lon[0]]), np.append(lat, [pole, pole])
    return np.column_stack([lon, lat])
