"""A unit of a geologic map."""

import unicodedata
from dataclasses import astuple, dataclass

from terrasift.inputs.field_names import find_name

# Text that is pasted from a web page or a PDF brings these with it.
INVISIBLE = "\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}\N{WORD JOINER}\N{SOFT HYPHEN}"


@dataclass(frozen=True)
class Unit:
    """A mapped unit. ``description`` is its name, and ``text`` the paragraph that describes it.

    ``colour`` is ``#rrggbb`` or empty.
    """

    symbol: str
    description: str = ""
    colour: str = ""
    age: str = ""
    text: str = ""

    def completed_by(self, other: "Unit") -> "Unit":
        """With the other's words wherever it has none of its own."""
        return Unit(*(own or its for own, its in zip(astuple(self), astuple(other), strict=True)))


def unit_symbol(text: str) -> str:
    """The one spelling of a name, however its accents and spaces were typed. Case is kept."""
    visible = text.translate(dict.fromkeys(map(ord, INVISIBLE)))
    return " ".join(unicodedata.normalize("NFC", visible).split())


def find_field(names: list[str], field: str) -> str | None:
    """The field of a map's symbols. The GeMS standard's MapUnit serves for the default, Unit."""
    return find_name(names, field) or (find_name(names, "MapUnit") if field == "Unit" else None)


def description_field(names: list[str]) -> str | None:
    """The field of the units' names. In GeMS, Description holds whole paragraphs."""
    in_gems = ("Name", "FullName") if find_name(names, "MapUnit") else ()
    return find_name(names, *in_gems, "UnitDesc", "description", "name")
