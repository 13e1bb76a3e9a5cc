"""Features by the names that a geologist uses, and their values as they would be said."""

import re
from collections.abc import Mapping

import numpy as np

from terrasift.ground.terrain.feature import Feature
from terrasift.pages.text.formats import MISSING, figures, percent
from terrasift.pages.text.phrases import joined, phrase

UNIT_SIGNS = {"1": "", "degree": "°"}
# A feature's own description defines it. These are what it is called.
CALLED = {
    "elevation_m": "Elevation",
    "relief_m": "Relief",
    "slope_deg": "Slope",
    "tilt_deg": "Tilt (regional slope)",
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
} | {
    f"{scale}_{name}": f"{words}, at the {scale} scale"
    for scale in ("fine", "coarse")
    for name, words in {
        "amplitude_m": "Height of the usual bumps",
        "lulls": "Contrast of smooth and rough patches",
        "tail": "Isolated large landforms",
        "skew": "Knobs (+) or pits (\N{MINUS SIGN})",
        "extreme_skew": "Large knobs (+) or large pits (\N{MINUS SIGN})",
        "alignment": "Alignment of landforms",
    }.items()
}
CHIEF = {
    "relief_m": "Relief across a site is typically",
    "slope_deg": "Slopes are",
    "elevation_m": "It lies at",
}
SETTING = re.compile(
    r"(?<![\w-])--[a-z]|\b(?:anomalies|clustering|features|geology|layers|novelty|parcels|report"
    r"|segments|sites)\.(?!csv|nc|gpkg|tif)[a-z]"
)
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


def valued(value: float, feature: Feature, digits: int = 3) -> str:
    """With its units."""
    if value != value:
        return MISSING
    return percent(value) if is_share(feature) else f"{figures(value, digits)}{units_of(feature)}"


def in_numbers(
    about: Mapping[str, Feature],
    values: Mapping[str, np.ndarray],
    inside: np.ndarray,
    against: np.ndarray,
    other: str,
) -> str:
    """A group's typical relief, slope and elevation, each beside that of ``other``."""
    said: list[str] = []
    for name in (
        name
        for name in CHIEF
        if name in values and about[name].description and inside.any() and against.any()
    ):
        own, usual = (
            valued(float(np.nanmedian(values[name][rows])), about[name], 2)
            for rows in (inside, against)
        )
        words = "{opening} {own}, against {usual}" + ("." if said else " for {other}.")
        if own == usual:
            words = "{opening} {own}, about the same as for {other}."
        said.append(phrase(words, opening=CHIEF[name], own=own, usual=usual, other=other))
    return joined(said)


def for_readers(note: str, about: Mapping[str, Feature]) -> str:
    """A note without its advice on settings, which is for the terminal, and its features named."""
    first, *others = re.split(r"(?<=[.?]) (?=[A-Z-])", note)
    kept = " ".join([first, *(each for each in others if not SETTING.search(each))])
    names = {
        name: called(feature).lower() for name, feature in about.items() if feature.description
    }
    return re.sub(r"\b[a-z]+(?:_[a-z0-9]+)+\b(?!\.\w)", lambda m: names.get(m[0], m[0]), kept)
