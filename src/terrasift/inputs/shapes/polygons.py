"""Polygons, and the ground that they cover."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from terrasift.inputs.body import stated_radius_m
from terrasift.inputs.coordinates import Extent, directions, projection
from terrasift.inputs.rasters.raster import Placement
from terrasift.inputs.shapes.points import Points
from terrasift.inputs.shapes.seam import cut_at_seam, unproject

NO_RANK = np.iinfo(np.int32).max
# Over this arc, an edge that is straight in a projection is as good as straight in degrees.
STRAIGHT_DEG = 0.05
# The width of a circle as large, over the length. A square has 0.8, and so has an oval of 3 by 2.
LEAST_ROUNDNESS = 0.81


@dataclass(frozen=True)
class Discs:
    """Polygons as the circles that they draw, or else as circles of their area."""

    centres: Points
    diameter_deg: np.ndarray
    is_round: np.ndarray


@dataclass(frozen=True)
class Polygons:
    """Single polygons, and the row that each is from.

    Each is drawn in its ``planes``: a projection's WKT, or nothing for unwrapped degrees. Points
    are taken to the polygons' coordinates, so no ring is cut or repaired to find what it covers.
    Where they overlap the smaller wins, and between equals the lower of ``ties``.
    """

    parts: np.ndarray
    rows: np.ndarray
    planes: np.ndarray
    ties: np.ndarray

    @classmethod
    def from_wkb(cls, parts: list[str], planes: list[str]) -> "Polygons":
        """Each as a row of its own."""
        rows = np.arange(len(parts))
        return cls(shapely.from_wkb(parts), rows, np.array(planes, dtype=object), rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: np.ndarray) -> "Polygons":
        return Polygons(self.parts[which], self.rows[which], self.planes[which], self.ties[which])

    @cached_property
    def order(self) -> np.ndarray:
        """The parts, from the one that wins every overlap."""
        outer = shapely.polygons(shapely.get_exterior_ring(self.parts))
        areas = shapely.area(outer)
        for plane, own in self._by_plane():
            if plane:
                areas[own] /= degree_in(plane) ** 2
            else:
                areas[own] *= np.cos(np.radians(shapely.get_y(shapely.centroid(outer[own]))))
        return np.lexsort((self.ties, areas))

    def rows_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The row that covers each point, or -1."""
        ranks = np.full(len(lon), len(self))
        for plane in self._planes:
            ranks = np.minimum(ranks, plane.ranks_at(lon, lat))
        return np.append(self.rows[self.order], -1)[ranks]

    def extent(self) -> Extent:
        """The box in degrees that holds them."""
        first, *others = (plane.extent() for plane in self._planes)
        for box in others:
            first = Extent(0, min(first.south, box.south), 360, max(first.north, box.north))
        return first

    def inner_points(self) -> Points:
        """One inside each part."""
        inner = shapely.point_on_surface(self.parts)
        lon, lat = shapely.get_x(inner), shapely.get_y(inner)
        for plane, own in self._by_plane():
            if plane:
                lon[own], lat[own] = projection(plane)(lon[own], lat[own], inverse=True)
        return Points(lon % 360, lat, self.rows)

    def discs(self) -> Discs:
        """Each row's centre of area and width.

        Half the sum of the cross products of a ring's corners points at its centre, and is as
        long as its area seen from above. It knows no seam, so a crater cut in two is one.
        """
        rows, place = np.unique(self.rows, return_inverse=True)
        total, outlines = np.zeros((len(rows), 3)), []
        for plane, own in self._by_plane():
            parts = shapely.segmentize(self.parts[own], degree_in(plane))
            rings = shapely.get_exterior_ring(shapely.orient_polygons(parts))
            xy, owners = shapely.get_coordinates(rings, return_index=True)
            x, y = xy.T
            corners = directions(*(projection(plane)(x, y, inverse=True) if plane else (x, y)))
            joined = np.flatnonzero(owners[1:] == owners[:-1])
            halves = np.cross(corners[joined], corners[joined + 1] - corners[joined]) / 2
            np.add.at(total, place[own][owners[joined]], halves)
            outlines.append((place[own][owners], corners))
        area = np.linalg.norm(total, axis=1)
        centres, flat = Points.toward(total, rows), ~(area > 0)
        if flat.any():
            inner = self[np.unique(self.rows, return_index=True)[1][flat]].inner_points()
            centres.lon[flat], centres.lat[flat] = inner.lon, inner.lat
        radius = np.arcsin(np.sqrt(np.minimum(area / np.pi, 1)))
        nearest, farthest = np.full(len(rows), np.pi), np.zeros(len(rows))
        middles = directions(centres.lon, centres.lat)
        for owners, corners in outlines:
            reach = 2 * np.arcsin(np.linalg.norm(corners - middles[owners], axis=1) / 2)
            np.minimum.at(nearest, owners, reach)
            np.maximum.at(farthest, owners, reach)
        is_round = radius > LEAST_ROUNDNESS * farthest
        # A circle is drawn with its corners on it, and so holds less than its own area.
        radius = np.where(is_round & (nearest > 0.99 * farthest), (nearest + farthest) / 2, radius)
        return Discs(centres, 2 * np.degrees(radius), is_round)

    def in_degrees(self, west: float = -180) -> np.ndarray:
        """Each part as a valid shape, cut at the seam to lie within a turn east of ``west``."""
        found = np.empty(len(self), dtype=object)
        for i, (part, plane) in enumerate(zip(self.parts, self.planes, strict=True)):
            drawn = straightened(part, plane) if plane else part
            if drawn.is_valid:
                found[i] = cut_at_seam(drawn, west)
                continue
            rings = shapely.make_valid(_filled(drawn), method="structure", keep_collapsed=False)
            outer, *holes = (cut_at_seam(ring, west) for ring in rings)
            found[i] = outer - shapely.union_all(holes) if holes else outer
        return found

    def _by_plane(self) -> list[tuple[str, np.ndarray]]:
        return [(plane, self.planes == plane) for plane in dict.fromkeys(self.planes)]

    @cached_property
    def _planes(self) -> list["_Plane"]:
        ranked = list(enumerate(self.order))
        return [
            _Plane(plane, {rank: _filled(self.parts[i]) for rank, i in ranked if own[i]})
            for plane, own in self._by_plane()
        ]


def degree_in(plane: str) -> float:
    """A degree of arc in the units of a projection, or 1 for none."""
    if not plane:
        return 1.0
    crs = projection(plane).crs
    return float(np.radians(stated_radius_m(crs)) / crs.axis_info[0].unit_conversion_factor)


def straightened(shape: shapely.Geometry, plane: str) -> shapely.Geometry:
    """A projected line or polygon in unwrapped degrees, with corners enough to keep its course."""
    return unproject(shapely.segmentize(shape, STRAIGHT_DEG * degree_in(plane)), projection(plane))


class _Plane:
    """Polygons drawn in one projection, or in degrees, by their rank in the whole map."""

    def __init__(self, projected: str, shapes: dict[int, list[shapely.Polygon]]) -> None:
        self._projected, self._shapes = projected, list(shapes.items())
        self._bounds = shapely.bounds([rings[0] for rings in shapes.values()])

    def ranks_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        x, y = projection(self._projected)(lon, lat) if self._projected else (lon % 360.0, lat)
        order = np.argsort(y)
        x, y, ranks = x[order], y[order], np.full(len(order), NO_RANK, dtype=np.int32)
        first = np.searchsorted(y, self._bounds[:, 1])
        stop = np.searchsorted(y, self._bounds[:, 3], side="right")
        (west, east), low, high = (
            self._bounds[:, ::2].T,
            x.min(initial=np.inf),
            x.max(initial=-np.inf),
        )
        # In degrees, a polygon is reached if some whole turn brings it among the points.
        is_aside = (east < low) | (west > high)
        if not self._projected:
            is_aside = np.floor((east - low) / 360) < np.ceil((west - high) / 360)
        for i in np.flatnonzero((stop > first) & ~is_aside):
            (rank, (outer, *holes)), rows = self._shapes[i], slice(first[i], stop[i])
            is_near = self._is_between(x[rows], west[i], east[i])
            open_points = first[i] + np.flatnonzero(is_near & (ranks[rows] == NO_RANK))
            inside = open_points[self._covers(outer, x[open_points], y[open_points])]
            for hole in holes:
                inside = inside[~self._covers(hole, x[inside], y[inside])]
            ranks[inside] = rank
        found = np.empty_like(ranks)
        found[order] = ranks
        return found

    def extent(self) -> Extent:
        (west, south), (east, north) = self._bounds[:, :2].min(0), self._bounds[:, 2:].max(0)
        box = Placement(
            self._projected, west, north, (east - west) / 256, (north - south) / 256, 256, 256
        )
        return box.extent()

    def _is_between(self, x: np.ndarray, west: float, east: float) -> np.ndarray:
        is_between = np.zeros(len(x), dtype=bool)
        for shift in self._shifts(west, east):
            is_between |= (x >= west - shift) & (x <= east - shift)
        return is_between

    def _shifts(self, west: float, east: float) -> range:
        """The whole turns that bring a span of longitudes onto the points."""
        if self._projected:
            return range(1)
        return range(360 * int(west // 360), 360 * int(east // 360) + 1, 360)

    def _covers(self, ring: shapely.Polygon, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        west, south, east, north = ring.bounds
        inside, level = np.zeros(len(x), dtype=bool), (y >= south) & (y <= north)
        for shift in self._shifts(west, east):
            near = np.flatnonzero(level & (x >= west - shift) & (x <= east - shift))
            if near.size:
                shapely.prepare(ring)
                inside[near] |= shapely.intersects_xy(ring, x[near] + shift, y[near])
        return inside


def _filled(polygon: shapely.Polygon) -> list[shapely.Polygon]:
    return list(shapely.polygons(shapely.get_rings(polygon)))
