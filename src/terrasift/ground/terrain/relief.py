"""The overall shape of a site: how high, tall and tilted it is, and how it sits in its region."""

import numpy as np

from terrasift.ground.terrain.feature import Feature
from terrasift.ground.terrain.statistics import mean, quantiles, ratio
from terrasift.ground.terrain.surface import HEIGHT_STEP_M, Surface, Surfaces

FEATURES = (
    Feature("elevation_m", "m", "Mean elevation"),
    Feature("relief_m", "m", "Highest minus lowest cell", "log", core=True),
    Feature("hypsometric_integral", "1", "Mean height as a share of the relief", core=True),
    Feature("tilt_deg", "degree", "Slope of the best-fitting plane", "log", core=True),
    Feature(
        "regional_relief_m",
        "m",
        "Interquartile range of heights round the site",
        "log",
        core=True,
        regional=True,
    ),
    Feature(
        "topographic_position",
        "1",
        "Share of the surroundings that lies lower",
        core=True,
        regional=True,
    ),
)


def measure(sites: Surfaces) -> dict[str, np.ndarray]:
    """The relief features of each site."""
    surface = sites.own
    lowest = np.nanmin(surface.heights_m, axis=(1, 2)).astype(float)
    relief = np.nanmax(surface.heights_m, axis=(1, 2)) - lowest
    _, east, south = surface.plane.T
    low, high = quantiles(sites.surroundings.heights_m, [0.25, 0.75])
    return {
        "elevation_m": surface.elevation_m,
        "relief_m": relief,
        "hypsometric_integral": ratio(mean(surface.heights_m) - lowest, relief),
        "tilt_deg": np.degrees(np.arctan(np.hypot(east, south) / surface.cell_m)),
        "regional_relief_m": high - low,
        "topographic_position": _position(sites.surroundings),
    }


def _position(surroundings: Surface) -> np.ndarray:
    """The share of the surroundings below the site's mean, once their common tilt is removed."""
    z, third = surroundings.detrended_m, surroundings.cells // 3
    above = mean(z[:, third:-third, third:-third])[:, None, None] - z
    return (1 + mean(np.sign(np.trunc(above / (2 * HEIGHT_STEP_M))))) / 2
