"""What a region lies on, how it differs from that, and what it is called."""

import numpy as np

from terrasift.ground.features.record import Features
from terrasift.ground.sites.footprints import Cells
from terrasift.ground.sites.place_names import innermost, lone_crater, region_name
from terrasift.ground.space.differences import differences_sd
from terrasift.ground.space.record import Space
from terrasift.ground.units.record import Units
from terrasift.inputs.tables.names import Names
from terrasift.novelty.anomalies.likeness import (
    RESEMBLES_WITHIN,
    distance_between,
    reference_of,
    resembled_unit,
)
from terrasift.novelty.anomalies.record import Anomaly
from terrasift.novelty.anomalies.tilt import FOLLOW_TILT, is_regional_slope


def described(
    rows: np.ndarray,
    features: Features,
    space: Space,
    units: Units,
    names: Names | None,
) -> Anomaly:
    """The region of these ``rows``, not yet tested against chance."""
    against, rest = reference_of(rows, units.codes, space.neighbours)
    distance = distance_between(x := space.x, rows, rest)
    other, other_distance = resembled_unit(x, rows, units.codes)
    resembles = other not in against and other_distance < min(distance, RESEMBLES_WITHIN)
    shares = np.bincount(units.codes[rows] + 1, minlength=2)[1:] / len(rows)
    differences = differences_sd(space.scaled, rows, rest)
    by_name = dict(zip(space.names, differences, strict=True))
    if is_slope := is_regional_slope(by_name, features.values, rows, rest):
        differences[[name in FOLLOW_TILT for name in space.names]] = 0
    cells = features.footprints()
    assert features.points is not None and isinstance(cells, Cells)
    heart = innermost(features.points, rows, space.neighbours)
    return Anomaly(
        sites=len(rows),
        heart=heart,
        lies_on=int(shares.argmax()) if shares.max() > 0.5 else -1,
        lies_on_share=float(shares.max()) if shares.max() > 0.5 else np.nan,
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
        place=region_name(names, cells, rows, heart) if names else "",
        crater=lone_crater(names, cells, rows) if names else "",
    )
