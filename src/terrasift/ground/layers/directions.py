"""The features of a layer of directions, by circular statistics."""

import numpy as np

from terrasift.ground.layers.raster_values import LEAST_VALID_SHARE
from terrasift.ground.terrain.feature import Feature

# The circular standard deviation is infinite for directions that cancel exactly.
LEAST_RESULTANT = 0.01


def direction_features(name: str, is_axial: bool, has_spread: bool) -> list[Feature]:
    """The mean is not clustered, as 179 and -179 are neighbours. Its two parts are."""
    parts = {"north": "Northward part of", "east": "Eastward part of"}
    if is_axial:
        parts = {"north": "North-south trend of", "northeast": "Northeast-southwest trend of"}
    return [
        Feature(f"{name}_mean", "degree", f"Mean {name}, clockwise from north", layer=name),
        Feature(f"{name}_spread", "degree", f"Spread of {name}", "log", has_spread, layer=name),
        *(
            Feature(f"{name}_{key}", "1", f"{words} {name}", core=True, layer=name)
            for key, words in parts.items()
        ),
    ]


def circular_statistics(degrees: np.ndarray, is_axial: bool) -> np.ndarray:
    """Each row's mean, standard deviation, mean cosine and mean sine. NaN if half is missing.

    An axis, such as a strike, is the same after half a turn, so its angles are doubled.
    """
    fold, known = 1 + is_axial, (~np.isnan(degrees)).sum(axis=1)
    known = np.where(known >= LEAST_VALID_SHARE * degrees.shape[1], known, np.nan)
    north, east = (
        np.nansum(f(fold * np.radians(degrees)), axis=1) / known for f in (np.cos, np.sin)
    )
    spread = np.sqrt(np.abs(2 * np.log(np.clip(np.hypot(north, east), LEAST_RESULTANT, 1))))
    return np.array([*np.degrees([np.arctan2(east, north), spread]) / fold, north, east])
