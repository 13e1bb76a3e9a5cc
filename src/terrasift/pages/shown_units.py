"""The map's units as a reader sees them: in order, in colour, and each with its page."""

import csv
import re
from dataclasses import dataclass

import numpy as np

from terrasift.ground.units.record import Units
from terrasift.pages.figures.palette import unit_colours
from terrasift.runtime.install import PIPELINE

MOST_PAGES, LEAST_SYMBOLS_TO_RECOGNISE = 200, 20


@dataclass(frozen=True)
class ShownUnit:
    """``code`` is its place in the stored legend, and ``name`` its symbol in the tables."""

    code: int
    name: str
    symbol: str
    description: str
    colour: str
    page: str = ""


def shown_units(units: Units, noun: str, has_pages: bool) -> list[ShownUnit]:
    """By code. A symbol that is a number gets its ``noun``, so as not to be read as a cluster."""
    published = usgs_legend(units)
    stated = [u.colour or published.get(u.symbol, {}).get("colour", "") for u in units.legend]
    largest = np.argsort(-units.sites, kind="stable")[: MOST_PAGES * has_pages]
    paged = set(largest[units.sites[largest] > 0].tolist())
    return [
        ShownUnit(
            code,
            unit.symbol,
            f"{noun} {unit.symbol}" if re.fullmatch(r"[-+]?[\d.]+", unit.symbol) else unit.symbol,
            unit.description or published.get(unit.symbol, {}).get("UnitDesc", ""),
            colour,
            f"unit-{code + 1}.html" if code in paged else "",
        )
        for code, (unit, colour) in enumerate(zip(units.legend, unit_colours(stated), strict=True))
    ]


def legend_order(units: Units, has_legend: bool) -> list[int]:
    """The codes in the legend's order; else in the published map's; else as a dictionary has it."""
    symbols, published = [unit.symbol for unit in units.legend], list(usgs_legend(units))
    if has_legend:
        return units.listed.tolist()
    if published:
        return sorted(range(len(symbols)), key=lambda code: published.index(symbols[code]))
    keys = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), each.casefold()) for each in symbols]
    return sorted(range(len(symbols)), key=keys.__getitem__)


def usgs_legend(units: Units) -> dict[str, dict[str, str]]:
    """The rows of SIM 3292's legend by symbol, if the map's units are plainly that map's."""
    text = (PIPELINE / "resources" / "sim3292_legend.csv").read_text(encoding="utf-8")
    rows = {row["Unit"]: row for row in csv.DictReader(text.splitlines())}
    if not units.legend or any(unit.symbol not in rows for unit in units.legend):
        return {}
    same = all(
        u.description.casefold() == rows[u.symbol]["UnitDesc"].casefold() for u in units.legend
    )
    return rows if same or len(units.legend) >= LEAST_SYMBOLS_TO_RECOGNISE else {}
