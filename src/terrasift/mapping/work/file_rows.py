"""A mapper's files of labels, contacts, legends and boundaries, as rows of their work."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
from pandas.api.types import is_any_real_numeric_dtype

from terrasift.errors import InputError
from terrasift.ground.outlines.longitudes import from_west
from terrasift.inputs.files import file_of
from terrasift.inputs.kinds import is_raster
from terrasift.inputs.maps.drafted import (
    DRAFTED_AS,
    MODEL_SOURCE,
    NO_UNITS,
    UNASSIGNED,
    is_draft,
    is_models_own,
)
from terrasift.inputs.maps.geology import open_map
from terrasift.inputs.maps.legend import Legend, read_gems_legend, read_legend
from terrasift.inputs.maps.unit import Unit
from terrasift.inputs.shapes.reading import read_shapes
from terrasift.inputs.shapes.shapes import Shapes
from terrasift.inputs.tables.reading import sources_of
from terrasift.inputs.tables.table import IDENTIFIER, Table
from terrasift.mapping.work import layers
from terrasift.mapping.work.answers import LIKELIEST, has_no_rows
from terrasift.mapping.work.layers import DONT_KNOW, KEYS, SOURCE, UNIT
from terrasift.mapping.work.listed_units import unit_fields
from terrasift.mapping.work.rows import Row
from terrasift.mapping.work.study_map import map_settings, traced
from terrasift.pages.gis.database import Layout
from terrasift.pages.text.formats import counted
from terrasift.study.saved_ground import body_of_study
from terrasift.study.saved_study import SavedStudy

# Columns of a line that a GIS works out, and that would be wrong once the line is cut.
DERIVED = r"(?i)shape_?len|^(wkt|geom|geometry|wkt_geom)$"
GEMS_TABLES = {"datasources": layers.SOURCES, "glossary": layers.GLOSSARY}


@dataclass
class FileRows:
    """What one file says. ``added_fields`` are those of its lines that GeMS does not have."""

    rows: list[tuple[Layout, Row]] = field(default_factory=list)
    added_fields: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def label_rows(study: SavedStudy, path: Path, unit_field: str, legend: Path | None) -> FileRows:
    """Its points, strokes and polygons, and the units and sources that it describes."""
    stated = map_settings(study)
    is_studys = stated["path"] and path.resolve() == Path(stated["path"]).resolve()
    if is_studys and unit_field in (UNIT, stated["unit_field"]):
        shapes = _studys_map(study, stated)
    elif is_raster(path):
        shapes = traced(study, open_map(path, unit_field, legend))
    elif has_no_rows(path):
        return FileRows()
    else:
        shapes = _labelled_shapes(study, path, unit_field)
    found = FileRows(notes=[*shapes.notes, *_blank_rows(shapes)])
    columns = {layer.name: _columns(shapes.table, layer.fields) for layer in layers.LABELS}
    for layer, row, shape in parts_of_rows(shapes, study.features.dem.west):
        unit = shapes.labels[row]
        is_declined = unit == DONT_KNOW and layer is layers.POINTS
        if is_declined or unit not in ("", DONT_KNOW, *NO_UNITS):
            fields = _fields_at(columns[layer.name], row) | {UNIT: unit}
            found.rows.append((layer, Row(fields, shape, place=shapes.table.where(row))))
    if found.rows:
        found.rows += _described_units(shapes) + _gems_tables(shapes)
    return found


def contact_rows(study: SavedStudy, path: Path) -> FileRows:
    """Its lines, with all their attributes. Those that a draft's model drew are left out."""
    shapes = read_shapes(path, body_of_study(study), kinds=["line"], every_layer=True)
    table = shapes.table
    columns = _columns(table, layers.LINE_FIELDS)
    taken = {_column_for(table, name) for name in layers.LINE_FIELDS}
    added = {
        name: "REAL" if is_any_real_numeric_dtype(table.cells[name]) else "TEXT"
        for name in table.cells
        if name not in taken and not re.search(IDENTIFIER, name) and not re.search(DERIVED, name)
    }
    columns |= _columns(table, added)
    found = FileRows(added_fields=added, notes=list(shapes.notes))
    guesses = _is_from_model(table)
    for _, row, shape in parts_of_rows(shapes.select(~guesses), study.features.dem.west):
        line = Row(_fields_at(columns, row), shape, place=table.where(row))
        found.rows.append((layers.LINES, line))
    found.rows += _gems_tables(shapes)
    return found


def boundary_rows(study: SavedStudy, path: Path) -> FileRows:
    """Its polygons."""
    shapes = read_shapes(path, body_of_study(study), kinds=["polygon"])
    rows = [
        (layers.BOUNDARY, Row({}, shape, place=shapes.table.where(row)))
        for _, row, shape in parts_of_rows(shapes, study.features.dem.west)
    ]
    return FileRows(rows=rows, notes=list(shapes.notes))


def legend_rows(path: Path, unit_field: str) -> FileRows:
    """Its units, in order."""
    with suppress(InputError):
        return FileRows(rows=_legend_rows(read_legend(path, unit_field)))
    return FileRows(rows=_legend_rows(read_legend(path, UNIT)))


def _labelled_shapes(
    study: SavedStudy, path: Path, unit_field: str, layer: str | None = None
) -> Shapes:
    # terrasift's own files keep their own column, whatever the mapper's others call theirs.
    heads = [source.head for source in sources_of(path)] if unit_field != UNIT else []
    is_ours = any(head.find(LIKELIEST, DRAFTED_AS, "drawn_in_round") for head in heads)
    if is_ours and not any(head.find(unit_field) for head in heads):
        unit_field = UNIT
    body = body_of_study(study)
    shapes = read_shapes(
        path, body, field=unit_field, field_key="--field", layer=layer, every_layer=True
    )
    if not is_draft(shapes):
        return shapes
    is_guess = is_models_own(shapes)
    note = (
        f"{shapes.path.name} was exported from a draft, and the model does not learn from its own "
        f"guesses: {counted(int(is_guess.sum()), 'polygons')} were drafted afresh. Edit draft.gpkg "
        "itself for every change to be found."
    )
    labels = np.where(is_guess, UNASSIGNED, shapes.labels)
    return replace(shapes, labels=labels, notes=(note,) if is_guess.any() else ())


def _studys_map(study: SavedStudy, stated: dict[str, Any]) -> Shapes:
    if not stated["layer"] and is_raster(stated["path"]):
        return traced(study, open_map(**stated))
    shapes = _labelled_shapes(study, stated["path"], stated["unit_field"], stated["layer"])
    groups = open_map(**stated).groups if stated["group_by"] else {}
    return replace(shapes, labels=np.array([groups.get(s, s) for s in shapes.labels], dtype=object))


def parts_of_rows(shapes: Shapes, west: float) -> Iterator[tuple[Layout, int, shapely.Geometry]]:
    """Each point, and each row's lines and polygons, in the study's longitudes."""
    points = shapely.points(from_west(shapes.points.lon, west), shapes.points.lat)
    for row, point in zip(shapes.points.rows, points, strict=True):
        yield layers.POINTS, row, point
    kinds = (
        (layers.STROKES, shapes.lines, shapely.multilinestrings),
        (layers.POLYGONS, shapes.polygons, shapely.multipolygons),
    )
    for layer, parts, gather in kinds:
        pieces, part = shapely.get_parts(parts.in_degrees(west), return_index=True)
        is_drawn = ~shapely.is_empty(pieces)
        owners = parts.rows[part[is_drawn]]
        for row, own in pd.Series(pieces[is_drawn]).groupby(owners):
            yield layer, row, gather(own.to_numpy())


def _column_for(table: Table, name: str) -> str | None:
    """A shapefile cuts the names of fields to ten letters."""
    return table.find(name, name[:10])


def _columns(table: Table, fields: Mapping[str, str]) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for name, kind in fields.items():
        if name != UNIT and (column := _column_for(table, name)):
            values = table.text(column).str.strip() if kind == "TEXT" else table.numbers(column)
            found[name] = values.tolist()
    return found


def _fields_at(columns: Mapping[str, list[Any]], row: int) -> dict[str, Any]:
    cells = {name: values[row] for name, values in columns.items()}
    return {
        n: cell for n, cell in cells.items() if cell not in ("", MODEL_SOURCE) and pd.notna(cell)
    }


def _is_from_model(table: Table) -> np.ndarray:
    column = _column_for(table, SOURCE)
    return table.labels(column) == MODEL_SOURCE if column else np.zeros(len(table.cells), bool)


def _blank_rows(shapes: Shapes) -> list[str]:
    blank = int((shapes.labels == "").sum())
    if not blank or shapes.table.find(LIKELIEST):
        return []
    return [f"Skipped {counted(blank, 'rows')} of {shapes.path.name} with no unit."]


def _legend_rows(legend: Legend) -> list[tuple[Layout, Row]]:
    # Only in GeMS do columns of these names surely mean what they do in a draft.
    names = ["FullName", "Label", "GeoMaterial", "GeoMaterialConfidence", "DescriptionSourceID"]
    in_gems = legend.table.find("MapUnit")
    columns = _columns(legend.table, layers.texts(*(names if in_gems else names[2:4])))
    return [
        (layers.UNITS, Row(_fields_at(columns, place) | unit_fields(unit, place + 1)))
        for place, unit in enumerate(legend.units)
        if unit.symbol not in NO_UNITS
    ]


def _described_units(shapes: Shapes) -> list[tuple[Layout, Row]]:
    """Those that it describes, in a GeMS legend or in a field of its own."""
    if shapes.table.find("MapUnit") and (legend := read_gems_legend(shapes.path, UNIT)):
        return _legend_rows(legend)
    if not (column := shapes.table.find("UnitDesc")):
        return []
    names = dict(zip(shapes.labels, shapes.table.labels(column), strict=True))
    named = [Unit(symbol, name) for symbol, name in sorted(names.items()) if symbol and name]
    return [(layers.UNITS, Row(unit_fields(unit))) for unit in named]


def _gems_tables(shapes: Shapes) -> list[tuple[Layout, Row]]:
    """The sources and terms of a GeMS database, which its shapes refer to."""
    if not _column_for(shapes.table, SOURCE):
        return []
    found = []
    for source in sources_of(file_of(shapes.path)):
        if layer := GEMS_TABLES.get(source.title.casefold()):
            table = source.whole()[0]
            columns = _columns(table, layer.fields)
            rows = [_fields_at(columns, row) for row in range(len(table.cells))]
            found += [(layer, Row(fields)) for fields in rows if KEYS[layer.name] in fields]
    return found
