"""A table's columns of longitude and latitude, as people and catalogues name them."""

import re

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.tables.delimited import Table

LON = (
    "lon",
    "longitude",
    "center_lon",
    "center_longitude",
    "lon_circ_img",
    "lon_e",
    "east_longitude",
)
LAT = ("lat", "latitude", "center_lat", "center_latitude", "lat_circ_img", "lat_n")
WEST_NAMES = ("lon_w", "lon_west", "longitude_w", "longitude_west", "west_lon", "west_longitude")
SYSTEM_NAMES = ("coordinate_system", "longitude_direction", "positive_longitude_direction")
FOREIGN = r"(?i)west|(?<![a-z])w(?![a-z])|(?<![a-z])(?:planet)?ographic"


def position_columns(table: Table) -> tuple[str | None, str | None]:
    """The names of both, unless the table says that they are west-positive or planetographic."""
    lon, lat = table.find(*LON) or table.find(*WEST_NAMES), table.find(*LAT)
    system = table.find(*SYSTEM_NAMES)
    stated = [lon, lat, *(table.text(system).unique() if system and lon else [])]
    if said := next((text for text in stated if text and re.search(FOREIGN, text)), None):
        raise InputError(
            f"{table.path}: says '{said}', so its positions are west-positive or planetographic. "
            "Export them as planetocentric, with longitudes east."
        )
    return lon, lat


def read_positions(table: Table) -> tuple[np.ndarray, np.ndarray]:
    """Both columns, which it must have."""
    lon, lat = position_columns(table)
    lon, lat = lon or table.require("lon", "positions"), lat or table.require("lat", "positions")
    return table.numbers(lon), table.numbers(lat)
