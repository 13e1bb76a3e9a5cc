"""A regional slope is one cause, though it moves many features.

Once a tilt is steeper than the ground's own bumps, basins drain, ridges become slopes, and every
slope is much the same.
"""

from collections.abc import Mapping, Sequence

import numpy as np

# The features of a site that change when a plane is added to it, other than its tilt.
FOLLOW_TILT = frozenset(
    {"relief_m", "hypsometric_integral", "slope_deg", "slope_tail", "flooded_share"}
    | {"flood_depth_m", "tau", "gamma", "beta", "rho", "regional_relief_m"}
    | {f"{form}_share" for form in ("flat", "peak", "ridge", "shoulder", "spur")}
    | {f"{form}_share" for form in ("slope", "hollow", "footslope", "valley", "pit")}
)
KNOT_QUANTILES, TRIMMED_SHARE, LEVEL_DEG = (0.25, 0.5, 0.75, 0.9), 0.002, 1e-6
LEAST_SHARE_OF_SLOPE, LEAST_STEEPER, MOST_ROUGHER = 0.6, 1.5, 1.25


def tilt_counted_once(
    scaled: np.ndarray, names: Sequence[str], values: Mapping[str, np.ndarray]
) -> np.ndarray:
    """Scaled features whose response to tilt has been straightened.

    Whitening counts once whatever moves features along a line. But these stay level and then fall
    away as tilt outgrows roughness, so each would count again. That bend is fitted and taken out.
    """
    if not {"tilt_deg", "roughness_medium_deg"} <= values.keys():
        return scaled
    ratio = np.log((values["tilt_deg"] + LEVEL_DEG) / (values["roughness_medium_deg"] + LEVEL_DEG))
    if not (known := np.isfinite(ratio)).any():
        return scaled
    ratio = np.clip(ratio[known], *np.quantile(ratio[known], [TRIMMED_SHARE, 1 - TRIMMED_SHARE]))
    line = np.column_stack([np.ones(len(ratio)), ratio])
    bends = np.maximum(ratio[:, None] - np.quantile(ratio, KNOT_QUANTILES), 0)
    cells, straight = np.ix_(known, [name in FOLLOW_TILT for name in names]), scaled.copy()
    straight[cells] -= _fitted(np.hstack([line, bends]), scaled[cells]) - _fitted(
        line, scaled[cells]
    )
    return straight


def is_regional_slope(
    differences: Mapping[str, float],
    values: Mapping[str, np.ndarray],
    region: np.ndarray,
    rest: np.ndarray,
) -> bool:
    """Whether tilt is most of a region's slope, and what sets it apart from the ``rest``.

    The wall of a canyon is tilted too, but it is also rougher.
    """
    needed, widest = (
        ("tilt_deg", "slope_deg", "roughness_medium_deg"),
        max(differences, key=lambda name: abs(differences[name])),
    )
    if not values.keys() >= {*needed} or widest not in FOLLOW_TILT | {"tilt_deg"}:
        return False
    (tilt, slope, roughness), (usual_tilt, _, usual_roughness) = (
        [np.median(values[name][rows]) for name in needed] for rows in (region, rest)
    )
    return bool(
        tilt > max(LEAST_SHARE_OF_SLOPE * slope, LEAST_STEEPER * usual_tilt)
        and roughness <= MOST_ROUGHER * usual_roughness
    )


def _fitted(terms: np.ndarray, y: np.ndarray) -> np.ndarray:
    return terms @ np.linalg.lstsq(terms, y, rcond=None)[0]
