"""The mapper's units, and what can be done to them."""

import re
from dataclasses import replace
from typing import Any

from terrasift.inputs.maps.unit import unit_symbol
from terrasift.mapping.labels.placing import MOST_UNITS, NOT_UNITS
from terrasift.mapping.live.requests import RefusedError, Request
from terrasift.mapping.work.entries import Merges, entries_of, is_heading
from terrasift.mapping.work.layers import CRATERS, LABELS, MERGED_INTO, ORDER, UNIT, UNITS
from terrasift.mapping.work.listed_units import (
    COLOUR,
    as_rgb,
    hierarchy_keys,
    labelled_units,
    units_in_order,
)
from terrasift.mapping.work.rows import Origin, Row, Work
from terrasift.pages.figures.palette import unit_colours

MOST_SYMBOL_LETTERS, MOST_DESCRIPTION_LETTERS = 60, 10_000
# Easy to tell apart over grey relief. A map with more gets those farthest from them.
FIRST_COLOURS = (
    *("#f2b134", "#3f8fe0", "#d9484f", "#3fb980", "#a56de2", "#f07ab8"),
    *("#27c2d1", "#a9cf3a", "#b9733a"),
)


def symbols_of(work: Work) -> set[str]:
    """Those that are listed, used or not, and those that only a label or a crater names."""
    listed = {key for key in entries_of(work, UNITS) if not is_heading(key)}
    return (listed | labelled_units(work)) - {"", *NOT_UNITS}


def listed(work: Work) -> list[dict[str, str]]:
    """For the page, in the legend's order."""
    entries = entries_of(work, UNITS)
    return [
        {
            "symbol": unit.symbol,
            "name": unit.description,
            "colour": unit.colour,
            "age": str(entries.get(unit.symbol, {}).get("Age", "")),
            "description": str(entries.get(unit.symbol, {}).get("Description", "")),
        }
        for unit in units_in_order(work, symbols_of(work))
    ]


def chosen_unit(work: Work, request: Request, name: str = "unit") -> str:
    """Another tab may have renamed it."""
    if (symbol := request.text(name)) not in symbols_of(work):
        raise RefusedError(f"There is no unit '{symbol}' any more. Choose another.")
    return symbol


def new_unit(work: Work, symbol: str, name: str = "", colour: str = "") -> str:
    """At the end of the legend. Returns its symbol, as it is kept."""
    symbol, others = _free_symbol(work, symbol), listed(work)
    if len(others) >= MOST_UNITS:
        raise RefusedError(f"A map may have {MOST_UNITS} units. Merge or delete some first.")
    taken = [unit["colour"] for unit in others]
    unused = (each for each in FIRST_COLOURS if each not in taken)
    colour = colour or next(unused, "") or unit_colours([*taken, ""])[-1]
    orders = [row.fields.get(ORDER) for row in work[UNITS]]
    last = max((order for order in orders if isinstance(order, int)), default=0)
    fields = {UNIT: symbol, COLOUR: as_rgb(colour), ORDER: last + 1}
    work.add(UNITS, Row(fields | ({"Name": name} if name else {})))
    return symbol


def add_unit(work: Work, request: Request) -> str:
    """Each action returns what to call it."""
    return f"adding {new_unit(work, request.text('symbol', MOST_SYMBOL_LETTERS))}"


def edit_unit(work: Work, request: Request) -> str:
    """Only what the request names is changed. A new ``symbol`` takes its labels along."""
    unit, fields = chosen_unit(work, request), dict[str, Any]()
    for name, field in (("name", "Name"), ("age", "Age"), ("description", "Description")):
        if name in request:
            fields[field] = request.text(name, MOST_DESCRIPTION_LETTERS).strip()
    if "colour" in request:
        if not re.fullmatch("#[0-9a-fA-F]{6}", colour := request.text("colour")):
            raise RefusedError("A colour must be written as #rrggbb.")
        fields[COLOUR] = as_rgb(colour)
    symbol = unit_symbol(request.text("symbol", MOST_SYMBOL_LETTERS))
    if "symbol" not in request or symbol == unit:
        _describe(work, unit, fields)
        return f"editing {unit}"
    symbol = _free_symbol(work, symbol)
    fields = entries_of(work, UNITS).get(unit, {}) | fields
    work.add(UNITS, Row({UNIT: unit, MERGED_INTO: symbol}))
    work.add(UNITS, Row({UNIT: symbol, **fields}))
    return f"renaming {unit}"


def merge_unit(work: Work, request: Request) -> str:
    """All of ``unit`` becomes the unit ``into``."""
    unit, into = chosen_unit(work, request), chosen_unit(work, request, "into")
    if unit == into:
        raise RefusedError("A unit cannot be merged with itself.")
    work.add(UNITS, Row({UNIT: unit, MERGED_INTO: into}))
    return f"merging {unit} into {into}"


def shift_unit(work: Work, request: Request) -> str:
    """Put it at a ``place`` in the legend, counted from 0."""
    unit = chosen_unit(work, request)
    keys = hierarchy_keys(work, symbols_of(work))
    order = sorted(keys, key=keys.__getitem__)
    order.remove(unit)
    order.insert(int(request.number("place", 0, len(order))), unit)
    # A draft numbers only the units that it has, so every key is stated.
    entries = entries_of(work, UNITS)
    for symbol, key in zip(order, sorted(keys.values()), strict=True):
        if entries.get(symbol, {}).get("HierarchyKey") != key:
            _describe(work, symbol, {"HierarchyKey": key})
    return f"moving {unit} in the legend"


def delete_unit(work: Work, request: Request) -> str:
    """With all that is marked as it."""
    unit, merges = chosen_unit(work, request), Merges(work)
    for layer in (*LABELS, CRATERS, UNITS):
        work.remove(layer, lambda row: merges.unit_of(row) == unit)
    return f"deleting {unit}"


def _free_symbol(work: Work, text: str) -> str:
    if not (symbol := unit_symbol(text)):
        raise RefusedError("A unit needs a name or a symbol.")
    if symbol in NOT_UNITS:
        raise RefusedError(f"'{symbol}' has a meaning of its own in a draft. Choose another name.")
    if symbol in symbols_of(work):
        raise RefusedError(f"There is a unit '{symbol}' already. Choose another name, or merge.")
    return symbol


def _describe(work: Work, unit: str, fields: dict[str, Any]) -> None:
    """In the mapper's own last row about it, or a new one. A file's rows stay as they came."""
    merges = Merges(work)
    own = [
        row
        for row in work[UNITS]
        if row.origin == Origin.HAND
        and row.unit == merges.unit_of(row) == unit
        and MERGED_INTO not in row.fields
    ]
    last = max(own, key=lambda row: row.precedence, default=Row({UNIT: unit}))
    work.remove(UNITS, lambda row: row is last)
    work.add(UNITS, replace(last, fields={**last.fields, **fields}))
