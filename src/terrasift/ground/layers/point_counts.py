"""A catalogue's features: how many points of each class of size lie in a site."""

from collections.abc import Sequence

import numpy as np

from terrasift.ground.sites.footprints import Footprints
from terrasift.ground.terrain.feature import Feature

# A site that is less covered than this would seem to have few points.
LEAST_COVERED_SHARE = 0.95


def count_features(name: str, edges: Sequence[float], units: str) -> list[Feature]:
    """One for each class, whose least sizes are ``edges``, or one for all points."""
    sizes, units = [np.format_float_positional(e, trim="-") for e in edges], f" {units}".rstrip()
    classes = [
        (f"{low}_to_{high}", f" of {low} to {high}{units}")
        if high
        else (f"{low}_up", f" of {low}{units} or more")
        for low, high in zip(sizes, [*sizes[1:], ""], strict=False)
    ]
    return [
        Feature(
            f"{name}_{key}".replace(".", "p"),
            "1",
            f"Number of {name}{words}",
            "root",
            True,
            layer=name,
        )
        for key, words in classes or [("count", "")]
    ]


def counts(
    ground: Footprints, lon: np.ndarray, lat: np.ndarray, classes: np.ndarray, kinds: int
) -> np.ndarray:
    """An array of (classes, sites). Points of class -1 are not counted."""
    counted = classes >= 0
    rows, points = ground.holding(lon[counted], lat[counted])
    cells = classes[counted][points] * len(ground.lon) + rows
    return np.bincount(cells, minlength=kinds * len(ground.lon)).reshape(kinds, -1).astype(float)
