"""Named features, so that a report can say where things are."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from terrasift.errors import InputError
from terrasift.inputs.tables.delimited import Table, read_table, table_of
from terrasift.inputs.tables.positions import read_positions

DIAMETERS = ("diameter", "diameter_km", "diam_km", "diam", "diameter_m", "diam_m")


@dataclass(frozen=True)
class Names:
    """Each feature's name, centre (0..360 E) and diameter, which is 0 where none is given."""

    name: np.ndarray
    lon: np.ndarray
    lat: np.ndarray
    diameter_km: np.ndarray
    is_crater: np.ndarray


def read_names(path: Path, body: str = "") -> Names:
    """Read a CSV file, or the IAU gazetteer's point layer, zipped or not.

    If the table says which body each name is on, only the names on ``body`` are kept.
    """
    if not path.exists():
        raise InputError(f"{path}: no such file. Check the setting names.")
    table = _read_layer(path) if path.suffix.lower() in (".zip", ".shp") else read_table(path)
    if body and (target := table.find("target")):
        here = table.cells[target].str.casefold().isin([body.casefold(), ""])
        if not here.any():
            raise InputError(
                f"{path}: names features on {table.cells[target].iloc[0]}, but the DEM is on "
                f"{body}. Give the names of that body."
            )
        table = Table(path, table.cells[here])
    name = table.find("feature_name") or table.require("name", "the features' names")
    table = Table(path, table.cells[table.cells[name] != ""])
    if table.cells.empty:
        raise InputError(f"{path}: its column '{name}' is empty. Give each feature a name.")
    (lon, lat), sized = read_positions(table), table.find(*DIAMETERS)
    diameter_km = np.nan_to_num(table.numbers(sized)) if sized else np.zeros(len(lon))
    if sized and re.search(r"(?i)[\W_](m|metres|meters)\W*$", sized):
        diameter_km = diameter_km / 1000
    if (bad := ~((np.abs(lat) <= 90) & (np.abs(lon) <= 360) & (diameter_km >= 0))).any():
        raise InputError(
            f"{path}: '{table.cells[name][bad].iloc[0]}' on line {table.cells.index[bad][0]} has "
            "no valid position or size. Give degrees east and north, and a diameter in km."
        )
    kind = table.find("feature_type", "type")
    # The gazetteer's term is "Crater, craters"; a chain of them is "Catena".
    is_crater = table.cells[kind or name].str.match("(?i)crater" if kind else "(?i).* crater$")
    return Names(
        table.cells[name].to_numpy(object), lon % 360, lat, diameter_km, is_crater.to_numpy(bool)
    )


def _read_layer(path: Path) -> Table:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        # The gazetteer's archives also hold a layer of outlines.
        layers = sorted(pyogrio.list_layers(path), key=lambda layer: "Point" not in str(layer[1]))
        frame = pyogrio.read_dataframe(path, layer=layers[0][0], read_geometry=False)
    except (DataSourceError, DataLayerError, IndexError) as error:
        raise InputError(
            f"{path}: cannot be read as a shapefile ({error}). Download it again, or give a CSV."
        ) from error
    if frame.empty:
        raise InputError(f"{path}: has no features. Give a layer of named points.")
    table = table_of(frame)
    return Table(path, pd.DataFrame({name: table.text(name) for name in table.cells}))
