"""The one reader of maps, masks, examples, labels, places and catalogues."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from terrasift.errors import InputError
from terrasift.inputs.body import Body, body_of
from terrasift.inputs.maps.unit import find_field
from terrasift.inputs.shapes.lines import Lines
from terrasift.inputs.shapes.placing import KINDS, LINE, POINT, POLYGON, place_parts
from terrasift.inputs.shapes.points import Points
from terrasift.inputs.shapes.polygons import Polygons
from terrasift.inputs.shapes.shapes import Shapes
from terrasift.inputs.tables.positions import (
    columns_for_positions,
    has_positions,
    read_positions,
    runs_west,
)
from terrasift.inputs.tables.reading import Part, Source, one_of, sources_of
from terrasift.inputs.tables.table import Table

GEOMETRIES = {"point": ("Point",), "line": ("Line", "Curve"), "polygon": ("Polygon", "Surface")}
MIXED = ("Unknown", "GeometryCollection")
GEMS_OVERLAY = "mapunitoverlaypolys"
WKT_NAMES = ("wkt", "geometry", "geom", "wkt_geom")


def read_shapes(
    path: Path,
    body: Body | None = None,
    *,
    field: str | None = None,
    field_key: str = "",
    layer: str | None = None,
    layer_key: str = "",
    kinds: Sequence[str] = KINDS,
    every_layer: bool = False,
) -> Shapes:
    """The shapes of these ``kinds`` in the layer that has ``field``, which must be on ``body``.

    The keys are the settings that an error should name. Several layers that could serve are
    refused, unless ``every_layer`` is to be read.
    """
    sources = _serving(sources_of(Path(path), layer, layer_key), field, field_key, kinds)
    sources = sources if every_layer else [one_of(sources, layer_key)]
    found = [shapes_of(source, source.whole(), body, field, kinds) for source in sources]
    shapes = (
        found[0] if len(found) == 1 else joined_shapes(found, [s.title for s in sources], field)
    )
    if not (shapes.points or shapes.lines or shapes.polygons):
        raise _has_none(shapes.path, kinds)
    return shapes


def read_shapes_in_parts(
    path: Path, body: Body | None, pick: Callable[[Table], list[str]], most: int
) -> Iterator[Shapes]:
    """Up to ``most`` rows, a part at a time, with the columns that ``pick`` names."""

    def columns(head: Table) -> list[str]:
        placing = [] if source.geometry else [_wkt_column(head), *columns_for_positions(head)]
        return [name for name in dict.fromkeys([*placing, *pick(head)]) if name]

    source = one_of(_serving(sources_of(path), None, "", KINDS))
    if source.count(most) > most:
        raise InputError(
            f"{source.path}: has more than {most:,} rows, the limit. Leave out those that lie off "
            "the DEM or are smaller than the first bin, which changes no count."
        )
    for part in source.parts(columns):
        yield shapes_of(source, part, body)


def _serving(
    sources: list[Source], field: str | None, field_key: str, kinds: Sequence[str]
) -> list[Source]:
    path, words = sources[0].path, (*MIXED, *(word for kind in kinds for word in GEOMETRIES[kind]))
    fitting = [
        source
        for source in sources
        if any(word in source.geometry for word in words)
        or (not source.geometry and has_places(source.head, kinds))
    ]
    if not fitting and (len(sources) > 1 or sources[0].geometry or "point" not in kinds):
        raise _has_none(path, kinds)
    # A lone table goes on, to be told which column it lacks.
    fitting = fitting or sources
    found = [s for s in fitting if not field or find_field(list(s.head.cells), field)]
    if not found:
        names = ", ".join(dict.fromkeys(name for each in fitting for name in each.head.cells))
        fix = f"Set {field_key} to one of: {names}." if field_key else f"Its fields are: {names}."
        if not names:
            fix = "It has no fields at all. Add that one, or give a shapefile its .dbf beside it."
        raise InputError(f"{path}: has no field '{field}'. {fix}")
    # In GeMS an overlay, such as a mantle, lies over a unit and does not replace it.
    found = [source for source in found if GEMS_OVERLAY not in source.title.lower()] or found
    # An archive may hold one layer in two formats. That in degrees needs no projection undone.
    once: dict[object, Source] = {}
    for source in sorted(found, key=lambda s: "PROJ" in str(s.layer and s.layer.info["crs"])):
        layer = source.layer
        key = (layer.name.casefold(), layer.info["features"]) if layer else source.title
        twin = once.setdefault(key, source).layer
        if twin and layer and twin is not layer and twin.info["driver"] == layer.info["driver"]:
            once[source.title, "again"] = source
    return [source for source in found if any(source is each for each in once.values())]


def has_places(head: Table, kinds: Sequence[str] = KINDS) -> bool:
    """Whether a table holds shapes of these kinds, as text or in columns of positions."""
    return bool(_wkt_column(head)) or ("point" in kinds and has_positions(head))


def _wkt_column(table: Table) -> str | None:
    name = table.find(*WKT_NAMES)
    is_wkt = name and table.text(name).head(100).str.match(r"(?i)[a-z]{5,}[ zm]*\(").any()
    return name if is_wkt else None


def _has_none(path: Path, kinds: Sequence[str]) -> InputError:
    if list(kinds) == ["polygon"]:
        return InputError(f"{path}: has no polygons. Give polygons, not contacts or points.")
    wanted = " or ".join(f"{kind}s" for kind in kinds)
    return InputError(f"{path}: has no {wanted}, and no table with columns lon and lat. Add them.")


def shapes_of(
    source: Source,
    part: Part,
    body: Body | None = None,
    field: str | None = None,
    kinds: Sequence[str] = KINDS,
) -> Shapes:
    """Those of some rows that were read from ``source``."""
    (table, geometry), path = part, source.path
    crs = source.layer.crs() if source.layer and source.geometry else None
    stated = body_of(crs) if crs else None
    if body and stated and not body.matches(stated):
        raise InputError(
            f"{path}: its shapes are on {stated}, but the DEM is on {body}. "
            "Correct its coordinate system."
        )
    column = find_field(list(table.cells), field) if field else None
    count = len(table.cells)
    labels = table.labels(column) if column else np.full(count, "", dtype=object)
    if geometry is None and (wkt := _wkt_column(table)):
        geometry = _from_wkt(table, wkt)
    parts = place_parts(np.empty(0, dtype=object) if geometry is None else geometry, crs)
    if (off := parts.off_the_body()).any():
        raise InputError(
            f"{path}: the coordinates of {table.where(parts.rows[off][0])} are not degrees of "
            "longitude and latitude, in that order. Export it as a GeoPackage with its true "
            "coordinate system."
        )
    wanted = np.isin(parts.kinds, [KINDS.index(kind) for kind in kinds])
    dots, paths, areas = (wanted & (parts.kinds == kind) for kind in (POINT, LINE, POLYGON))
    lon, lat = shapely.get_coordinates(parts.shapes[dots]).T
    points, notes = Points(lon % 360, lat, parts.rows[dots]), []
    if geometry is None:
        points = Points(*read_positions(table), np.arange(count))
    elif unused := count - len(np.unique(parts.rows[wanted])):
        notes.append(
            f"{unused:,} of the features of {path.name} have no {' or '.join(kinds)}, and were "
            "left out."
        )
    if crossed := len(np.unique(parts.rows[wanted & parts.crossed])):
        notes.append(
            f"In {crossed:,} of the shapes of {path.name}, an edge spans over 270 degrees of "
            "longitude. It was taken the short way round, across the seam."
        )
    rows = parts.rows[areas]
    return Shapes(
        path=path,
        body=stated,
        table=table,
        labels=labels,
        points=points,
        lines=Lines(parts.shapes[paths], parts.rows[paths]),
        polygons=Polygons(parts.shapes[areas], rows, parts.planes[areas], _ranks(labels[rows])),
        notes=tuple(notes),
    )


def _from_wkt(table: Table, column: str) -> np.ndarray:
    text = table.text(column).to_numpy(object)
    shapes = shapely.force_2d(shapely.from_wkt(np.where(text == "", None, text), on_invalid="fix"))
    if (bad := shapely.is_missing(shapes) & (text != "")).any():
        raise InputError(
            f"{table.path}: {table.where(int(bad.argmax()))} has no whole shape in '{column}'. "
            "A spreadsheet cuts long cells short, so export it again from the GIS."
        )
    west = runs_west(table, column, column)
    shapes[west] = shapely.transform(shapes[west], lambda xy: xy * (-1, 1) + (360, 0))
    return shapes


def _ranks(labels: np.ndarray) -> np.ndarray:
    """Ties go by label, so that the order of the polygons in the file changes nothing."""
    return np.unique(labels, return_inverse=True)[1]


def joined_shapes(layers: list[Shapes], titles: list[str], field: str | None) -> Shapes:
    """As one, with their rows in turn."""
    first, labels = layers[0], np.concatenate([each.labels for each in layers])
    starts = np.cumsum([0, *map(len, layers)])

    def joined(kind: str, name: str) -> np.ndarray:
        arrays = [getattr(getattr(each, kind), name) for each in layers]
        shifted = (rows + start for rows, start in zip(arrays, starts, strict=False))
        return np.concatenate(list(shifted) if name == "rows" else arrays)

    cells = pd.concat(
        each.table.decoded().cells.set_axis([f"{n} of {title}" for n in each.table.cells.index])
        for each, title in zip(layers, titles, strict=True)
    )
    texts = dict.fromkeys(cells.select_dtypes(exclude="number"), "")
    rows = joined("polygons", "rows")
    has = f" with '{field}'" if field else ""
    note = f"{first.path.name} has several layers{has}, and all were read: {', '.join(titles)}."
    return Shapes(
        path=first.path,
        body=next((each.body for each in layers if each.body), None),
        table=replace(first.table, cells=cells.fillna(texts), domains={}),
        labels=labels,
        points=Points(*(joined("points", name) for name in ("lon", "lat", "rows"))),
        lines=Lines(joined("lines", "parts"), joined("lines", "rows")),
        polygons=Polygons(
            joined("polygons", "parts"), rows, joined("polygons", "planes"), _ranks(labels[rows])
        ),
        notes=(note, *(note for each in layers for note in each.notes)),
    )
