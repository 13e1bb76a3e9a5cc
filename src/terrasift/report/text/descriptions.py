"""What a cluster's ground is like, in a few words and in physical units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from terrasift.report.study import ReportedStudy
from terrasift.stores.features import Features
from terrasift.terrain.feature import Feature

# By theme, so that a description does not say one thing twice: words for low and high values.
# A "~" takes "very" when the value is extreme.
PHRASES = {
    "texture": {
        "roughness_short_deg": ("~smooth", "~rough"),
        "slope_deg": ("~gentle slopes", "~steep slopes"),
    },
    "relief": {"relief_m": ("~low relief", "~high relief")},
    "tilt": {"tilt_deg": ("~little tilt", "~strongly tilted")},
    "basins": {
        "flooded_share": ("~few closed basins", "~many closed basins"),
        "flood_depth_m": ("~shallow basins", "~deep basins"),
    },
    "profile": {"hypsometric_integral": ("isolated highs", "a surface cut by lows")},
    "position": {"topographic_position": ("below its surroundings", "above its surroundings")},
    "evenness": {
        "slope_tail": ("even slopes", "flats broken by steep slopes"),
        "patchiness": ("uniform texture", "patchy texture"),
    },
    "grain": {"anisotropy": ("no preferred direction", "~strong directional grain")},
    "scale": {"hurst": ("mostly small landforms", "mostly broad landforms")},
    "drainage": {"tau": ("long, gathering streams", "short, dispersed streams")},
    "channels": {"rho": ("unevenly drained", "evenly drained")},
    "polarity": {"coarse_extreme_skew": ("more hollows than highs", "more highs than hollows")},
    "ridges": {"ridge_share": ("~few ridges", "many ridges")},
}
NOTABLE, EXTREME, MOST_PHRASES, MOST_CONTRASTS = 0.2, 0.47, 4, 6
UNIT_SIGNS = {"1": "", "degree": "°"}


@dataclass(frozen=True)
class Contrast:
    """One feature's quartiles in a cluster and in what it is set against."""

    name: str
    meaning: str
    units: str
    own: np.ndarray
    other: np.ndarray
    sd: float


def describe(
    features: Features,
    inside: np.ndarray,
    against: np.ndarray | None = None,
    otherwise: str = "close to the study's average",
) -> str:
    """How the median site of a group differs from those ``against`` it, or else from all others."""
    against = ~inside if against is None else against
    themes, values = list(PHRASES.values()), features.values
    if features.source == "table" or not any(name in values for theme in themes for name in theme):
        themes = [{name: ("~low", "~high")} for name in values]
    found = []
    for theme in themes:
        leans = {name: _lean(values[name], inside, against) for name in theme if name in values}
        name = max(leans, key=lambda name: abs(leans[name]), default="")
        if name and abs(leans[name]) >= NOTABLE:
            words = theme[name][leans[name] > 0]
            suffix = f" {name}" if words in ("~low", "~high") else ""
            words = words.replace("~", "very " if abs(leans[name]) >= EXTREME else "")
            found.append((abs(leans[name]), words + suffix))
    strongest = sorted(range(len(found)), key=lambda i: -found[i][0])[:MOST_PHRASES]
    return "; ".join(found[i][1] for i in sorted(strongest)) or otherwise


def contrasts(study: ReportedStudy, cluster: int) -> list[Contrast]:
    """The features that best separate a cluster from its nearest unit, or else from the rest."""
    inside, unit = study.labels == cluster, int(study.comparison.nearest[study.rank(cluster)])
    other = study.counterpart(cluster, unit)[1] if unit >= 0 else ~inside
    if not (inside.any() and other.any()):
        return []
    gaps = study.verdicts.contrast[study.rank(cluster)]
    return contrasts_between(study.features, study.verdicts.feature_names, gaps, inside, other)


def contrasts_between(
    features: Features,
    names: Sequence[str],
    gaps: np.ndarray,
    inside: np.ndarray,
    other: np.ndarray,
) -> list[Contrast]:
    """The features with the widest ``gaps`` between two groups of sites."""
    found = []
    for i in np.argsort(-np.abs(gaps), kind="stable")[:MOST_CONTRASTS]:
        about = features.about[names[i]]
        own, others = (_quartiles(features.values[about.name][rows]) for rows in (inside, other))
        found.append(Contrast(about.name, about.description, units_of(about), own, others, gaps[i]))
    return found


def units_of(feature: Feature) -> str:
    """What follows a value of this feature in print."""
    return UNIT_SIGNS.get(feature.units, f" {feature.units}")


def _quartiles(values: np.ndarray) -> np.ndarray:
    known = values[~np.isnan(values)]
    return np.quantile(known, [0.25, 0.5, 0.75]) if known.size else np.full(3, np.nan)


def _lean(values: np.ndarray, inside: np.ndarray, against: np.ndarray) -> float:
    """The rank of the group's median among the other values, from -0.5 to 0.5."""
    median, known = _quartiles(values[inside])[1], values[against & ~np.isnan(values)]
    return float(np.sign(median - known).mean() / 2) if known.size and median == median else 0.0
