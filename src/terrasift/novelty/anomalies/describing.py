"""What a region is set against, and how it differs from that."""

import numpy as np

from terrasift.ground.features.record import Features
from terrasift.ground.sites.region_names import innermost
from terrasift.ground.space.differences import differences_sd
from terrasift.ground.space.record import Space
from terrasift.ground.units.record import Units
from terrasift.novelty.anomalies.likeness import (
    RESEMBLES_WITHIN,
    distance_between,
    reference_of,
    resembled_unit,
)
from terrasift.novelty.anomalies.record import Anomaly
from terrasift.novelty.anomalies.tilt import FOLLOW_TILT, is_regional_slope


def described(rows: np.ndarray, features: Features, space: Space, units: Units) -> Anomaly:
    """The region of these ``rows``, not yet tested against chance."""
    against, rest = reference_of(rows, units.codes, space.neighbours)
    distance = distance_between(x := space.x, rows, rest)
    other, other_distance = resembled_unit(x, rows, units.codes)
    resembles = other not in against and other_distance < min(distance, RESEMBLES_WITHIN)
    differences = differences_sd(space.scaled, rows, rest)
    by_name = dict(zip(space.names, differences, strict=True))
    if is_slope := is_regional_slope(by_name, features.values, rows, rest):
        differences[[name in FOLLOW_TILT for name in space.names]] = 0
    assert features.points is not None
    heart = innermost(features.points, rows, space.neighbours)
    return Anomaly(
        sites=len(rows),
        heart=heart,
        compared_with=against,
        looks_like=other if resembles else -1,
        distance=distance,
        other_distance=other_distance if resembles else np.nan,
        score=np.nan,
        p_value=np.nan,
        p_low=np.nan,
        p_high=np.nan,
        null_planets=0,
        significant=False,
        differences=differences,
        is_slope=is_slope,
        warnings="",
    )
