"""Opening a layer as what its file and its settings show it to be."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.body import Body
from terrasift.inputs.kinds import is_raster
from terrasift.inputs.layers.catalogue import Catalogue, Part, sized_catalogue
from terrasift.inputs.layers.field import FIELD_KINDS, Field
from terrasift.inputs.layers.raster import read_raster_field
from terrasift.inputs.layers.source import LayerSource
from terrasift.inputs.layers.table_grid import TableGrid, could_be_grid, grid_of
from terrasift.inputs.rasters.gaps import with_gaps
from terrasift.inputs.shapes.lines import Lines
from terrasift.inputs.shapes.reading import read_shapes, read_shapes_in_parts
from terrasift.inputs.shapes.shapes import Shapes
from terrasift.inputs.tables import sizes
from terrasift.inputs.tables.numbers import no_data
from terrasift.inputs.tables.positions import columns_for_positions
from terrasift.inputs.tables.table import IDENTIFIER, Table

MAX_ROWS, MAX_TEXTS = 25_000_000, 1000
LEAST_ROUND_SHARE = 0.9


@dataclass(frozen=True)
class LineLayer:
    """Lines, in the parts in which they were read."""

    parts: list[Lines]
    notes: tuple[str, ...]


def read_layer(source: LayerSource, body: Body) -> Field | Catalogue | LineLayer:
    """A raster, a grid saved as a table, points or circles, lines, or polygons that hold values."""
    path, has_sizes = Path(source.path), bool(source.size_field or source.bins)
    is_field = source.kind in FIELD_KINDS or bool(source.value_field)
    if is_raster(path):
        if has_sizes or source.value_field or source.kind in ("points", "lines"):
            raise InputError(
                f"{path}: is a raster, and size_field, bins, value_field and the kinds points and "
                f"lines are for tables and shapes. Remove them from the layer {source.name}."
            )
        return read_raster_field(path, body, source.kind, source.band)
    if (has_sizes and source.kind not in (None, "points")) or (
        source.value_field and (has_sizes or source.kind in ("points", "lines"))
    ):
        raise InputError(
            f"layers: {source.name} has settings for both counting and reading values. Give "
            "size_field and bins for points only, and value_field for grids and polygons."
        )
    parts = read_shapes_in_parts(path, body, lambda head: _columns(source, head), MAX_ROWS)
    parts = chain([first := next(parts)], parts)
    drawn = [kind for kind in ("points", "lines", "polygons") if getattr(first, kind)]
    if has_sizes or source.kind == "points":
        return _catalogue(source, first, parts, body)
    if source.kind == "lines" or (drawn == ["lines"] and not is_field):
        return _lines(source, parts)
    if drawn == ["polygons"] and is_field:
        return _polygon_field(source, read_shapes(path, body, kinds=["polygon"]))
    if drawn == ["points"] and (is_field or could_be_grid(first.points.lon, first.points.lat)):
        return _grid_or_catalogue(source, first, parts, body)
    if drawn == ["points"] or (drawn == ["polygons"] and _are_circles(first)):
        return _catalogue(source, first, parts, body)
    raise InputError(
        f"{path}: holds {' and '.join(drawn) or 'no shapes'}, and does not show what to measure. "
        f"Set the kind of the layer {source.name}: points to count them, lines for their length, "
        "or classes for the share of ground that polygons cover."
    )


def _columns(source: LayerSource, head: Table) -> list[str]:
    if source.size_field or source.bins:
        return list(filter(None, [_size_column(source, head)]))
    values = [] if source.kind in ("points", "lines") else _value_columns(source, head)
    return values if len(values) == 1 else []


def _size_column(source: LayerSource, table: Table) -> str | None:
    if source.size_field:
        return table.require(source.size_field, f"the size_field of {source.name}")
    return table.find(*sizes.DIAMETERS) if source.bins else None


def _value_columns(source: LayerSource, table: Table) -> list[str]:
    """Those that might hold a grid's values: its other numbers, or else its other text."""
    if source.value_field:
        return [table.require(source.value_field, f"the value_field of {source.name}")]
    placing = columns_for_positions(table)
    others = [n for n in table.cells if n not in placing and not re.search(IDENTIFIER, n)]
    return list(filter(table.holds_numbers, others)) or others


def _are_circles(shapes: Shapes) -> bool:
    return bool(shapes.polygons.discs().is_round.mean() >= LEAST_ROUND_SHARE)


def _catalogue(
    source: LayerSource, first: Shapes, parts: Iterable[Shapes], body: Body
) -> Catalogue:
    column, found, notes = _size_column(source, first.table), [], list[str]()
    is_measured = bool(source.bins) and not column
    if is_measured and (first.points or first.lines):
        raise InputError(
            f"{source.path}: shows no column of diameters. Set the size_field of {source.name} "
            f"to one of: {', '.join(first.table.cells.columns)}."
        )
    for part in parts:
        notes += part.notes
        if is_measured:
            discs = part.polygons.discs()
            points, size = discs.centres, np.radians(discs.diameter_deg) * body.radius_m / 1000
            # A circle that was drawn 2 km wide must not fall short of it by rounding.
            size = size.round(6)
        elif column:
            points = part.centres()
            size = np.where(no_data(size := part.table.numbers(column)), np.nan, size)[points.rows]
        else:
            points, size = part.centres(), np.empty(0)
        found.append((points.lon, np.array(points.lat), size))
    if is_measured:
        return sized_catalogue(source, found, "the polygons' width", "km", notes)
    if not column:
        return Catalogue(found, notes=tuple(notes))
    if not source.size_field:
        notes.append(f"The sizes of {source.name} were taken from its column {column}.")
    return sized_catalogue(source, found, column, sizes.stated_unit(first.table, column), notes)


def _lines(source: LayerSource, parts: Iterable[Shapes]) -> LineLayer:
    found, notes = [], list[str]()
    for part in parts:
        found.append(part.lines)
        notes += part.notes
    if not any(found):
        raise InputError(
            f"{source.path}: has no lines. Change the kind of the layer {source.name}."
        )
    return LineLayer(found, tuple(notes))


def _values(table: Table, column: str, as_text: bool, codes: dict[str, int]) -> np.ndarray:
    """Numbers, or else codes for the names of classes, which are added to ``codes``."""
    if not as_text:
        return table.numbers(column)
    labels = table.labels(column)
    values = np.array([codes.setdefault(name, len(codes)) if name else np.nan for name in labels])
    if len(codes) > MAX_TEXTS:
        raise InputError(
            f"{table.path}: '{column}' holds over {MAX_TEXTS:,} different texts. Set value_field "
            "to a column of numbers or of classes."
        )
    return values


def _is_text(source: LayerSource, table: Table, column: str) -> bool:
    is_named = column in table.domains or not table.holds_numbers(column)
    has_text = is_named and bool((table.labels(column) != "").any())
    return has_text and source.kind in (None, "classes")


def _unit(table: Table, column: str) -> str:
    stated = re.search(r"[(\[](.+)[)\]]$|(?i:_(pp[mb]|k?m|k|deg|rad)$)", column)
    return table.units.get(column) or (stated[1] or stated[2] if stated else "")


def _grid_or_catalogue(
    source: LayerSource, first: Shapes, parts: Iterator[Shapes], body: Body
) -> Field | Catalogue:
    columns, codes = _value_columns(source, first.table), dict[str, int]()
    column = columns[0] if len(columns) == 1 else ""
    as_text = bool(column) and _is_text(source, first.table, column)
    found: list[Part] = []
    fault: InputError | None = None
    for part in parts:
        values = np.empty(0)
        try:
            if column and not fault:
                values = _values(part.table, column, as_text, codes)[part.points.rows]
        except InputError as error:
            # It is no fault in a column that a catalogue does not use.
            fault = fault or error
        found.append((part.points.lon, np.array(part.points.lat), values))
    lon, lat, values = map(np.concatenate, zip(*found, strict=True))
    sizes_read = np.cumsum([len(each[0]) for each in found])[:-1]
    del found
    grid, is_stated = grid_of(lon, lat), bool(source.kind or source.value_field)
    if not is_stated and (grid is None or not columns):
        pieces = zip(np.split(lon, sizes_read), np.split(lat, sizes_read), strict=True)
        return Catalogue([(x, y, np.empty(0)) for x, y in pieces], notes=first.notes)
    if grid is None:
        raise InputError(
            f"{source.path}: its points are not a regular grid with one row for each cell. "
            f"Interpolate them with gdal_grid, or count them by setting the kind of the layer "
            f"{source.name} to points."
        )
    if not column:
        raise InputError(
            f"{source.path}: is a grid with {len(columns)} columns of values. Set the value_field "
            f"of the layer {source.name} to one of: {', '.join(columns)}."
        )
    if fault:
        raise fault
    return _grid_field(source, grid, values, first.table, column, codes, body)


def _grid_field(
    source: LayerSource,
    grid: TableGrid,
    values: np.ndarray,
    table: Table,
    column: str,
    codes: dict[str, int],
    body: Body,
) -> Field:
    values = np.append(values if codes else with_gaps(values), np.nan)
    note = (
        f"The layer {source.name} was read as a grid of {column}, in cells of {grid.step_lat:.3g} "
        "degrees. To count its rows as a catalogue, set its kind to points."
    )
    return Field(
        values_at=lambda lon, lat: values[grid.rows_at(lon, lat)],
        extent=grid.extent(),
        pixel_m=float(np.radians(grid.step_lat) * body.radius_m),
        probe=values[grid.rows][None, :1_000_000],
        title=column,
        units=_unit(table, column),
        classes={code: name for name, code in codes.items()},
        notes=(note,) * (not source.kind and not source.value_field),
    )


def _polygon_field(source: LayerSource, shapes: Shapes) -> Field:
    """Each polygon's value. With no value_field, the share of ground that any covers."""
    codes: dict[str, int] = {}
    column = _value_columns(source, shapes.table)[0] if source.value_field else ""
    if column:
        as_text = _is_text(source, shapes.table, column)
        values = np.append(_values(shapes.table, column, as_text, codes), np.nan)
        values = values if as_text else with_gaps(values)
    elif source.kind == "classes":
        values, codes = np.append(np.ones(len(shapes)), 0), {"covered": 1}
    else:
        raise InputError(
            f"{source.path}: holds polygons. Set the value_field of the layer {source.name} to "
            f"one of: {', '.join(shapes.table.cells.columns)}."
        )
    polygons = shapes.polygons
    return Field(
        values_at=lambda x, y: values[polygons.rows_at(x.ravel(), y.ravel())].reshape(x.shape),
        extent=polygons.extent(),
        pixel_m=0,
        probe=np.sort(values)[None],
        title=column,
        units=_unit(shapes.table, column),
        classes={code: name for name, code in codes.items()},
        notes=shapes.notes,
    )
