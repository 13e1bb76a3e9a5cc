"""Named features, so that a report can say where things are."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.coordinates import directions
from terrasift.inputs.files import file_of
from terrasift.inputs.tables import sizes
from terrasift.inputs.tables.positions import position_columns, read_positions, runs_west
from terrasift.inputs.tables.table import Table

NAME_COLUMNS = ("feature_name", "name", "crater_name")
BOUNDS = (
    ("western_longitude", "min_lon"),
    ("southern_latitude", "min_lat"),
    ("eastern_longitude", "max_lon"),
    ("northern_latitude", "max_lat"),
)
# The lesser kinds are mostly lines, whose stated diameter is their length.
WEIGHTS = {"mons": 2.5, "planitia": 1.5, "fossa": 0.5, "sulcus": 0.5} | dict.fromkeys(
    ("albedo", "catena", "dorsum", "rima", "rupes", "scopulus", "serpens", "satellite"), 0.2
)


@dataclass(frozen=True)
class Names:
    """Each feature's name, centre (0..360 E) and diameter, which is 0 where none is given.

    ``kind`` is the gazetteer's term in lower case, such as "crater" or "mons", or empty. ``bounds``
    are west, south, east and north, with east beyond west, and are NaN where none are given.
    """

    name: np.ndarray
    lon: np.ndarray
    lat: np.ndarray
    diameter_km: np.ndarray
    kind: np.ndarray
    bounds: np.ndarray

    def only(self, rows: np.ndarray) -> "Names":
        """Some of the features."""
        return Names(**{each.name: getattr(self, each.name)[rows] for each in fields(self)})

    @cached_property
    def directions(self) -> np.ndarray:
        """The unit vector of each centre."""
        return directions(self.lon, self.lat)

    @property
    def is_crater(self) -> np.ndarray:
        """A chain of craters is not one."""
        return self.kind == "crater"

    @cached_property
    def prominence(self) -> np.ndarray:
        """The diameter, weighted by how readily a geologist names a place by that kind."""
        return self.diameter_km * np.array([WEIGHTS.get(kind, 1) for kind in self.kind.tolist()])


def read_names(path: Path, body: str = "") -> Names:
    """Read a table or a layer, such as the IAU gazetteer's, zipped or not.

    If the table says which body each name is on, only the names on ``body`` are kept.
    """
    if not file_of(path).exists():
        raise InputError(f"{path}: no such file. Check the setting names.")
    table, lon, lat = _named_rows(path, body)
    name, sized = _name_column(table), table.find(*sizes.DIAMETERS)
    diameter_km = np.zeros(len(lon))
    if sized:
        per_km = 1000 / sizes.METRES[sizes.stated_unit(table, sized) or "km"]
        diameter_km = np.nan_to_num(table.numbers(sized)) / per_km
    names = table.text(name)
    if (bad := diameter_km < 0).any():
        raise InputError(
            f"{path}: '{names[bad].iloc[0]}' on {table.where(int(bad.argmax()))} has no valid "
            "size. Give a diameter in km, or leave it empty."
        )
    kind = table.find("feature_type", "type")
    # The gazetteer's terms are such as "Crater, craters". With none, a name may end in its kind.
    term = table.text(kind or name).str.lower().str.extract(r"^(\w+)" if kind else r" (\w+)$")[0]
    return Names(
        name=names.to_numpy(object),
        lon=lon,
        lat=lat,
        diameter_km=diameter_km,
        kind=np.where(name.lower() == "crater_name", "crater", term.fillna("").to_numpy(str)),
        bounds=_bounds(table),
    )


def _bounds(table: Table) -> np.ndarray:
    columns = list(filter(None, (table.find(*names) for names in BOUNDS)))
    if len(columns) < len(BOUNDS):
        return np.full((len(table.cells), len(BOUNDS)), np.nan)
    west, south, east, north = map(table.numbers, columns)
    is_turned = runs_west(table, position_columns(table)[0] or "", "")
    # Such tables list either the western edge or the smaller number first.
    is_swapped = is_turned & ((west - east) % 360 > 180)
    west, east = np.where(is_swapped, (east, west), (west, east))
    west, east = np.where(is_turned, (-west, -east), (west, east))
    width = np.where(np.abs(east - west) >= 360, 360, (east - west) % 360)
    return np.column_stack([west % 360, south, west % 360 + width, north])


def _name_column(table: Table) -> str:
    return table.find(*NAME_COLUMNS) or table.require("name", "the features' names")


def _named_rows(path: Path, body: str) -> tuple[Table, np.ndarray, np.ndarray]:
    """The rows that have a name and are on the body, and their centres."""
    from terrasift.inputs.shapes.reading import shapes_of
    from terrasift.inputs.tables.reading import one_of, sources_of

    sources = sources_of(path)
    sources = [source for source in sources if source.head.find(*NAME_COLUMNS)] or sources
    # The gazetteer's archives also hold the same features as outlines.
    source = one_of([each for each in sources if "Point" in each.geometry] or sources)
    table, geometry = source.whole()
    kept = table.labels(name := _name_column(table)) != ""
    if not kept.any():
        raise InputError(f"{path}: its column '{name}' is empty. Give each feature a name.")
    if body and (target := table.find("target")):
        kept &= table.text(target).str.casefold().isin([body.casefold(), ""]).to_numpy()
        if not kept.any():
            raise InputError(
                f"{path}: names features on {table.cells[target].iloc[0]}, but the DEM is on "
                f"{body}. Give the names of that body."
            )
    if all(position_columns(table := table.only(kept))):
        return table, *read_positions(table)
    centres = shapes_of(source, (table, geometry if geometry is None else geometry[kept])).centres()
    return replace(table, cells=table.cells.iloc[centres.rows]), centres.lon, centres.lat
