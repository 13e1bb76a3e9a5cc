"""The rows that the page draws, and the changes to them that each tab has yet to hear of."""

from bisect import bisect_right
from collections.abc import Iterator

import shapely

from terrasift.mapping.labels.lines import type_of
from terrasift.mapping.work import layers
from terrasift.mapping.work.entries import Merges
from terrasift.mapping.work.rows import Row, Work
from terrasift.pages.gis.database import Layout

DRAWN = (
    layers.BOUNDARY,
    layers.POLYGONS,
    layers.CRATERS,
    layers.LINES,
    layers.STROKES,
    layers.POINTS,
)
# A published polygon is shown by the draft. Its mark is only something to take hold of.
MOST_CORNERS, SIMPLER_BY = 400, 1 / 500
DECIMALS = 7


def id_of(layer: Layout, row: Row) -> str:
    """It changes with the row, so that a tab that is behind cannot overwrite a newer edit."""
    return f"{layer.name}/{row.fid}/{row.content_digest}"


def drawn_rows(work: Work) -> Iterator[tuple[Layout, Row]]:
    """Those that have a shape."""
    return ((layer, row) for layer in DRAWN for row in work[layer] if row.shape is not None)


def paths_of(shape: shapely.Geometry) -> list[list[float]]:
    """Each point, line or ring, as longitudes and latitudes in turn."""
    is_area = shapely.get_dimensions(shape) == 2
    if is_area and shapely.get_num_coordinates(shape) > MOST_CORNERS:
        west, south, east, north = shape.bounds
        shape = shapely.simplify(shape, SIMPLER_BY * min(east - west, north - south))
    # An edge that is straight in degrees is curved on the other planes.
    parts = shapely.get_parts(shapely.segmentize(shape, 2))
    paths = shapely.get_rings(parts) if is_area else parts
    return [shapely.get_coordinates(path).round(DECIMALS).ravel().tolist() for path in paths]


class Marks:
    """A tab says which version it has, and is told what has come and gone since."""

    def __init__(self) -> None:
        self._units: dict[str, str] = {}
        self._marks: dict[str, dict] = {}
        self._changes: list[tuple[int, str]] = []

    def follow(self, work: Work, version: int) -> None:
        """Note how the work of this version differs."""
        merges, units = Merges(work), {}
        for layer, row in drawn_rows(work):
            key = id_of(layer, row)
            units[key] = merges.unit_of(row)
            if self._units.get(key) != units[key]:
                self._marks[key] = _mark(layer, row) | {"id": key, "unit": units[key]}
                self._changes.append((version, key))
        for key in self._units.keys() - units.keys():
            del self._marks[key]
            self._changes.append((version, key))
        self._units = units

    def since(self, version: int) -> dict[str, dict | None]:
        """By id. One that has gone is None."""
        first = bisect_right(self._changes, version, key=lambda change: change[0])
        return {key: self._marks.get(key) for _, key in self._changes[first:]}


def _mark(layer: Layout, row: Row) -> dict:
    mark = {"layer": layer.name, "paths": paths_of(row.shape), "isOwn": row.is_hand_work}
    if layer is layers.LINES:
        mark["type"] = type_of(row)
    if layer is layers.CRATERS:
        mark["diameterKm"] = size_km(row, layers.DIAMETER)
        mark["apronKm"] = size_km(row, layers.APRON)
    return mark


def size_km(crater: Row, field: str) -> float:
    """0 if a GIS has left it blank, or put something else there."""
    size = crater.fields.get(field)
    return float(size) if isinstance(size, int | float) and 0 < size < 1e9 else 0.0
