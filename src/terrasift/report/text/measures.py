"""Features by the names that a geologist uses, and their values as they would be said."""

import re

from terrasift.ground.terrain.feature import Feature
from terrasift.report.text.formats import MISSING, figures, percent

UNIT_SIGNS = {"1": "", "degree": "°"}
# A feature's own description defines it. These are what it is called.
CALLED = {
    "elevation_m": "Elevation",
    "relief_m": "Relief",
    "slope_deg": "Slope",
    "tilt_deg": "Regional slope",
    "hypsometric_integral": "Hypsometric integral",
    "regional_relief_m": "Relief of the surroundings",
    "topographic_position": "Surroundings that lie lower",
    "slope_tail": "Steepest slopes, as a multiple of the typical",
    "roughness_short_deg": "Fine roughness",
    "roughness_medium_deg": "Medium roughness",
    "roughness_long_deg": "Coarse roughness",
    "regional_roughness_deg": "Roughness of the surroundings",
    "patchiness": "Patchy roughness",
    "hurst": "Growth of relief with distance (Hurst exponent)",
    "anisotropy": "Directional grain",
    "flooded_share": "Ground in closed basins",
    "flood_depth_m": "Depth of closed basins",
    "tau": "Dispersed drainage (area exponent)",
    "gamma": "Short flow paths (length exponent)",
    "beta": "Stream power exponent",
    "rho": "Even drainage",
}
SHARES = ("topographic_position",)


def called(feature: Feature) -> str:
    """Its name on a page."""
    if not feature.description:
        return feature.name
    if form := re.fullmatch(r"Share of (\w+) cells", feature.description):
        return f"Ground in {form[1]}s"
    return feature.description if feature.layer else CALLED.get(feature.name, feature.description)


def units_of(feature: Feature) -> str:
    """What follows a value of this feature in print."""
    return UNIT_SIGNS.get(feature.units, f" {feature.units}")


def is_share(feature: Feature) -> bool:
    """Whether it is a part of the ground, and so is given in percent."""
    return bool(feature.description) and (feature.name.endswith("_share") or feature.name in SHARES)


def valued(value: float, feature: Feature) -> str:
    """With its units."""
    if value != value:
        return MISSING
    return percent(value) if is_share(feature) else f"{figures(value)}{units_of(feature)}"
