"""A geologic map of polygons."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from terrasift.errors import InputError
from terrasift.inputs.body import stated_radius_m
from terrasift.inputs.coordinates import Extent, degrees_from_metres, is_cylindrical, projection
from terrasift.inputs.field_names import find_name
from terrasift.inputs.maps.rings import jumps_the_edge, unproject, unwrap
from terrasift.inputs.maps.unit import DESCRIPTION_FIELDS, Unit
from terrasift.inputs.maps.vector_files import read_layer
from terrasift.inputs.rasters.raster import Placement

NO_RANK = np.iinfo(np.int32).max


class PolygonMap:
    """Units by polygon. Where polygons overlap the smaller wins, whatever their order.

    Points are taken to the map's coordinates, not polygons to the DEM's, so no ring is cut or
    repaired. ``crs`` is None for degrees on an unstated body, as in GeoJSON. With no
    ``unit_field`` all polygons are one unit.
    """

    def __init__(self, path: Path, unit_field: str | None, layer: str | None) -> None:
        frame, field, self.crs = read_layer(path, unit_field, layer)
        stated = frame[field] if field else ["all"] * len(frame)
        symbols = np.array([_as_text(value) for value in stated], dtype=object)
        described = find_name(list(frame.columns), *DESCRIPTION_FIELDS)
        descriptions = dict(zip(symbols, frame[described], strict=True)) if described else {}
        names = sorted(set(symbols) - {""})
        self.units = [Unit(name, _as_text(descriptions.get(name))) for name in names]

        parts, rows = _polygons_of(frame.geometry.to_numpy())
        named = symbols[rows] != ""
        if not named.any():
            where = f" with a unit in '{field}'" if field else ""
            raise InputError(f"{path}: has no polygon{where}. Check that it is the right file.")
        unnamed = len(np.unique(rows[~named]))
        self.note = f"{unnamed:,} polygons have no unit, and were left out." if unnamed else ""
        codes = np.searchsorted(np.array(names, dtype=object), symbols[rows[named]])
        planes, shapes, areas = zip(*self._shapes_of(parts[named], path), strict=True)
        order = np.lexsort((codes, areas))
        self._codes = np.append(codes[order], -1).astype(np.int32)
        self._planes = [
            _Plane(plane, {rank: shapes[i] for rank, i in enumerate(order) if planes[i] == plane})
            for plane in dict.fromkeys(planes)
        ]

    def codes_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The index in ``units`` at each point, or -1."""
        ranks = np.minimum.reduce([plane.ranks_at(lon, lat) for plane in self._planes])
        return self._codes[np.minimum(ranks, len(self._codes) - 1)]

    def extent(self) -> Extent:
        """The box in degrees that holds the map."""
        first, *others = (plane.extent() for plane in self._planes)
        for box in others:
            first = Extent(0, min(first.south, box.south), 360, max(first.north, box.north))
        return first

    def _shapes_of(
        self, parts: np.ndarray, path: Path
    ) -> list[tuple[str, list[shapely.Polygon], float]]:
        """Each polygon's projection (none for degrees), rings, and rough area in square degrees."""
        crs = self.crs
        if crs and is_cylindrical(crs):
            grid = degrees_from_metres(crs)
            parts = shapely.transform(parts, lambda xy: xy * (grid.a, grid.e) + (grid.c, grid.f))
        elif crs and crs.is_projected:
            wkt = crs.to_wkt()
            degree = np.radians(stated_radius_m(crs)) / crs.axis_info[0].unit_conversion_factor
            return [
                _in_degrees(unproject(part, projection(wkt)))
                if jumps_the_edge(part, projection(wkt))
                else (wkt, rings := _filled(part), rings[0].area / degree**2)
                for part in parts
            ]
        if np.abs(shapely.bounds(parts)[:, 1::2]).max() > 90.5:
            raise InputError(
                f"{path}: its coordinates are not degrees of longitude and latitude, in that "
                "order. Export it as a GeoPackage with its true coordinate system."
            )
        return [_in_degrees(part) for part in parts]


class _Plane:
    """Polygons drawn in one projection, or in degrees, by their rank in the whole map."""

    def __init__(self, projected: str, shapes: dict[int, list[shapely.Polygon]]) -> None:
        self._projected, self._shapes = projected, list(shapes.items())
        self._bounds = shapely.bounds([rings[0] for rings in shapes.values()])

    def ranks_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        x, y = projection(self._projected)(lon, lat) if self._projected else (lon % 360, lat)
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
            open_points = first[i] + np.flatnonzero(ranks[rows] == NO_RANK)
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

    def _covers(self, ring: shapely.Polygon, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        west, south, east, north = ring.bounds
        turns = range(1) if self._projected else range(int(west // 360), int(east // 360) + 1)
        inside, level = np.zeros(len(x), dtype=bool), (y >= south) & (y <= north)
        for turn in turns:
            near = np.flatnonzero(level & (x >= west - 360 * turn) & (x <= east - 360 * turn))
            if near.size:
                shapely.prepare(ring)
                inside[near] |= shapely.intersects_xy(ring, x[near] + 360 * turn, y[near])
        return inside


def _polygons_of(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every single polygon, however deep in collections, and the place of the shape it is from."""
    rows = np.arange(len(shapes))
    while (shapely.get_type_id(shapes) > shapely.GeometryType.POLYGON).any():
        shapes, within = shapely.get_parts(shapes, return_index=True)
        rows = rows[within]
    kept = (shapely.get_type_id(shapes) == shapely.GeometryType.POLYGON) & ~shapely.is_empty(shapes)
    return shapes[kept], rows[kept]


def _filled(polygon: shapely.Polygon) -> list[shapely.Polygon]:
    return list(shapely.polygons(shapely.get_rings(polygon)))


def _in_degrees(polygon: shapely.Polygon) -> tuple[str, list[shapely.Polygon], float]:
    rings = unwrap(polygon)
    return "", rings, rings[0].area * np.cos(np.radians(rings[0].centroid.y))


def _as_text(value: Any) -> str:
    if pd.isna(value):
        return ""
    # A column of whole numbers with an empty cell is read as floats.
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return " ".join(text.split())
