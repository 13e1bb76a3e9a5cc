"""Heights that cannot be measured as terrain: those of a damaged file, or of an irregular body."""

from pathlib import Path

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.body import Body

# No ground steps by a sheer cliff this high and a slope of 45 degrees at once, or ever by the most.
HIGHEST_CLIFF_M, GREATEST_STEP_M = 2000, 15_000
# Fewer in a row are blunders of stereo, which many good DEMs have.
LEAST_WILD_IN_ROW = 8
# Larger bodies are round, so there such heights show a mistaken scale.
LARGEST_IRREGULAR_M = 1e6
# As shares of the radius. Phobos and Vesta lie between, and Eros beyond.
NOTED_DEPARTURE, GREATEST_DEPARTURE = 0.05, 1 / 3
LEAST_RADIUS_SHARE = 0.3


def check_undamaged(path: str, heights_m: np.ndarray, rows: range, pixel_m: float) -> None:
    """Refuse a window with wild heights, which GDAL decodes from some damage without an error."""
    limit_m = min(HIGHEST_CLIFF_M + pixel_m, GREATEST_STEP_M)
    # Every height that is read comes through here, so most windows are cleared by a sample.
    sample_m = np.ascontiguousarray(heights_m[:, ::LEAST_WILD_IN_ROW])
    if not (np.abs(np.diff(sample_m, axis=0)) > limit_m).any():
        return
    steps_m = np.abs(np.diff(heights_m[:, 1:], axis=0))
    # A fill or a flat sea may end in such a step too, but has one value.
    varies = heights_m[:, 1:] != heights_m[:, :-1]
    is_wild = (steps_m > limit_m) & varies[1:] & varies[:-1]
    damaged = np.flatnonzero(is_wild.sum(axis=1) >= LEAST_WILD_IN_ROW)
    if damaged.size:
        raise InputError(
            f"{path}: seems damaged. Near row {rows[damaged[0] + 1]:,} from the north, its heights "
            f"jump by up to {steps_m[is_wild].max():,.0f} m from one pixel to the next. Download "
            "or export it again. If it is whole, check its scale and unit, or set those pixels to "
            "nodata."
        )


def notes_on_shape(path: Path, heights_m: np.ndarray, body: Body) -> list[str]:
    """Refuse ground that lies far from the body's sphere, on which all is measured, or note it."""
    if body.radius_m > LARGEST_IRREGULAR_M:
        return []
    low, middle, high = np.percentile(heights_m, [5, 50, 95]) / body.radius_m
    are_radii = low > 0 and middle > LEAST_RADIUS_SHARE
    nearest, farthest = (low, high) if are_radii else (1 + low, 1 + high)
    departure = max(1 - nearest, farthest - 1)
    radius_km = body.radius_m / 1000
    found = (
        f"most of its ground lies {nearest * radius_km:.4g} to {farthest * radius_km:.4g} km from "
        f"the centre of {body}"
    )
    if departure > GREATEST_DEPARTURE:
        raise InputError(
            f"{path}: {found}, which is too far from a sphere for terrasift to measure sizes and "
            "slopes. If the body is round, check the file's scale, offset and unit."
        )
    if departure > NOTED_DEPARTURE:
        return [
            f"{path.name} was measured on a sphere, but {found}. So lengths and slopes may be "
            f"{departure:.0%} off, and areas twice that."
        ]
    return []
