"""A geologic map of polygons."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from terrasift.errors import InputError
from terrasift.inputs.coordinates import Extent, check_crs, projection
from terrasift.inputs.legend import DESCRIPTION_FIELDS, Unit
from terrasift.inputs.raster import Placement
from terrasift.inputs.rings import unwrap
from terrasift.inputs.tables import find_name


class PolygonMap:
    """Units by polygon. Where polygons overlap the smaller wins, whatever their order.

    Points are taken to the map's coordinates, not polygons to the DEM's, so no ring is cut or
    repaired. ``crs`` is None for degrees on an unstated body, as in GeoJSON. With no
    ``unit_field`` all polygons are one unit.
    """

    def __init__(self, path: Path, unit_field: str | None, layer: str | None) -> None:
        frame, field, self.crs = _read(path, unit_field, layer)
        self.note = ""
        symbols = np.array([_as_text(value) for value in frame[field]], dtype=object)
        described = find_name(list(frame.columns), *DESCRIPTION_FIELDS)
        descriptions = dict(zip(symbols, frame[described], strict=True)) if described else {}
        names = sorted(set(symbols) - {""})
        self.units = [Unit(name, _as_text(descriptions.get(name))) for name in names]
        self._projected = self.crs.to_wkt() if self.crs and self.crs.is_projected else ""

        parts, rows = shapely.get_parts(frame.geometry.to_numpy(), return_index=True)
        usable = (
            (shapely.get_type_id(parts) == 3) & ~shapely.is_empty(parts) & (symbols[rows] != "")
        )
        if not usable.any():
            raise InputError(
                f"{path}: has no polygon with a unit in '{field}'. Give a map of unit polygons."
            )
        if not self._projected and np.abs(shapely.bounds(parts[usable])[:, 1::2]).max() > 90.5:
            raise InputError(
                f"{path}: its coordinates are not degrees, and it states no projection. "
                "Export it as a GeoPackage with its coordinate system."
            )
        shapes = [self._rings(part) for part in parts[usable]]
        codes = np.searchsorted(np.array(names, dtype=object), symbols[rows[usable]])
        areas = [rings[0].area for rings in shapes]
        order = np.lexsort((codes, areas))
        self._shapes = [(int(codes[i]), shapes[i]) for i in order]
        self._bounds = shapely.bounds([rings[0] for _, rings in self._shapes])

    def codes_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The index in ``units`` at each point, or -1."""
        x, y = projection(self._projected)(lon, lat) if self._projected else (lon % 360, lat)
        order = np.argsort(y)
        x, y, codes = x[order], y[order], np.full(len(order), -1, dtype=np.int32)
        first = np.searchsorted(y, self._bounds[:, 1])
        stop = np.searchsorted(y, self._bounds[:, 3], side="right")
        for i in np.flatnonzero(stop > first):
            (code, (outer, *holes)), rows = self._shapes[i], slice(first[i], stop[i])
            open_points = first[i] + np.flatnonzero(codes[rows] < 0)
            inside = open_points[self._covers(outer, x[open_points], y[open_points])]
            for hole in holes:
                inside = inside[~self._covers(hole, x[inside], y[inside])]
            codes[inside] = code
        found = np.empty_like(codes)
        found[order] = codes
        return found

    def extent(self) -> Extent:
        """The box in degrees that holds the map."""
        (west, south), (east, north) = self._bounds[:, :2].min(0), self._bounds[:, 2:].max(0)
        box = Placement(
            self._projected, west, north, (east - west) / 256, (north - south) / 256, 256, 256
        )
        return box.extent()

    def _rings(self, polygon: shapely.Polygon) -> list[shapely.Polygon]:
        if self._projected:
            return list(shapely.polygons(shapely.get_rings(polygon)))
        return unwrap(polygon)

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


def is_polygons(path: Path) -> bool:
    """Whether the file has a layer of geometries, or is damaged and named as if it had."""
    try:
        return any(kind for _, kind in pyogrio.list_layers(path))
    except DataSourceError:
        return path.suffix.lower() in (".shp", ".geojson", ".json", ".gpkg", ".gdb", ".zip")


def _read(
    path: Path, unit_field: str | None, layer: str | None
) -> tuple[pd.DataFrame, str, CRS | None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            layer, field, info = _choose_layer(path, unit_field, layer)
            frame = pyogrio.read_dataframe(path, layer=layer, force_2d=True, on_invalid="fix")
    except (DataSourceError, DataLayerError) as error:
        raise InputError(
            f"{path}: cannot be read ({error}). Download or export it again."
        ) from error
    crs = frame.crs
    if unit_field is None:
        frame[field] = "all"
    # GeoJSON cannot name a body, so GDAL calls it Earth.
    if crs is None or ("GeoJSON" in info["driver"] and crs.name.startswith("WGS 84")):
        return frame, field, None
    check_crs(crs, path)
    return frame, field, crs


def _choose_layer(path: Path, unit_field: str | None, layer: str | None) -> tuple[str, str, Any]:
    kinds = dict(pyogrio.list_layers(path))
    if layer is not None and layer not in kinds:
        raise InputError(
            f"{path}: has no layer '{layer}'. Set geology.layer to one of: {', '.join(kinds)}."
        )
    areal = [name for name, kind in kinds.items() if "Polygon" in str(kind) or kind == "Unknown"]
    infos = {name: pyogrio.read_info(path, layer=name) for name in ([layer] if layer else areal)}
    if not infos:
        raise InputError(f"{path}: has no polygons. Give a map of unit polygons, not contacts.")
    if unit_field is None:
        if len(infos) > 1:
            raise InputError(f"{path}: has several layers of polygons. Export the mask's alone.")
        ((name, info),) = infos.items()
        return name, "unit", info
    fields = {name: find_name(list(info["fields"]), unit_field) for name, info in infos.items()}
    found = {name: field for name, field in fields.items() if field}
    if not found:
        names = dict.fromkeys(field for info in infos.values() for field in info["fields"])
        raise InputError(
            f"{path}: has no field '{unit_field}'. "
            f"Set geology.unit_field to one of: {', '.join(names)}."
        )
    if len(found) > 1:
        raise InputError(
            f"{path}: several layers hold units. Set geology.layer to one of: {', '.join(found)}."
        )
    ((name, field),) = found.items()
    return name, field, infos[name]


def _as_text(value: Any) -> str:
    if pd.isna(value):
        return ""
    # A column of whole numbers with an empty cell is read as floats.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
