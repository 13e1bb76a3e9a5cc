"""The cautions that groups of a study's sites call for, be they clusters or anomalies."""

from collections.abc import Sequence

import numpy as np

from terrasift.ground.features.record import Features
from terrasift.ground.flaws.texture_edges import Texture, relief_by_scale
from terrasift.ground.units.record import Units
from terrasift.novelty.artefacts import flaw_flags, map_flags, warnings_of


def cautions(
    groups: np.ndarray, features: Features, units: Units, used: Sequence[str]
) -> list[list[str]]:
    """The keys of the warnings for each group, counted from 1. ``used`` are the features."""
    survey, flags = features.survey, []
    if units.legend:
        points = features.points if survey else None
        flags = map_flags(units.codes, units.unit_share, units.mapped_share, points)
    if survey and survey.flaws and features.points is not None:
        # The surroundings of a site are three sites wide, so they reach a step next door.
        sees_round = any(features.about[name].regional for name in used)
        reach = np.radians(survey.scale.grid.size_deg) * 1.6 * sees_round
        flags += flaw_flags(survey.flaws, features.points, reach)
    return warnings_of(
        groups,
        flags,
        survey.coverage if survey else None,
        features.points,
        list(features.layer_gaps(used).values()),
        texture_of(features),
    )


def texture_of(features: Features) -> Texture | None:
    """Of a DEM's sites, if they touch."""
    if not len(features.neighbours) or (relief := relief_by_scale(features.values)) is None:
        return None
    assert features.points is not None
    width_rad = np.radians(features.dem.scale.grid.size_deg)
    return Texture(*relief, features.points, features.neighbours, width_rad)
