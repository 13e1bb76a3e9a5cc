"""The mapper's table of units. Every labelled unit has a row, which keeps its colour steady."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from terrasift.ground.units.record import Units
from terrasift.inputs.maps.drafted import NO_UNITS
from terrasift.inputs.maps.legend import colour_of
from terrasift.inputs.maps.unit import Unit
from terrasift.mapping.work.entries import Entries, Merges, entries_of, is_heading
from terrasift.mapping.work.layers import APRON_UNIT, CRATERS, DONT_KNOW, LABELS, ORDER, UNIT, UNITS
from terrasift.mapping.work.rows import Origin, Row, Work
from terrasift.pages.figures.palette import channels, unit_colours
from terrasift.pages.shown_units import legend_order, usgs_legend

COLOUR = "AreaFillRGB"


def unit_fields(unit: Unit, order: int | None = None) -> dict[str, Any]:
    """What is known of a unit, as the fields of its row."""
    fields = {
        UNIT: unit.symbol,
        "Name": unit.description,
        "Age": unit.age,
        "Description": unit.text,
        COLOUR: unit.colour and as_rgb(unit.colour),
        ORDER: order,
    }
    return {name: value for name, value in fields.items() if value}


def as_rgb(colour: str) -> str:
    """As GeMS writes a colour."""
    return "{:03},{:03},{:03}".format(*channels(colour))


def apron_of(crater: Row) -> Row:
    """The same row, with the unit of its ejecta."""
    return replace(crater, fields={**crater.fields, UNIT: crater.text(APRON_UNIT) or crater.unit})


def labelled_units(work: Work) -> set[str]:
    """The symbols that the labels have now."""
    merges = Merges(work)
    symbols = {merges.unit_of(row) for layer in LABELS for row in work[layer]}
    symbols |= {merges.unit_of(part) for row in work[CRATERS] for part in (row, apron_of(row))}
    return symbols - {"", DONT_KNOW, *NO_UNITS}


def list_units(work: Work, published: Callable[[], list[Unit]]) -> None:
    """Give a row and a colour to each unit that lacks them. ``published`` lends what it knows."""
    labelled, merges = labelled_units(work), Merges(work)
    wanted = labelled | {row.unit for row in work[UNITS] if row.origin != Origin.TERRASIFT}

    def is_spent(row: Row) -> bool:
        is_unused = not {row.unit, merges.unit_of(row)} & wanted
        return row.origin == Origin.TERRASIFT and ORDER not in row.fields and is_unused

    work.remove(UNITS, is_spent)
    entries = entries_of(work, UNITS)
    bare = {symbol for symbol in labelled if not _colour(entries.get(symbol, {}))}
    if not bare:
        return
    listed = {row.unit for row in work[UNITS] if row.origin == Origin.TERRASIFT}
    # A legend that shares no unit with the labels is another map's.
    known = [] if bare <= listed else published()
    known = known if labelled & {unit.symbol for unit in known} else []
    known = known or [Unit(name, str(entries.get(name, {}).get("Name", ""))) for name in labelled]
    lent = {unit.symbol: unit for unit in _with_usgs_legend(known)}
    is_legend = any(unit.description or unit.colour for unit in lent.values())
    order = {symbol: place + 1 for place, symbol in enumerate(lent) if is_legend}
    new = sorted((bare | set(order)) - listed - set(NO_UNITS))
    units = [lent.get(symbol, Unit(symbol)) for symbol in new]
    taken = list(map(_colour, entries.values()))
    taken = [colour for colour in taken if colour]
    colours = unit_colours(taken + [unit.colour for unit in units])[len(taken) :]
    for unit, colour in zip(units, colours, strict=True):
        fields = unit_fields(replace(unit, colour=colour), order.get(unit.symbol))
        work.add(UNITS, Row(fields, origin=Origin.TERRASIFT))


def units_in_order(work: Work, symbols: Collection[str]) -> list[Unit]:
    """With their names and colours."""
    entries = entries_of(work, UNITS)
    keys = hierarchy_keys(work, symbols)
    ordered = sorted(symbols, key=keys.__getitem__)
    colours = unit_colours([_colour(entries.get(symbol, {})) for symbol in ordered])
    return [
        Unit(symbol, str(entries.get(symbol, {}).get("Name", "")).strip(), colour)
        for symbol, colour in zip(ordered, colours, strict=True)
    ]


def hierarchy_keys(work: Work, listed: Collection[str]) -> dict[str, str]:
    """The mapper's own, and for the other units the free numbers in the legend's order."""
    entries = entries_of(work, UNITS)
    stated = {key: str(entries.get(key, {}).get("HierarchyKey", "")).strip() for key in listed}
    keys = {key: text for key, text in stated.items() if text}
    numbers = (f"{number:03}" for number in range(1, 2 * len(listed) + 1))
    free = (number for number in numbers if number not in stated.values())
    for key in _in_legend_order(work, entries, listed):
        if key not in keys:
            keys[key] = next(free)
    return keys


def known_units(work: Work) -> list[str]:
    """Those that a legend or the mapper has listed, unlike those that a label only names."""
    merges = Merges(work)
    rows = (row for row in work[UNITS] if row.origin != Origin.TERRASIFT or ORDER in row.fields)
    return [unit for unit in dict.fromkeys(map(merges.unit_of, rows)) if unit]


def _in_legend_order(work: Work, entries: Entries, listed: Collection[str]) -> list[str]:
    plain = sorted(listed)
    units = Units.whole([Unit(key.strip()) for key in plain], np.empty(0, int))
    plain = [plain[place] for place in legend_order(units, has_legend=False)]
    in_legend = {row.unit for row in work[UNITS] if row.origin == Origin.LEGEND}

    def place(key: str) -> tuple[bool, bool, bool, float]:
        order = entries.get(key, {}).get(ORDER)
        return (
            key in NO_UNITS,
            is_heading(key),
            key not in in_legend,
            order if isinstance(order, int | float) else np.inf,
        )

    return sorted(plain, key=place)


def _with_usgs_legend(units: list[Unit]) -> list[Unit]:
    """The global map of Mars comes with no colours or ages, but they are known."""
    rows = usgs_legend(Units.whole(units, np.empty(0, int)))
    if not rows:
        return units
    return [
        replace(
            unit,
            description=unit.description or rows[unit.symbol]["UnitDesc"],
            colour=unit.colour or rows[unit.symbol]["colour"],
            age=unit.age or rows[unit.symbol].get("age", ""),
        )
        for unit in sorted(units, key=lambda unit: list(rows).index(unit.symbol))
    ]


def _colour(entry: Mapping[str, Any]) -> str:
    return colour_of(str(entry.get(COLOUR, "")))
