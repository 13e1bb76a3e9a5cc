"""What the mapper's tables say of each unit, source and term, once all their rows are weighed."""

from typing import Any

from terrasift.mapping.work.layers import KEYS, MERGED_INTO, UNITS
from terrasift.mapping.work.rows import Origin, Row, Work
from terrasift.pages.gis.database import Layout

Entries = dict[str, dict[str, Any]]


class Merges:
    """A unit that is renamed or merged takes along all that had been said of it until then."""

    def __init__(self, work: Work) -> None:
        self._by_round: dict[int, dict[str, str]] = {}
        for row in sorted(work[UNITS], key=lambda row: row.precedence):
            if row.unit and row.text(MERGED_INTO):
                self._by_round.setdefault(row.round, {})[row.unit] = row.text(MERGED_INTO)

    def unit_of(self, row: Row) -> str:
        """What its unit is called now."""
        unit = row.unit
        for merged_in, names in self._by_round.items():
            if row.drawn_round <= merged_in:
                unit = names.get(unit, unit)
        return unit


def entries_of(work: Work, table: Layout) -> Entries:
    """By key. Hand work beats a legend, and that the rest. A merged unit only fills blanks."""
    merges, found = Merges(work), Entries()

    def authority(row: Row) -> tuple:
        is_own = merges.unit_of(row) == row.unit
        is_listed = row.origin != Origin.TERRASIFT
        return is_own, row.is_hand_work, row.origin == Origin.LEGEND, is_listed, row.precedence

    for row in sorted(work[table], key=authority):
        if key := merges.unit_of(row) or key_of(table, row):
            found.setdefault(key, {}).update(row.fields)
    for entry in found.values():
        entry.pop(KEYS[table.name], None)
        entry.pop(MERGED_INTO, None)
    return found


def key_of(table: Layout, row: Row) -> str:
    """What a row of a table is about. A heading among the units goes by its name."""
    key = row.text(KEYS[table.name])
    if not key and table is UNITS and row.text("Name"):
        return f" {row.text('Name')}"
    return key


def is_heading(key: str) -> bool:
    """No unit's symbol starts with a space."""
    return key.startswith(" ")
