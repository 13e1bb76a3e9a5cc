"""The texture of a site in two bands of wavelength: how strong, how even, which way up.

Each band is a difference of Gaussians. One site's values are noisy, so they are left out when
sites are clustered alone. They add to what persists from site to site.
"""

from functools import cache

import numpy as np

from terrasift.ground.terrain.feature import Feature
from terrasift.ground.terrain.statistics import mean, quantiles, ratio
from terrasift.ground.terrain.surface import HEIGHT_STEP_M, Surfaces

BANDS = {"fine": "a fifth", "coarse": "two fifths"}
# The Gaussians' widths, on a site of so many cells.
CELLS, WIDTHS = 24, (0.7, 1.22, 2.35)


def _band(name: str, size: str) -> tuple[Feature, ...]:
    of = f"landforms about {size} of a site wide"
    return (
        Feature(f"{name}_amplitude_m", "m", f"Median height of {of}", "log", texture=True),
        Feature(f"{name}_lulls", "1", f"Smooth ground among {of}", "log", texture=True),
        Feature(
            f"{name}_tail", "1", f"How far the tallest stand out among {of}", "log", texture=True
        ),
        Feature(f"{name}_skew", "1", f"Highs (+) or hollows (-) among most {of}", texture=True),
        Feature(
            f"{name}_extreme_skew",
            "1",
            f"Highs (+) or hollows (-) among the tallest {of}",
            texture=True,
        ),
        Feature(f"{name}_alignment", "1", f"Shared direction of {of}", "share", texture=True),
    )


FEATURES = tuple(feature for band in BANDS.items() for feature in _band(*band))


def measure(sites: Surfaces) -> dict[str, np.ndarray]:
    """The texture features of each site."""
    sharp, middle, soft = (_blurred(sites.own.detrended_m, width) for width in WIDTHS)
    # A blur is lopsided on the rim, which the finer band would take for texture.
    bands = (sharp - middle)[:, 2:-2, 2:-2], (middle - soft)[:, 1:-1, 1:-1]
    values = [column for band in bands for column in _statistics(band)]
    return {feature.name: column for feature, column in zip(FEATURES, values, strict=True)}


def _statistics(band: np.ndarray) -> tuple[np.ndarray, ...]:
    quiet, median, tall = quantiles(np.abs(band), [0.2, 0.5, 0.9])
    low, middle, high = quantiles(band, [0.05, 0.5, 0.95])
    east, south = band[:, 1:-1, 2:] - band[:, 1:-1, :-2], band[:, 2:, 1:-1] - band[:, :-2, 1:-1]
    steepness, squares = east * east + south * south + np.float32(1e-12), band * band
    shapes = (
        ratio(median, quiet),
        ratio(tall, median),
        ratio(high + low - 2 * middle, high - low),
        np.arcsinh(ratio(mean(squares * band), mean(squares) ** 1.5)),
        np.hypot(
            mean((east * east - south * south) / steepness), mean(2 * east * south / steepness)
        ),
    )
    # Rounding noise has no shape.
    return median, *(np.where(median > HEIGHT_STEP_M, shape, np.nan) for shape in shapes)


def _blurred(heights_m: np.ndarray, width: float) -> np.ndarray:
    """On a grid of at most ``CELLS``, from the valid cells alone. NaN where those are few."""
    weights, valid = _weights(heights_m.shape[-1], width), ~np.isnan(heights_m)
    blurred = weights @ np.where(valid, heights_m, np.float32(0)) @ weights.T
    gappy = ~valid.all(axis=(1, 2))
    shares = weights @ valid[gappy].astype(np.float32) @ weights.T
    blurred[gappy] /= np.where(shares > 0.5, shares, np.nan)
    return blurred


@cache
def _weights(cells: int, width: float) -> np.ndarray:
    count = min(cells, CELLS)
    offsets = (np.arange(count)[:, None] + 0.5) - (np.arange(cells) + 0.5) * count / cells
    weights = np.where(np.abs(offsets) < 4 * width, np.exp(-0.5 * (offsets / width) ** 2), 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
