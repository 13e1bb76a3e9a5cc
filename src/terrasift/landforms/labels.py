"""A geologist's labelled points and polygons, as classes of the grid's cells."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from terrasift.errors import InputError
from terrasift.inputs.body import Body, body_of
from terrasift.inputs.coordinates import projection
from terrasift.inputs.field_names import find_name
from terrasift.inputs.maps.polygon_map import PolygonMap, _as_text
from terrasift.inputs.maps.vector_files import read_layer
from terrasift.landforms.grid import Grid, strips
from terrasift.report.text.formats import counted, listing

MAX_CLASSES = 50
POINT, POLYGON = shapely.GeometryType.POINT, shapely.GeometryType.POLYGON


@dataclass(frozen=True)
class Labels:
    """What a file holds. ``points`` has the columns lon, lat and name."""

    path: Path
    names: list[str]
    points: pd.DataFrame
    polygons: list[PolygonMap]
    notes: list[str]


def read_labels(path: Path, field: str, body: Body) -> Labels:
    """The points and polygons of every layer that has ``field``, in any letter case."""
    tables, polygons, unused = [], [], 0
    for layer in _layers_with(path, field):
        frame, spelling, crs = read_layer(path, field, layer)
        if crs and not body.matches(body_of(crs)):
            raise InputError(
                f"{path}: its labels are on {body_of(crs)}, but the DEM is on {body}. "
                "Give the layer the DEM's coordinate system."
            )
        shapes, rows = frame.geometry.to_numpy(), np.arange(len(frame))
        while (shapely.get_type_id(shapes) > POLYGON).any():
            shapes, within = shapely.get_parts(shapes, return_index=True)
            rows = rows[within]
        names = np.array([_as_text(value) for value in frame[spelling]], dtype=object)[rows]
        kinds = np.where((names == "") | shapely.is_empty(shapes), -1, shapely.get_type_id(shapes))
        unused += len(frame) - len(set(rows[np.isin(kinds, (POINT, POLYGON))]))
        lon, lat = _in_degrees(shapes[kinds == POINT], crs, path)
        tables.append(pd.DataFrame({"lon": lon, "lat": lat, "name": names[kinds == POINT]}))
        if (kinds == POLYGON).any():
            polygons.append(PolygonMap(path, field, layer))
    points = pd.concat(tables, ignore_index=True)
    found = sorted({*points["name"], *(unit.symbol for each in polygons for unit in each.units)})
    if not 2 <= len(found) <= MAX_CLASSES:
        raise InputError(
            f"{path}: its points and polygons have {counted(len(found), 'classes')} in '{field}'. "
            f"Label from 2 to {MAX_CLASSES}, or name another field in landforms.class_field."
        )
    notes = []
    if unused:
        notes.append(f"Left out {counted(unused, 'labels')} with no class, point or polygon.")
    folded = [name.casefold() for name in found]
    if alike := [name for name in found if folded.count(name.casefold()) > 1]:
        notes.append(f"These classes differ only in case, and were kept apart: {listing(alike)}.")
    return Labels(path, found, points, polygons, notes)


def burn(labels: Labels, grid: Grid, wanted: np.ndarray) -> tuple[np.ndarray, list[str], list[str]]:
    """Each wanted cell's class, from 1 or else 0; the classes that have cells; and notes.

    A polygon labels the cells whose centres it covers, and a point overrules it.
    """
    codes, notes = np.zeros(grid.shape, dtype=np.uint8), list(labels.notes)
    number = {name: code for code, name in enumerate(labels.names, 1)}
    for source in labels.polygons:
        lookup = np.array([*(number[unit.symbol] for unit in source.units), 0], dtype=np.uint8)
        for rows in strips(*grid.shape):
            lon, lat = grid.placement.centres(rows, range(grid.shape[1]))
            part = codes[rows.start : rows.stop]
            unset = wanted[rows.start : rows.stop] & (part == 0)
            part[unset] = lookup[source.codes_at(lon[unset], lat[unset])]
    points = labels.points
    inside, row, column = grid.placement.cells_at(*points[["lon", "lat"]].to_numpy(float).T)
    placed = points[inside].assign(row=row, column=column)[wanted[row, column]]
    agreed = placed[placed.groupby(["row", "column"])["name"].transform("nunique") == 1]
    codes[agreed["row"], agreed["column"]] = agreed["name"].map(number)
    if lost := len(points) - len(placed):
        notes.append(f"Left out {counted(lost, 'points')} in gaps or off the map.")
    if lost := len(placed) - len(agreed):
        notes.append(f"Left out {lost:,} points that give one cell different classes.")
    held = np.isin(np.arange(len(labels.names) + 1), pd.unique(codes.ravel()))[1:]
    names = [name for name, has_cells in zip(labels.names, held, strict=True) if has_cells]
    if len(names) < 2:
        raise InputError(
            f"{labels.path}: labels cells of {counted(len(names), 'classes')} on the map, which "
            f"covers {grid.placement.extent()}. Label at least 2 there, and check its coordinates."
        )
    if absent := [name for name in labels.names if name not in names]:
        notes.append(f"Not mapped, as their labels cover no cell's centre: {listing(absent)}.")
    return np.append(0, held.cumsum()).astype(np.uint8)[codes], names, notes


def _layers_with(path: Path, field: str) -> list[str]:
    if not path.exists():
        raise InputError(f"{path}: no such file. Check the path of --labels.")
    try:
        with warnings.catch_warnings(action="ignore"):
            layers = [name for name, kind in pyogrio.list_layers(path) if kind]
            fields = {name: list(pyogrio.read_info(path, name)["fields"]) for name in layers}
    except (DataSourceError, DataLayerError, UnicodeError):
        fields = {}
    if not fields:
        raise InputError(
            f"{path}: cannot be read as points or polygons. "
            "Export the labels as a GeoPackage, a shapefile or GeoJSON."
        )
    if found := [layer for layer, names in fields.items() if find_name(names, field)]:
        return found
    names = ", ".join(dict.fromkeys(name for each in fields.values() for name in each))
    fix = f"Set landforms.class_field to one of: {names}." if names else "Add it, with the classes."
    raise InputError(f"{path}: has no field '{field}'. {fix}")


def _in_degrees(points: np.ndarray, crs: CRS | None, path: Path) -> tuple[np.ndarray, np.ndarray]:
    x, y = shapely.get_coordinates(points).T
    if crs and crs.is_projected and len(x):
        x, y = projection(crs.to_wkt())(x, y, inverse=True)
    if not ((np.abs(y) <= 90) & (np.abs(x) <= 720)).all():
        raise InputError(
            f"{path}: its points are not at longitudes and latitudes of the body. "
            "Export it as a GeoPackage with its true coordinate system."
        )
    return x, y
