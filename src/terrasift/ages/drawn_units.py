"""The ages of units that were drawn on a finished study, as a draft's are."""

from collections.abc import Sequence

import numpy as np

from terrasift.ages.catalogue import complete_catalogue
from terrasift.ages.dating import Dating
from terrasift.ages.record import Ages
from terrasift.inputs.layers.crater_source import CraterSource
from terrasift.study.saved_ground import body_of_study
from terrasift.study.saved_study import SavedStudy


def dating_of(study: SavedStudy, source: CraterSource) -> Dating:
    """A catalogue on its ground."""
    catalogue = complete_catalogue(source, body_of_study(study))
    return Dating.of(study.features, study.parcels, catalogue, source)


def date_units(
    study: SavedStudy,
    source: CraterSource,
    shapes: np.ndarray,
    codes: np.ndarray,
    symbols: Sequence[str],
) -> Ages:
    """From polygons in degrees, and the code of the unit that each is of."""
    dating = dating_of(study, source)
    dated = dating.date_units(dating.ground.outlined(shapes, codes), symbols)
    return dating.ages(source.name, dated)
