"""The user's own list of places, as site centres in place of the grid."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from terrasift.errors import InputError
from terrasift.inputs.body import Body, body_of
from terrasift.inputs.coordinates import checked_crs, projection
from terrasift.inputs.tables.delimited import find_name, read_table

LAYER_SUFFIXES = (".gpkg", ".shp", ".geojson", ".json", ".zip", ".gdb", ".fgb")
NAME_COLUMNS = ("site", "name", "id")


@dataclass(frozen=True)
class Places:
    """Centres in degrees, and what each is called. A place's id is its position in the lists."""

    lon: list[float]
    lat: list[float]
    names: list[str]


def read_places(path: Path, body: Body) -> Places:
    """Read a table with columns lon and lat, or a layer of points. Unnamed places count from 1."""
    read = _from_layer if path.suffix.lower() in LAYER_SUFFIXES else _from_table
    lon, lat, columns = read(path, body)
    if (bad := ~((np.abs(lat) <= 90) & (np.abs(lon) <= 360))).any():
        raise InputError(
            f"{path}: place {bad.argmax() + 1} has no valid position. Give every place a longitude "
            "east and a latitude, in degrees."
        )
    named = find_name(list(columns), *NAME_COLUMNS)
    names = columns[named].fillna("").astype(str) if named else [""] * len(lon)
    return Places(
        (lon % 360).tolist(), lat.tolist(), [name or str(i) for i, name in enumerate(names, 1)]
    )


def _from_table(path: Path, body: Body) -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
    table = read_table(path)
    lon, lat = (
        table.numbers(table.find(*names) or table.require(names[0], "the sites' centres"))
        for names in (("lon", "longitude", "center_lon"), ("lat", "latitude", "center_lat"))
    )
    return lon, lat, table.cells


def _from_layer(path: Path, body: Body) -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        layers = [name for name, kind in pyogrio.list_layers(path) if str(kind).startswith("Point")]
        if len(layers) != 1:
            raise InputError(f"{path}: has {len(layers)} layers of single points. Export one.")
        frame, info = (
            read(path, layer=layers[0]) for read in (pyogrio.read_dataframe, pyogrio.read_info)
        )
    except (DataSourceError, DataLayerError) as error:
        raise InputError(f"{path}: cannot be read ({error}). Check sites.path.") from error
    lon, lat, crs = frame.geometry.x.to_numpy(), frame.geometry.y.to_numpy(), frame.crs
    # GeoJSON cannot name a body, so GDAL calls it Earth.
    if crs and not ("GeoJSON" in info["driver"] and crs.name.startswith("WGS 84")):
        crs = checked_crs(crs, path)
        if not body.matches(body_of(crs)):
            raise InputError(
                f"{path}: its points are on {body_of(crs)}, but the DEM is on {body}. "
                "Correct its coordinate system."
            )
        if crs.is_projected:
            lon, lat = projection(crs.to_wkt())(lon, lat, inverse=True)
    return lon, lat, frame
