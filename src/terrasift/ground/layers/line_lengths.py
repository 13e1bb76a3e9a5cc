"""The feature of a layer of lines: their length in a site."""

import numpy as np

from terrasift.ground.sites.footprints import Footprints
from terrasift.ground.terrain.feature import Feature
from terrasift.inputs.coordinates import extent_of_points
from terrasift.inputs.shapes.lines import Lines

STEPS_PER_SITE, LINES_PER_PASS = 64, 2000


def length_feature(name: str) -> Feature:
    """For the layer of this name."""
    return Feature(f"{name}_length_km", "km", f"Length of {name}", "root", core=True, layer=name)


def lengths_deg(ground: Footprints, lines: Lines) -> np.ndarray:
    """In each site, as an arc. Where a line enters a site is found to a 128th of its width."""
    near = extent_of_points(ground.lon, ground.lat).widened(ground.size_deg)
    total = np.zeros(len(ground.lon))
    for some in np.array_split(np.arange(len(lines)), len(lines) // LINES_PER_PASS + 1):
        points, lengths = lines[some].along(ground.size_deg / STEPS_PER_SITE, near)
        if points:
            rows, pieces = ground.holding(points.lon, points.lat)
            total += np.bincount(rows, lengths[pieces], len(total))
    return total
