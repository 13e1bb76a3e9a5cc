"""What a group of sites is like, in a few words that hold for most of them."""

from collections.abc import Mapping

import numpy as np

from terrasift.ground.terrain.feature import Feature

# By theme, so that a description does not say one thing twice: words for low and high values.
# A "~" takes "very" when the value is extreme. None may read as a statement about elevation.
PHRASES = {
    "texture": {
        "roughness_short_deg": ("~smooth ground", "~rough ground"),
        "slope_deg": ("~gentle slopes", "~steep slopes"),
    },
    "relief": {"relief_m": ("~low relief", "~high relief")},
    "tilt": {"tilt_deg": ("~little tilt", "a ~strong tilt")},
    "basins": {
        "flooded_share": ("~few closed basins", "~many closed basins"),
        "flood_depth_m": ("~shallow basins", "~deep basins"),
    },
    "profile": {
        "hypsometric_integral": (
            "hills rising from a level floor",
            "slopes falling from a level top",
        )
    },
    "position": {"topographic_position": ("higher surroundings", "lower surroundings")},
    "evenness": {
        "slope_tail": ("even slopes", "flats broken by steeper slopes"),
        "patchiness": ("uniform texture", "patchy texture"),
    },
    "grain": {"anisotropy": ("no preferred direction", "a ~strong directional grain")},
    "scale": {"hurst": ("mostly small landforms", "mostly broad landforms")},
    "drainage": {
        "tau": ("long branching drainage", "short scattered drainage"),
        "rho": ("uneven drainage", "even drainage"),
    },
    "polarity": {"coarse_extreme_skew": ("many pits", "few pits")},
    "ridges": {"ridge_share": ("~few ridges", "many ridges")},
}
# By the first words of a feature's description.
LAYER_PHRASES = {
    "Median ": ("~low {}", "~high {}"),
    "Number of ": ("~few {}", "~many {}"),
    "Length of ": ("~few {}", "~many {}"),
    "Share of ": ("~little {}", "~much {}"),
    "Northward part of ": ("{} toward the south", "{} toward the north"),
    "Eastward part of ": ("{} toward the west", "{} toward the east"),
    "North-south trend of ": ("{} east to west", "{} north to south"),
    "Northeast-southwest trend of ": ("{} northwest to southeast", "{} northeast to southwest"),
}
PROFILE, POLARITY, BASINS = "hypsometric_integral", "coarse_extreme_skew", "flooded_share"
NOTABLE, EXTREME, MOST_PHRASES, MOST_SITES = 0.2, 0.47, 4, 20_000
# A trait is named only if this share of the group lies on that side of the others' median.
LEAST_AGREEING = 0.75
AVERAGE, NO_ONE_TRAIT = "close to the study's average", "different in no one obvious way"
Theme = dict[str, tuple[str, str]]


def themes_of(about: Mapping[str, Feature], is_terrain: bool) -> list[Theme]:
    """The terrain's and one for each layer, or else one for each feature."""
    layers: dict[str, Theme] = {}
    for name, feature in about.items():
        if feature.layer and feature.core and not name.endswith("_spread"):
            layers.setdefault(feature.layer, {})[name] = _phrases_of_layer(feature)
    if is_terrain and any(name in about for theme in PHRASES.values() for name in theme):
        return [*PHRASES.values(), *layers.values()]
    return [{name: (f"~low {name}", f"~high {name}")} for name in about]


def _phrases_of_layer(feature: Feature) -> tuple[str, str]:
    for start, (low, high) in LAYER_PHRASES.items():
        if (what := feature.description.removeprefix(start)) != feature.description:
            return low.format(what), high.format(what)
    return f"~low {feature.description}", f"~high {feature.description}"


def describe_group(
    values: Mapping[str, np.ndarray], themes: list[Theme], inside: np.ndarray, against: np.ndarray
) -> str:
    """How the sites ``inside`` differ from those ``against`` them. Empty if they hardly do."""
    own, others = (
        rows[:: len(rows) // MOST_SITES + 1] for rows in map(np.flatnonzero, (inside, against))
    )
    names = (name for theme in themes for name in theme if name in values)
    leans = {name: _lean(values[name][own], values[name][others]) for name in names}
    profile = values[PROFILE][own] if PROFILE in leans else np.empty(0)
    return in_words(leans, themes, float(np.median(profile)) if profile.size else 0.5)


def in_words(leans: Mapping[str, float], themes: list[Theme], profile: float = 0.5) -> str:
    """From the rank of a group's median in each feature, between -0.5 and 0.5.

    A level floor or top is named only if its hypsometric integral, ``profile``, shows it outright.
    """
    if PHRASES["profile"] in themes and np.sign(leans.get(PROFILE, 0)) * (profile - 0.5) < 0.1:
        leans = {name: lean for name, lean in leans.items() if name != PROFILE}
    # Hollows among the landforms need not be closed, so pits never gainsay the closed basins.
    if leans.get(POLARITY, 0) * leans.get(BASINS, 0) > 0 and abs(leans[BASINS]) >= NOTABLE:
        leans = {name: lean for name, lean in leans.items() if name != POLARITY}
    found = []
    for theme in themes:
        name = max((n for n in theme if n in leans), key=lambda n: abs(leans[n]), default="")
        if name and (strength := abs(leans[name])) >= NOTABLE:
            words = theme[name][int(leans[name] > 0)]
            found.append((strength, words.replace("~", "very " * int(strength >= EXTREME), 1)))
    strongest = sorted(range(len(found)), key=lambda i: -found[i][0])[:MOST_PHRASES]
    traits, opening = [found[i][1] for i in sorted(strongest)], ""
    if traits and PHRASES["texture"] in themes:
        opening = traits.pop(0) if traits[0].endswith(" ground") else "ground"
    listed = " and ".join(filter(None, [", ".join(traits[:-1]), *traits[-1:]]))
    return " with ".join(filter(None, [opening, listed]))


def _lean(own: np.ndarray, others: np.ndarray) -> float:
    own, others = own[~np.isnan(own)], others[~np.isnan(others)]
    if not (own.size and others.size):
        return 0.0
    lean = float(np.sign(np.median(own) - others).mean() / 2)
    agreeing = (np.sign(lean) * (own - np.median(others)) >= 0).mean()
    return lean if agreeing >= LEAST_AGREEING else 0.0
