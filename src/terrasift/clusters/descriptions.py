"""Each cluster in words of its own."""

from collections.abc import Sequence

import numpy as np

from terrasift.ground.features.record import Features
from terrasift.ground.terrain.description import MOST_SITES, themes_of

# What a cluster has, if its values are lower than another's, and if they are higher.
COMPARED = {
    "relief_m": ("less relief", "more relief"),
    "slope_deg": ("gentler slopes", "steeper slopes"),
    "roughness_short_deg": ("a smoother surface", "a rougher surface"),
    "tilt_deg": ("less tilt", "more tilt"),
    "flooded_share": ("fewer closed basins", "more closed basins"),
    "flood_depth_m": ("shallower basins", "deeper basins"),
    "patchiness": ("more uniform texture", "patchier texture"),
    "slope_tail": ("more even slopes", "less even slopes"),
    "anisotropy": ("a weaker directional grain", "a stronger directional grain"),
    "hurst": ("smaller landforms", "broader landforms"),
    "ridge_share": ("fewer ridges", "more ridges"),
    "tau": ("longer drainage", "more dispersed drainage"),
    "rho": ("less even drainage", "more even drainage"),
}
# A trait tells two clusters apart if it holds for this share of pairs of their sites.
LEAST_PAIRS = 0.65
MOST_TRAITS = 3


def describe_clusters(
    features: Features, labels: np.ndarray, numbers: Sequence[int]
) -> dict[int, str]:
    """Against the rest of the study. Those that then read alike are also set against each other."""
    plain = {number: features.describe(labels == number) for number in numbers}
    described = {}
    for number, words in plain.items():
        twins = [other for other in numbers if other != number and plain[other] == words]
        described[number] = words + (_against(features, labels, number, twins) if twins else "")
    return described


def _against(features: Features, labels: np.ndarray, number: int, twins: list[int]) -> str:
    traits = _traits(features)
    ahead = np.array(
        [[_share_above(features.values[n], labels, number, twin) for twin in twins] for n in traits]
    ).reshape(len(traits), len(twins))
    holds = np.concatenate([1 - ahead, ahead])
    words = [pair[side] for side in (0, 1) for pair in traits.values()]
    is_left = np.ones(len(twins), bool)
    said: list[str] = []
    while len(said) < MOST_TRAITS and (tells := (holds >= LEAST_PAIRS) & is_left).any():
        best = (holds * tells).sum(axis=1).argmax()
        said.append(f"{words[best]} than {_named(np.array(twins)[tells[best]].tolist())}")
        is_left &= ~tells[best]
    return f" ({'; '.join(said)})" if said else f" (much like {_named(twins)})"


def _traits(features: Features) -> dict[str, tuple[str, str]]:
    """Of the terrain, and of any layer or column that a description can name."""
    themes = themes_of(features.about, features.source == "dem")
    traits = {}
    for name in (name for theme in themes for name in theme if name in features.values):
        about = features.about[name]
        if about.layer or features.source != "dem":
            called = about.description[:1].lower() + about.description[1:] if about.layer else name
            traits[name] = f"lower {called}", f"higher {called}"
        elif name in COMPARED:
            traits[name] = COMPARED[name]
    return traits


def _share_above(values: np.ndarray, labels: np.ndarray, first: int, second: int) -> float:
    """Of pairs of a site from each, the share in which the first's is higher. Ties count half."""
    own, other = (values[(labels == n) & ~np.isnan(values)] for n in (first, second))
    if not (own.size and other.size):
        return 0.5
    own, other = (np.sort(each[:: len(each) // MOST_SITES + 1]) for each in (own, other))
    below = np.searchsorted(other, own, "left") + np.searchsorted(other, own, "right")
    return float(below.mean() / (2 * len(other)))


def _named(numbers: list[int]) -> str:
    *others, last = map(str, numbers)
    return f"clusters {', '.join(others)} and {last}" if others else f"cluster {last}"
