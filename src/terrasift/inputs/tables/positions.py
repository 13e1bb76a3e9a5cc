"""A table's longitudes and latitudes, as people and catalogues name and state them."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype

from terrasift.errors import InputError
from terrasift.inputs.tables.table import Table

# Robbins's crater databases name a fitted circle's centre in two ways, for Mars and the Moon.
LON = (
    *("lon", "longitude", "center_lon", "center_longitude", "centre_lon", "centre_longitude"),
    *("longitude_circle_image", "lon_circ_img", "lon_e", "east_longitude", "longitude_e"),
    *("lon_east", "longitude_east", "east_lon", "lon_deg", "longitude_deg"),
    *("lon_w", "lon_west", "longitude_w", "longitude_west", "west_lon", "west_longitude"),
)
LAT = (
    *("lat", "latitude", "center_lat", "center_latitude", "centre_lat", "centre_latitude"),
    *("latitude_circle_image", "lat_circ_img", "lat_n", "latitude_n", "lat_deg", "latitude_deg"),
)
SYSTEM_NAMES = ("coordinate_system", "longitude_direction", "positive_longitude_direction")
LONGITUDE, DEGREES = r"\blon(?:gitudes?)?\b", r"(?:°|(?<![a-z])deg(?:rees?)?\b)"
PLANETOGRAPHIC = r"(?i)(?<![a-z])(?:planet|are)?ographic"


def position_columns(table: Table) -> tuple[str | None, str | None]:
    """The names of both."""
    lat = table.find(*LAT)
    # With no latitude beside it, "long" is more likely a length.
    return table.find(*LON, *("long", "lng") * bool(lat)), lat


def columns_for_positions(table: Table) -> list[str]:
    """Every column that ``read_positions`` reads."""
    return [name for name in (*_columns(table), table.find(*SYSTEM_NAMES)) if name]


def has_positions(table: Table) -> bool:
    """Whether it has both columns."""
    return all(_columns(table))


def read_positions(table: Table) -> tuple[np.ndarray, np.ndarray]:
    """Degrees east, from 0 to 360, and north. Every row must have both."""
    lon, lat = _columns(table)
    if not (lon and lat) and all(re.fullmatch(r"[-+]?[\d.,]+", name) for name in table.cells):
        raise InputError(f"{table.path}: has no header. Add a first line such as lon,lat,value.")
    lon, lat = lon or table.require("lon", "positions"), lat or table.require("lat", "positions")
    (x, lettered), (north, _) = _degrees(table, lon, "EW"), _degrees(table, lat, "NS")
    east = np.where(runs_west(table, lon, lat) & ~lettered, -x, x)
    if (bad := ~((np.abs(north) <= 90) & (np.abs(east) <= 360))).any():
        row = int(bad.argmax())
        name = lat if abs(east[row]) <= 360 else lon
        cell = table.text(name).iloc[row]
        raise InputError(
            f"{table.path}: {table.where(row)} has no valid position: '{name}' is "
            f"{cell or 'empty'}. Give every row a longitude and a latitude, in degrees."
        )
    return east % 360, north


def _columns(table: Table) -> tuple[str | None, str | None]:
    """A GIS calls them X and Y when it exports points."""
    named = position_columns(table)
    return named if any(named) else (table.find("x", "point_x"), table.find("y", "point_y"))


def _degrees(table: Table, column: str, sides: str) -> tuple[np.ndarray, np.ndarray]:
    """A column's numbers, and which of them end in the letter of a hemisphere, as in 70.5°W."""
    if is_any_real_numeric_dtype(cells := table.cells[column]):
        return table.numbers(column), np.zeros(len(cells), dtype=bool)
    bare = cells.str.replace(rf"(?<=\d) ?[°º]? ?[{sides}]?$", "", regex=True)
    values = replace(table, cells=table.cells.assign(**{column: bare})).numbers(column)
    lettered = cells.str.endswith(tuple(sides)).to_numpy(bool)
    return np.where(cells.str.endswith(sides[1]), -values, values), lettered


def runs_west(table: Table, lon: str, lat: str) -> np.ndarray:
    """Whether each row's longitude does, going by its header, its units, comments and a column."""
    system = table.find(*SYSTEM_NAMES)
    unstated = np.zeros(len(table.cells), int), [""]
    codes, systems = pd.factorize(table.text(system)) if system else unstated
    header = f"{lon} {table.units.get(lon, '')}".strip()
    comments = table.preamble.splitlines()
    for text in (header, lat, table.units.get(lat, ""), *systems, *comments):
        if re.search(PLANETOGRAPHIC, text) and "centric" not in text.lower():
            raise InputError(
                f"{table.path}: says '{text.strip()}', so its latitudes are planetographic. "
                "Export them as planetocentric."
            )
    # A column's own header outranks a comment, which may be about another column.
    stated = _named_side(table, header) or _commented_side(table, comments)
    sides = [_named_side(table, text) or stated for text in systems]
    if stated and (
        other := next((t for t, s in zip(systems, sides, strict=True) if s != stated), "")
    ):
        raise InputError(
            f"{table.path}: says both that longitudes run {stated} and '{other}'. "
            "Remove the one that is wrong."
        )
    return np.array([side == "west" for side in sides], dtype=bool)[codes]


def _named_side(table: Table, text: str) -> str:
    found = [s for s in ("west", "east") if re.search(rf"(?i){s}|(?<![a-z]){s[0]}(?![a-z])", text)]
    return _commented_side(table, [f"lon {text}"]) if len(found) > 1 else "".join(found)


def _commented_side(table: Table, comments: list[str]) -> str:
    """The direction that the comments state. A title may name a western region and state none."""
    sides, doubtful = set(), []
    for comment in comments:
        text = re.sub(r"[\s_\"'-]+", " ", comment.lower())
        # Bounds, such as "20 degrees west", say nothing of the direction.
        text = re.sub(rf"\d(?<!360) ?{DEGREES}? ?(west|east|w|e)\b(?! ?pos)( lon\w*)?", "", text)
        for one, other in (("west", "east"), ("east", "west")):
            text = re.sub(
                rf"negative (to the )?{one}|{one} (\w+ ){{0,2}}negative", f"+{other}", text
            )
        said = {side for side in ("west", "east") if re.search(_statement(side), text)}
        sides |= said
        if "west" in said or (re.search(LONGITUDE, text) and re.search(r"\bwest(ward)?\b", text)):
            doubtful += [comment] * (said != {"west"})
    if doubtful or len(sides) > 1:
        raise InputError(
            f"{table.path}: its comments leave it unclear which way longitudes run"
            f"{f' ({doubtful[0].strip()})' if doubtful else ''}. Call the column lon_e or lon_w."
        )
    return next(iter(sides), "")


def _statement(side: str) -> str:
    """A lone letter is no initial, as in W. Hartmann, and "west of" is a place."""
    word = rf"(?:{side}(?:wards?)?\b(?! of)|(?<![a-z]){side[0]}\b(?!/|\. ?[a-z]))"
    link = r"(?:[=:(,]|direction|convention|is|are|runs?|in|to|the|measured|given|increase\w*|\s)"
    return (
        rf"(?:positive|{DEGREES}|{LONGITUDE}){link}*{word}|(?:\+|360 ?){word}"
        rf"|{word} (?:is )?positive|\b{side} {LONGITUDE}"
    )
