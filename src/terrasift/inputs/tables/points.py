"""Points with attributes, from a table with lon and lat or from a layer."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pyproj import CRS

from terrasift.errors import InputError
from terrasift.inputs.body import Body, body_of
from terrasift.inputs.coordinates import projection
from terrasift.inputs.tables.delimited import Table, read_table, table_of
from terrasift.inputs.tables.positions import read_positions

LAYER_SUFFIXES = (".gpkg", ".shp", ".geojson", ".json", ".zip", ".gdb", ".fgb", ".kml", ".kmz")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".gz")


@dataclass(frozen=True)
class Points:
    """Degrees east, from 0 to 360, and north. ``table`` has a row for each."""

    lon: np.ndarray
    lat: np.ndarray
    table: Table


def read_points(path: Path, body: Body, noun: str) -> Points:
    """``noun`` is what an error calls one of them."""
    read = _from_layer if path.suffix.lower() in LAYER_SUFFIXES else _from_table
    lon, lat, table = read(path, body)
    if (bad := ~((np.abs(lat) <= 90) & (np.abs(lon) <= 360))).any():
        raise InputError(
            f"{path}: {noun} {bad.argmax() + 1} has no valid position. Give every {noun} a "
            "longitude east and a latitude, in degrees."
        )
    return Points(lon % 360, lat, table)


def _from_table(path: Path, body: Body) -> tuple[np.ndarray, np.ndarray, Table]:
    table = read_table(path)
    return *read_positions(table), table


def _from_layer(path: Path, body: Body) -> tuple[np.ndarray, np.ndarray, Table]:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    from terrasift.inputs.maps.vector_files import stated_crs

    try:
        kinds = dict(pyogrio.list_layers(path).tolist())
        layers = [name for name, kind in kinds.items() if str(kind).startswith("Point")]
        layers = layers or [name for name, kind in kinds.items() if kind == "Unknown"]
        if len(layers) != 1:
            raise InputError(f"{path}: has {len(layers)} layers of single points. Export one.")
        frame, info = (
            read(path, layer=layers[0]) for read in (pyogrio.read_dataframe, pyogrio.read_info)
        )
    except (DataSourceError, DataLayerError) as error:
        raise InputError(f"{path}: cannot be read ({error}). Export it again.") from error
    if not frame.geom_type.dropna().eq("Point").all():
        raise InputError(f"{path}: holds other shapes than single points. Export the points alone.")
    lon, lat = in_degrees(frame.geometry, stated_crs(frame.crs, info, path), body, path)
    return lon, lat, table_of(frame.drop(columns=frame.geometry.name), path)


def in_degrees(
    points: Any, crs: CRS | None, body: Body, path: Path
) -> tuple[np.ndarray, np.ndarray]:
    """The longitude and latitude of a series of points, which must be on ``body``."""
    x, y = points.x.to_numpy(), points.y.to_numpy()
    if crs and not body.matches(body_of(crs)):
        raise InputError(
            f"{path}: its points are on {body_of(crs)}, but the DEM is on {body}. "
            "Correct its coordinate system."
        )
    return projection(crs.to_wkt())(x, y, inverse=True) if crs and crs.is_projected else (x, y)
