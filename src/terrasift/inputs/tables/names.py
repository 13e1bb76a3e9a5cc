"""Named features, so that a report can say where things are."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.coordinates import directions
from terrasift.inputs.files import file_of
from terrasift.inputs.tables import sizes
from terrasift.inputs.tables.positions import position_columns, read_positions, runs_west
from terrasift.inputs.tables.table import Table

if TYPE_CHECKING:
    from scipy.spatial import KDTree
    from shapely import STRtree

    from terrasift.inputs.tables.reading import Source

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
PROVINCES = ("terra", "planitia", "vastitas", "planum", "mare", "oceanus")
# The kinds that are one compact piece of ground, where the name is in the singular.
AREAS = (*PROVINCES, "mons", "tholus", "patera", "chaos", "cavus", "palus", "lacus", "sinus")
# So many of the largest features are tried for every place, and the rest are found by position.
ALWAYS_NEAR = 256
FILLS_BOX = 0.98


@dataclass(frozen=True)
class Names:
    """Each feature's name, centre (0..360 E) and diameter, which is 0 where none is given.

    ``kind`` is the gazetteer's term in lower case, such as "crater" or "mons", or empty. ``bounds``
    are west, south, east and north, with east beyond west, and are NaN where none are given.
    ``outline`` is a shape in degrees from -180 to 180, or None.
    """

    name: np.ndarray
    lon: np.ndarray
    lat: np.ndarray
    diameter_km: np.ndarray
    kind: np.ndarray
    bounds: np.ndarray
    outline: np.ndarray

    @cached_property
    def directions(self) -> np.ndarray:
        """The unit vector of each centre."""
        return directions(self.lon, self.lat)

    @cached_property
    def is_crater(self) -> np.ndarray:
        """A chain of craters is not one."""
        return self.kind == "crater"

    @cached_property
    def is_province(self) -> np.ndarray:
        """A plain, a plateau or a highland."""
        return np.isin(self.kind, PROVINCES)

    @cached_property
    def is_one_area(self) -> np.ndarray:
        """Olympus Mons is, and the Tharsis Montes are not."""
        found = np.isin(self.kind, AREAS)
        for i in np.flatnonzero(found):
            found[i] = self.kind[i] in self.name[i].lower().split()
        return found

    @cached_property
    def has_box(self) -> np.ndarray:
        """Whether its bounds are given, and are more than a point."""
        west, south, east, north = self.bounds.T
        return (east > west) & (north > south)

    @cached_property
    def has_sizes(self) -> bool:
        """Whether any feature has a diameter."""
        return bool(self.diameter_km.any())

    @cached_property
    def prominence(self) -> np.ndarray:
        """The diameter, weighted by how readily a geologist names a place by that kind."""
        return self.diameter_km * np.array([WEIGHTS.get(kind, 1) for kind in self.kind.tolist()])

    def near(
        self, lon: float, lat: float, within_km: float, radius_km: float, diameters: float = 0.5
    ) -> np.ndarray:
        """At least those centred within a distance of a point, or within so many diameters."""
        largest, tree = self._index
        reach_km = max(within_km, diameters * self.diameter_km[largest[-1]])
        others = tree.query_ball_point(
            directions(np.array(lon), np.array(lat)), reach_km / radius_km
        )
        return np.union1d(largest, np.array(others, dtype=int))

    def outlined_at(self, lon: float, lat: float) -> np.ndarray:
        """Those whose outline's box holds a point."""
        import shapely

        return self._outline_index.query(shapely.Point((lon + 180) % 360 - 180, lat))

    def lesser_provinces(self, i: int) -> np.ndarray:
        """Those whose box is smaller than that of this feature."""
        rows = np.append(np.flatnonzero(self.is_province & self.has_box), i)
        west, south, east, north = np.radians(self.bounds[rows]).T
        areas = (east - west) * (np.sin(north) - np.sin(south))
        return rows[areas < areas[-1]]

    @cached_property
    def _index(self) -> tuple[np.ndarray, "KDTree"]:
        from scipy.spatial import KDTree

        return np.argsort(-self.diameter_km, kind="stable")[:ALWAYS_NEAR], KDTree(self.directions)

    @cached_property
    def _outline_index(self) -> "STRtree":
        import shapely

        return shapely.STRtree(self.outline)


def outward(bounds: np.ndarray, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """How far east and north of its middle points are in a box, whose edges are 1: (2, points)."""
    west, south, east, north = bounds
    across = ((lon - (west + east) / 2 + 180) % 360 - 180) * 2 / (east - west)
    return np.abs([across * (east - west < 360), (2 * lat - south - north) / (north - south)])


def read_names(path: Path, body: str = "", radius_km: float = 0) -> Names:
    """Read a table or a layer, such as the IAU gazetteer's, zipped or not.

    If the table says which body each name is on, only the names on ``body`` are kept. With its
    ``radius_km``, a feature that has an outline and no diameter gets that of an equal disc.
    """
    if not file_of(path).exists():
        raise InputError(f"{path}: no such file. Check the setting names.")
    sources = _named_sources(path)
    table, lon, lat = _named_rows(sources, body)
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
    bounds = _bounds(table)
    outline, width_deg = _outlines(sources, names.to_numpy(object), bounds)
    diameter_km = np.where(diameter_km > 0, diameter_km, radius_km * np.radians(width_deg))
    return Names(
        name=names.to_numpy(object),
        lon=lon,
        lat=lat,
        diameter_km=diameter_km,
        kind=np.where(name.lower() == "crater_name", "crater", term.fillna("").to_numpy(str)),
        bounds=bounds,
        outline=outline,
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


def _named_sources(path: Path) -> list["Source"]:
    from terrasift.inputs.tables.reading import sources_of

    sources = sources_of(path)
    return [source for source in sources if source.head.find(*NAME_COLUMNS)] or sources


def _named_rows(sources: list["Source"], body: str) -> tuple[Table, np.ndarray, np.ndarray]:
    """The rows that have a name and are on the body, and their centres."""
    from terrasift.inputs.shapes.reading import shapes_of
    from terrasift.inputs.tables.reading import one_of

    # The gazetteer's archives also hold the same features as outlines.
    source = one_of([each for each in sources if "Point" in each.geometry] or sources)
    table, geometry = source.whole()
    path = source.path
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


def _outlines(
    sources: list["Source"], names: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each name's polygons in any layer of the file, or None, and their width in degrees."""
    import shapely

    from terrasift.inputs.shapes.reading import shapes_of

    drawn: dict[str, list[shapely.Geometry]] = {}
    widths_deg: dict[str, float] = {}
    for source in sources:
        if not source.geometry or "Point" in source.geometry:
            continue
        shapes = shapes_of(source, source.whole(), kinds=["polygon"])
        if not (polygons := shapes.polygons):
            continue
        called = shapes.table.text(_name_column(shapes.table)).to_numpy(object)
        for name, part in zip(called[polygons.rows], polygons.in_degrees(), strict=True):
            drawn.setdefault(name, []).append(part)
        discs = polygons.discs()
        widths_deg.update(zip(called[discs.centres.rows], discs.diameter_deg, strict=True))
    outlines = np.full(len(names), None)
    width_deg = np.zeros(len(names))
    for i in [i for i, name in enumerate(names) if name in drawn] if drawn else []:
        outline = shapely.union_all(drawn[names[i]])
        west, south, east, north = bounds[i]
        # Where it has no outline, the gazetteer draws a feature's box.
        if not outline.area >= FILLS_BOX * (east - west) * (north - south):
            outlines[i] = outline
            width_deg[i] = widths_deg[names[i]]
    shapely.prepare(outlines)
    return outlines, width_deg
