"""What things are called: sites and units in a study of terrain, rows and classes in a table."""

from dataclasses import dataclass
from typing import Any

from terrasift.pages.text.phrases import phrase


@dataclass(frozen=True)
class Vocabulary:
    """The nouns that differ between the two."""

    site: str
    sites: str
    unit: str
    units: str
    terrain: str
    terrains: str

    def fill(self, sentence: str, **facts: Any) -> str:
        """One of terrasift's own sentences, with ``{sites}``, ``{Unit}`` and the facts put in."""
        nouns = vars(self)
        capitals = {name.capitalize(): noun.capitalize() for name, noun in nouns.items()}
        return phrase(sentence, **nouns, **capitals, **facts)


TERRAIN = Vocabulary("site", "sites", "unit", "units", "terrain", "terrains")
TABLE = Vocabulary("row", "rows", "class", "classes", "group", "groups")
