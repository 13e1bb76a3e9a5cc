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
    """Youngest first. With no epochs, colour goes by order."""
    ordered = oldest_first(dated)[::-1]
    colours = _spread(len(ordered))
    if ages.body:
        of_epoch = epoch_colours(CHRONOLOGIES[ages.body])
        colours = [of_epoch.get(epoch_of(each.fit, ages), BARE) for each in ordered if each.fit]
    return [*zip(ordered, colours, strict=True), *((each, BARE) for each in dated if not each.fit)]


def _spread(count: int) -> list[str]:
    return [heat_colour(share, YOUNG_TO_OLD) for share in np.linspace(0, 1, count)]
