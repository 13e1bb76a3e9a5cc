"""A map's legend: the order, names, ages, descriptions, colours and raster ids of its units."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.field_names import find_name
from terrasift.inputs.files import file_of
from terrasift.inputs.maps.unit import Unit, description_field, find_field
from terrasift.inputs.tables.numbers import MISSING
from terrasift.inputs.tables.reading import Source, read_table, sources_of
from terrasift.inputs.tables.table import Table

GEMS_LEGEND = "descriptionofmapunits"
# A shapefile cuts the names of fields to ten letters.
TEXT_FIELDS = ("Description", "Descriptio", "Descr", "UnitDescription", "text")
AGE_FIELDS = ("Age", "UnitAge", "epoch", "period")


@dataclass(frozen=True)
class Legend:
    """A legend's units, a row each, and the table that they came from."""

    units: list[Unit]
    table: Table

    def groups(self, column: str) -> dict[str, str]:
        """Each symbol's entry in another column."""
        entries = self.table.labels(self.table.require(column, "geology.group_by"))
        groups: dict[str, str] = {}
        for row, (entry, unit) in enumerate(zip(entries, self.units, strict=True)):
            if groups.setdefault(unit.symbol, entry) != entry:
                raise InputError(
                    f"{self.table.path}: {self.table.where(row)} gives '{unit.symbol}' a second "
                    f"'{column}'. Put each unit in one group."
                )
        return groups

    def symbols_by_id(self) -> dict[int, str]:
        """The unit that each value of a raster stands for."""
        column = self.table.find("id", "value") or self.table.require("id", "the raster's values")
        symbols: dict[int, str] = {}
        for row, (value, unit) in enumerate(
            zip(self.table.numbers(column), self.units, strict=True)
        ):
            if not value.is_integer() or symbols.setdefault(int(value), unit.symbol) != unit.symbol:
                raise InputError(
                    f"{self.table.path}: the id on {self.table.where(row)} is missing, fractional "
                    "or already used. Give each unit a whole number of its own."
                )
        return symbols


def read_legend(path: Path, unit_field: str) -> Legend:
    """Read a legend whose symbols are in the column ``unit_field``. Symbols are kept as typed."""
    if path == file_of(path) and (gems := read_gems_legend(path, unit_field)):
        return gems
    table = read_table(path, lambda head: find_field(list(head.cells), unit_field))
    return _legend(table, unit_field)


def read_gems_legend(path: Path, unit_field: str) -> Legend | None:
    """The Description of Map Units in a GeMS database, if it has one of these units."""

    def serves(source: Source) -> bool:
        is_named = source.title.casefold().endswith(GEMS_LEGEND)
        return is_named and bool(find_field(list(source.head.cells), unit_field))

    found = list(filter(serves, sources_of(file_of(path))))
    return _legend(found[0].whole()[0], unit_field) if len(found) == 1 else None


def _legend(table: Table, unit_field: str) -> Legend:
    column = find_field(list(table.cells), unit_field) or table.require(
        unit_field, "the unit symbols (geology.unit_field)"
    )
    table = table.only(table.labels(column) != "")
    # A shapefile cuts the names of GeMS fields to ten letters.
    if key := table.find("HierarchyKey", "HierarchyK"):
        ranks = [list(map(int, re.findall(r"\d+", text))) for text in table.text(key)]
        table = replace(
            table, cells=table.cells.iloc[sorted(range(len(ranks)), key=ranks.__getitem__)]
        )
    return Legend(units_in(table, column, _colours(table)), table)


def units_in(table: Table, column: str, colours: list[str] | None = None) -> list[Unit]:
    """The unit of each row, whose symbol is in ``column``, with what the row says of it."""
    others = [name for name in table.cells if name != column]
    named = description_field(list(table.cells))
    if named == find_name(others, "description"):
        named = find_name(others, "name") or named
    described = find_name([name for name in others if name != named], *TEXT_FIELDS)
    dated = find_name(others, *AGE_FIELDS)
    blank = [""] * len(table.cells)
    names = table.labels(named) if named else blank
    ages = table.labels(dated) if dated else blank
    # A description keeps its paragraphs.
    texts = table.text(described).str.strip() if described else blank
    rows = zip(table.labels(column), names, colours or blank, ages, texts, strict=True)
    return [
        Unit(symbol, _stated(name), colour, age=_stated(age), text=_stated(text))
        for symbol, name, colour, age, text in rows
    ]


def _stated(text: str) -> str:
    """ArcGIS exports a null as this word."""
    return "" if text.lower() == "<null>" else text


def _colours(table: Table) -> list[str]:
    channels = [table.find(name[0], name) for name in ("red", "green", "blue")]
    if all(channels):
        levels = np.stack([table.numbers(name) for name in channels if name], axis=1)
        colours = ["" if np.isnan(rgb).all() else "#" + "".join(map(_hex, rgb)) for rgb in levels]
    elif column := table.find("AreaFillRGB", "AreaFillRG", "rgb"):
        # A spreadsheet takes 010,020,250 for a number, and saves it as 10020250.
        texts = (
            re.sub(r"^\d{1,9}$", lambda n: f"{int(n[0]):011,}", t) for t in table.labels(column)
        )
        colours = list(map(_colour, texts))
    elif column := table.find("colour", "color", "hex"):
        colours = list(map(_colour, table.labels(column)))
    else:
        return [""] * len(table.cells)
    for row, colour in enumerate(colours):
        if not re.fullmatch("(#[0-9a-f]{6})?", colour):
            raise InputError(
                f"{table.path}: the colour on {table.where(row)} is not valid. Give r, g and b as "
                "whole numbers from 0 to 255, or a colour such as #8b4513."
            )
    return colours


def colour_of(text: str) -> str:
    """As ``#rrggbb``, or empty if the text is no colour."""
    colour = _colour(text.strip())
    return colour if re.fullmatch("#[0-9a-f]{6}", colour) else ""


def _colour(text: str) -> str:
    if levels := re.fullmatch(r"(?i)(?:rgb)?\(?(\d+)[,;/ -]+(\d+)[,;/ -]+(\d+)\)?", text):
        return "#" + "".join(_hex(float(level)) for level in levels.groups())
    return "" if text.lower() in (*MISSING, "<null>") else "#" + text.removeprefix("#").lower()


def _hex(level: float) -> str:
    return f"{int(level):02x}" if level.is_integer() and 0 <= level <= 255 else "?"
