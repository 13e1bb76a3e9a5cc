"""A unit of a geologic map."""

from dataclasses import dataclass

DESCRIPTION_FIELDS = ("UnitDesc", "description", "name")


@dataclass(frozen=True)
class Unit:
    """A mapped unit. ``colour`` is ``#rrggbb`` or empty."""

    symbol: str
    description: str = ""
    colour: str = ""
