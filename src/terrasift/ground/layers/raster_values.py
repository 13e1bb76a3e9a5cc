"""A raster's features: its median over a site, and its spread."""

from dataclasses import replace

import numpy as np

from terrasift.ground.terrain.feature import Feature

LEAST_VALID_SHARE = 0.5
# A site must be this many pixels wide for its spread to say more than where the pixels fall.
LEAST_PIXELS_FOR_SPREAD = 3
WIDE_RANGE = 4


def raster_features(name: str, units: str, pixels_across: float) -> list[Feature]:
    """For sites so many pixels wide."""
    has_spread = pixels_across >= LEAST_PIXELS_FOR_SPREAD
    return [
        Feature(f"{name}_median", units, f"Median {name}", core=True, layer=name),
        Feature(f"{name}_spread", units, f"Spread of {name}", "log", has_spread, layer=name),
    ]


def median_and_spread(samples: np.ndarray) -> np.ndarray:
    """The median and interquartile range of each row, as (2, rows). NaN if half is missing."""
    counts, ordered = (~np.isnan(samples)).sum(axis=1), np.sort(samples, axis=1)
    places = np.maximum(counts[:, None] - 1, 0) * np.array([0.25, 0.5, 0.75])
    below, above = (
        np.take_along_axis(ordered, f(places).astype(int), 1) for f in (np.floor, np.ceil)
    )
    low, median, high = (below + (above - below) * (places % 1)).T
    return np.where(counts >= LEAST_VALID_SHARE * samples.shape[1], [median, high - low], np.nan)


def with_transform(median: Feature, values: np.ndarray) -> Feature:
    """A positive quantity with a long tail, such as thermal inertia, takes a logarithm."""
    low, middle, high = np.nanquantile(values, [0.01, 0.5, 0.99])
    is_skewed = high > WIDE_RANGE * low and high - middle > 1.5 * (middle - low)
    return replace(median, transform="log") if np.nanmin(values) > 0 and is_skewed else median
