"""A geologic map of either kind, with its legend."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.body import Body
from terrasift.inputs.files import file_of, label_for
from terrasift.inputs.kinds import is_raster
from terrasift.inputs.maps.legend import read_gems_legend, read_legend
from terrasift.inputs.maps.polygon_map import PolygonMap
from terrasift.inputs.maps.raster_map import RasterMap
from terrasift.inputs.maps.unit import Unit


@dataclass(frozen=True)
class GeologicMap:
    """The units that the map draws, by symbol, so that no result depends on the legend's order.

    ``listed`` are their places in that order. ``body`` is None if the map states none.
    Where units are grouped, ``units`` are the groups, and ``groups`` gives each symbol's.
    """

    path: Path
    body: Body | None
    units: list[Unit]
    listed: list[int]
    source: PolygonMap | RasterMap
    groups: dict[str, str]

    @classmethod
    def of(
        cls, path: Path, listed: list[Unit], source: PolygonMap | RasterMap, groups: dict[str, str]
    ) -> "GeologicMap":
        """From units in the legend's order."""
        units = sorted(listed, key=lambda unit: unit.symbol)
        return cls(path, source.body, units, list(map(units.index, listed)), source, groups)

    def units_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The index in ``units`` at each point, or -1 on unmapped ground."""
        place = {unit.symbol: i for i, unit in enumerate(self.units)}
        symbols = [self.groups.get(unit.symbol, unit.symbol) for unit in self.source.units]
        lookup = np.array([*(place[symbol] for symbol in symbols), -1])
        return lookup[self.source.codes_at(lon.ravel(), lat.ravel())].reshape(lon.shape)

    def check_body(self, body: Body) -> None:
        """Refuse a map of another body than the DEM's."""
        if self.body is not None and not body.matches(self.body):
            raise InputError(
                f"{self.path}: is a map of {self.body}, but the DEM is on {body}. "
                "Give a map of the same body, or correct the map's coordinate system."
            )

    def no_overlap(self) -> InputError:
        """The error for a map that covers no site."""
        return InputError(
            f"{self.path}: does not overlap the DEM's sites. "
            "Give a map of the same ground, and check its coordinate system."
        )


def open_map(
    path: Any,
    unit_field: str = "Unit",
    legend: Any = None,
    layer: str | None = None,
    group_by: str | None = None,
) -> GeologicMap:
    """Read polygons or a raster of ids. The arguments are the ``geology`` settings."""
    path = label_for(Path(path))
    if not file_of(path).exists():
        raise InputError(f"{path}: no such file. Check the map's path.")
    listed = read_legend(Path(legend), unit_field) if legend else None
    source: PolygonMap | RasterMap
    if layer is None and is_raster(path):
        source = RasterMap(path, listed)
    else:
        source = PolygonMap(path, unit_field, layer)
        listed = listed or (read_gems_legend(path, unit_field) if source.is_gems else None)
    drawn = {unit.symbol: unit for unit in source.units}
    units = {
        unit.symbol: unit.completed_by(drawn[unit.symbol])
        for unit in (listed.units if listed else [])
        if unit.symbol in drawn
    }
    if legend and not units:
        raise InputError(
            f"{legend}: lists none of the units in {path.name}, such as '{next(iter(drawn))}'. "
            "Give that map's own legend; letter case matters in symbols."
        )
    unlisted = [unit for symbol, unit in drawn.items() if symbol not in units]
    ordered = [*units.values(), *unlisted]
    if group_by is None:
        return GeologicMap.of(path, ordered, source, {})
    if listed is None:
        raise InputError(
            f"geology.group_by: '{group_by}' must be a legend's column. Set geology.legend."
        )
    groups = listed.groups(group_by)
    if missing := [unit.symbol for unit in ordered if not groups.get(unit.symbol)]:
        raise InputError(
            f"{listed.table.path}: gives no '{group_by}' for {', '.join(missing[:10])}. "
            "Give every unit one."
        )
    members: dict[str, list[Unit]] = {}
    for unit in ordered:
        members.setdefault(groups[unit.symbol], []).append(unit)
    merged = [
        Unit(name, ", ".join(unit.symbol for unit in parts), parts[0].colour)
        for name, parts in members.items()
    ]
    return GeologicMap.of(path, merged, source, groups)
