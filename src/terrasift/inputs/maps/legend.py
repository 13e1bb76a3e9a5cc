"""A map's legend: the order, names, colours and raster ids of its units."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.maps.unit import DESCRIPTION_FIELDS, Unit
from terrasift.inputs.tables.delimited import Table, read_table


@dataclass(frozen=True)
class Legend:
    """A legend's units, a row each, and the table that they came from."""

    units: list[Unit]
    table: Table

    def groups(self, column: str) -> dict[str, str]:
        """Each symbol's entry in another column."""
        entries = self.table.cells[self.table.require(column, "geology.group_by")]
        groups: dict[str, str] = {}
        for (line, entry), unit in zip(entries.items(), self.units, strict=True):
            if groups.setdefault(unit.symbol, entry) != entry:
                raise InputError(
                    f"{self.table.path}: line {line} gives '{unit.symbol}' a second '{column}'. "
                    "Put each unit in one group."
                )
        return groups

    def symbols_by_id(self) -> dict[int, str]:
        """The unit that each value of a raster stands for."""
        column = self.table.find("id", "value") or self.table.require("id", "the raster's values")
        symbols: dict[int, str] = {}
        for line, value, unit in zip(
            self.table.cells.index, self.table.numbers(column), self.units, strict=True
        ):
            if not value.is_integer() or symbols.setdefault(int(value), unit.symbol) != unit.symbol:
                raise InputError(
                    f"{self.table.path}: the id on line {line} is missing, fractional or already "
                    "used. Give each unit a whole number of its own."
                )
        return symbols


def read_legend(path: Path, unit_field: str) -> Legend:
    """Read a legend whose symbols are in the column ``unit_field``. Symbols are kept as typed."""
    table = read_table(path)
    column = table.require(unit_field, "the unit symbols (geology.unit_field)")
    table = Table(path, table.cells[table.cells[column] != ""])
    described = table.find(*DESCRIPTION_FIELDS)
    descriptions = table.cells[described] if described else [""] * len(table.cells)
    rows = zip(table.cells[column], descriptions, _colours(table), strict=True)
    return Legend([Unit(*row) for row in rows], table)


def _colours(table: Table) -> list[str]:
    channels = [table.find(name[0], name) for name in ("red", "green", "blue")]
    if all(channels):
        levels = np.stack([table.numbers(name) for name in channels if name], axis=1)
        colours = ["" if np.isnan(rgb).all() else "#" + "".join(map(_hex, rgb)) for rgb in levels]
    elif column := table.find("colour", "color"):
        colours = [text and "#" + text.removeprefix("#").lower() for text in table.cells[column]]
    else:
        return [""] * len(table.cells)
    for line, colour in zip(table.cells.index, colours, strict=True):
        if not re.fullmatch("(#[0-9a-f]{6})?", colour):
            raise InputError(
                f"{table.path}: the colour on line {line} is not valid. Give r, g and b as whole "
                "numbers from 0 to 255, or a colour such as #8b4513."
            )
    return colours


def _hex(level: float) -> str:
    return f"{int(level):02x}" if level.is_integer() and 0 <= level <= 255 else "?"
