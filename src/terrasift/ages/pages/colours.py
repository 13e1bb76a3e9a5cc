"""The colours of ages."""

import numpy as np

from terrasift.ages.chronology import CHRONOLOGIES, Chronology
from terrasift.ages.record import Ages, Dated, oldest_first
from terrasift.ages.words import epoch_of
from terrasift.pages.figures.palette import BARE, heat_colour

YOUNG_TO_OLD = ("#fff6b0", "#a5db78", "#35a9a0", "#3a62ad", "#4a1a63")


def epoch_colours(chronology: Chronology) -> dict[str, str]:
    """The same on every map and plot."""
    return dict(zip(chronology.epochs, _spread(len(chronology.epochs)), strict=True))


def coloured(dated: list[Dated], ages: Ages) -> list[tuple[Dated, str]]:
    """Youngest first, then those with no place in that order. Colour is by epoch, or else order."""
    ordered = oldest_first(dated)[::-1]
    placed = {each.number for each in ordered}
    listed = ordered + [each for each in dated if each.number not in placed]
    colours = _spread(len(ordered)) + [BARE] * (len(listed) - len(ordered))
    if ages.body:
        of_epoch = epoch_colours(CHRONOLOGIES[ages.body])
        epochs = [epoch_of(each.fit, ages) if each.fit else "" for each in listed]
        colours = [of_epoch.get(epoch, BARE) for epoch in epochs]
    return list(zip(listed, colours, strict=True))


def _spread(count: int) -> list[str]:
    return [heat_colour(share, YOUNG_TO_OLD) for share in np.linspace(0, 1, count)]
