"""Fit, once, the random field from which the null planets of every test are made."""

from dataclasses import replace

import numpy as np

from terrasift.ground.features.record import Features
from terrasift.ground.space.record import Space
from terrasift.ground.units.record import Units
from terrasift.novelty.comparison import LEAST_UNIT_SITES
from terrasift.novelty.nulls.field_record import NullField
from terrasift.novelty.nulls.planets import NullPlanets

FEWEST_SITES = 50


def fit_nulls(features: Features, space: Space, units: Units) -> NullField:
    """To the factors' scatter within the units, or over all the ground if little is mapped.

    Sites on contacts or in very small units are one more group. Ground off the map is left out,
    as it varies over far greater distances than any unit does.
    """
    if space.factors is None or features.points is None:
        return NullField(field=None, fitted_share=0)
    large = np.flatnonzero(units.sites >= LEAST_UNIT_SITES)
    groups = np.where(np.isin(units.codes, large), units.codes, -1)
    rows = np.flatnonzero((units.codes >= 0) | (units.mapped_share >= 0.5))
    rows = rows if len(rows) >= FEWEST_SITES else np.arange(len(groups))
    x = space.filled_by_unit(units.codes).persistent[rows]
    field = NullPlanets(x, groups[rows], features.points[rows], long_tailed=True).field
    return NullField(
        field=replace(field, points=features.points), fitted_share=len(rows) / len(groups)
    )
