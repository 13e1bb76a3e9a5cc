"""A unit of a geologic map."""

from dataclasses import dataclass

from terrasift.inputs.field_names import find_name


@dataclass(frozen=True)
class Unit:
    """A mapped unit. ``colour`` is ``#rrggbb`` or empty."""

    symbol: str
    description: str = ""
    colour: str = ""


def find_field(names: list[str], field: str) -> str | None:
    """The field of a map's symbols. The GeMS standard's MapUnit serves for the default, Unit."""
    return find_name(names, field) or (find_name(names, "MapUnit") if field == "Unit" else None)


def description_field(names: list[str]) -> str | None:
    """The field of the units' names. In GeMS, Description holds whole paragraphs."""
    in_gems = ("Name", "FullName") if find_name(names, "MapUnit") else ()
    return find_name(names, *in_gems, "UnitDesc", "description", "name")
