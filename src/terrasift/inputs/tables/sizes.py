"""A table's column of sizes, and the unit of length that it states."""

import re

from terrasift.inputs.tables.table import Table

# The crater databases of Mars and the Moon give kilometres without saying so.
DATABASE_DIAMETERS = ("diam_circle_image", "diam_circ_img")
DIAMETERS = (
    *("diameter", "diameter_km", "diam_km", "diam", "diameter_m", "diam_m"),
    *(*DATABASE_DIAMETERS, "d_km", "d_m"),
)
METRES = {"km": 1000.0, "m": 1.0, "cm": 0.01, "mm": 0.001}
SPELLED = {"kilo": "km", "centi": "cm", "milli": "mm", "": "m"}


def length_unit(text: str | None) -> str:
    """The key of ``METRES`` that ``text`` spells, or nothing."""
    text = (text or "").strip().lower()
    if spelled := re.fullmatch("(kilo|centi|milli|)met(?:re|er)s?", text):
        return SPELLED[spelled[1]]
    return text if text in METRES else ""


def stated_unit(table: Table, column: str) -> str:
    """That of the row of units, or of the column's name, or nothing."""
    ending = re.search(r"(?:[\W_]|(?<=[a-z])(?=Km|KM))([A-Za-z]+)\W*$", column)
    in_database = column.lower().startswith(("diam_circ", "diam_elli"))
    named = length_unit(ending and ending[1]) or "km" * in_database
    return length_unit(table.units.get(column)) or named
