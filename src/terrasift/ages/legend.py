"""The age that a map's legend gives a unit, set beside that of its craters."""

import re

from terrasift.ages.chronology import Chronology
from terrasift.ground.units.record import Units
from terrasift.pages.shown_units import usgs_legend

SERIES = {"lower": "early", "upper": "late"}


def legend_ages(units: Units) -> dict[str, str]:
    """By symbol. A unit that the legend does not date has an empty one."""
    published = usgs_legend(units)
    return {u.symbol: u.age or published.get(u.symbol, {}).get("age", "") for u in units.legend}


def legend_epochs(age: str, chronology: Chronology) -> range | None:
    """The epochs from the youngest to the oldest that an age names, or None if it names none.

    "Noachian" is all three of its epochs, and "Early to Middle Noachian" is two.
    """
    epochs = [name.lower().replace("-", "").rpartition(" ") for name in chronology.epochs]
    found: list[int] = []
    qualifiers: list[str] = []
    for word in re.findall(r"[a-z]+", re.sub(r"pre\W+", "pre", age.lower())):
        own = {qualifier: i for i, (qualifier, _, period) in enumerate(epochs) if period == word}
        if own:
            found += [own[each] for each in qualifiers if each in own] or own.values()
            qualifiers = []
        else:
            qualifiers.append(SERIES.get(word, word))
    return range(min(found), max(found) + 1) if found else None


def epochs_apart(epoch: int, mapped: range) -> int:
    """How many epochs older than the legend's an epoch is. It is negative for a younger one."""
    return epoch - min(max(epoch, mapped[0]), mapped[-1])
