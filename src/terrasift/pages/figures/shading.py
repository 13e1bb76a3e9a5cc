"""Shaded relief, always lit from the upper left of the picture."""

import math

import numpy as np

SUN_ELEVATION = math.radians(40)


def typical_slope(heights_m: np.ndarray, cell_m: float) -> float:
    """The 80th percentile of slope, which sets how much a picture's relief is exaggerated."""
    down, right = np.gradient(heights_m, float(cell_m), axis=(-2, -1))
    squares = down * down + right * right
    known = squares[np.isfinite(squares)]
    if not known.size:
        return 1.0
    place = round(0.8 * (known.size - 1))
    return max(math.sqrt(np.partition(known, place)[place]), 1e-9)


def hillshade(heights_m: np.ndarray, cell_m: float, exaggeration: float) -> np.ndarray:
    """Brightness from 0 to 1, NaN in gaps. Level ground is 0.64."""
    down, right = np.gradient(heights_m * float(exaggeration), float(cell_m), axis=(-2, -1))
    level = math.sin(SUN_ELEVATION)
    facing = level + math.cos(SUN_ELEVATION) / math.sqrt(2) * (down + right)
    shade = np.clip(facing / np.sqrt(1 + down**2 + right**2), 0, 1)
    return np.where(np.isnan(shade) & ~np.isnan(heights_m), level, shade)
