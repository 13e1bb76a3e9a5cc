"""A geologic map of polygons."""

from pathlib import Path

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.coordinates import Extent
from terrasift.inputs.maps.drafted import NO_UNITS, NOT_INDEPENDENT, is_draft
from terrasift.inputs.maps.unit import Unit, description_field
from terrasift.inputs.shapes.reading import read_shapes


class PolygonMap:
    """Units by polygon. ``body`` is None if the file states none, as GeoJSON does."""

    def __init__(self, path: Path, unit_field: str, layer: str | None) -> None:
        shapes = read_shapes(
            path,
            field=unit_field,
            field_key="geology.unit_field",
            layer=layer,
            layer_key="geology.layer",
            kinds=["polygon"],
        )
        symbols, table, self.body = shapes.labels, shapes.table, shapes.body
        blank = set(np.flatnonzero(symbols == ""))
        if is_draft(shapes):
            symbols = np.where(np.isin(symbols, NO_UNITS), "", symbols)
        self.polygons = shapes.select(symbols != "").polygons
        if not self.polygons:
            raise InputError(
                f"{path}: has no polygon with a unit in '{unit_field}'. "
                "Check that it is the right file."
            )
        self.is_gems = bool(table.find("MapUnit"))
        described = description_field(list(table.cells))
        descriptions = dict(zip(symbols, table.labels(described), strict=True)) if described else {}
        names = sorted(set(symbols) - {""})
        self.units = [Unit(name, descriptions.get(name, "")) for name in names]
        self._codes = np.append(np.searchsorted(np.array(names, dtype=object), symbols), -1)
        unnamed = len(set(shapes.polygons.rows) & blank)
        notes = [f"{unnamed:,} polygons have no unit, and were left out."] * bool(unnamed)
        notes += [NOT_INDEPENDENT] * is_draft(shapes)
        self.note = " ".join([*notes, *shapes.notes]).replace(f" of {shapes.path.name}", "")

    def codes_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The index in ``units`` at each point, or -1."""
        return self._codes[self.polygons.rows_at(lon, lat)].astype(np.int32)

    def extent(self) -> Extent:
        """The box in degrees that holds the map."""
        return self.polygons.extent()
