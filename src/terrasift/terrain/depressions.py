"""Closed basins: the ground that floods when a site is filled to its spill points."""

import numpy as np

from terrasift.terrain.feature import Feature
from terrasift.terrain.statistics import mean
from terrasift.terrain.surface import Sites

FEATURES = (
    Feature("flooded_share", "1", "Share of the site in closed basins", "share", core=True),
    Feature("flood_depth_m", "m", "Mean depth of its closed basins", "log", core=True),
)


def measure(sites: Sites) -> dict[str, np.ndarray]:
    """The depression features of each site. With no basin, both are 0."""
    surface = sites.own
    depth = surface.flow.filled_m - surface.heights_m
    share = mean(np.sign(depth))
    return {"flooded_share": share, "flood_depth_m": mean(depth) / np.where(share > 0, share, 1)}
