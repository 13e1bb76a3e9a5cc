"""Closed basins: the ground that floods when a site is filled to its spill points."""

import numpy as np

from terrasift.ground.terrain.feature import Feature
from terrasift.ground.terrain.statistics import mean
from terrasift.ground.terrain.surface import Surfaces
from terrasift.runtime.compiled import kernel

FEATURES = (
    Feature("flooded_share", "1", "Share of the site in closed basins", "share", core=True),
    Feature("flood_depth_m", "m", "Mean depth of its closed basins", "log", core=True),
)


def measure(sites: Surfaces) -> dict[str, np.ndarray]:
    """The depression features of each site. With no basin, both are 0."""
    surface = sites.own
    depth = surface.flow.filled_m - surface.heights_m
    if sites.height_step_m:
        _drain_shallow_basins(depth, surface.flow.filled_m, sites.height_step_m / 2)
    share = mean(np.sign(depth))
    return {"flooded_share": share, "flood_depth_m": mean(depth) / np.where(share > 0, share, 1)}


@kernel()
def _drain_shallow_basins(depth: np.ndarray, filled: np.ndarray, least: float) -> None:
    """Interpolating between rounded heights leaves a trough behind each step of a smooth slope.

    A basin is known by the level of its water, and stays whole if it is ``least`` deep anywhere.
    """
    levels = np.empty(depth[0].size, filled.dtype)
    for site in range(len(depth)):
        own, water, count = depth[site], filled[site], 0
        for cell in np.ndindex(own.shape):
            if own[cell] >= least and (count == 0 or levels[count - 1] != water[cell]):
                levels[count] = water[cell]
                count += 1
        for cell in np.ndindex(own.shape):
            if 0 < own[cell] < least:
                level = 0
                while level < count and levels[level] != water[cell]:
                    level += 1
                if level == count:
                    own[cell] = 0
