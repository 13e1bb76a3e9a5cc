"""The places that are least like any other, named and described."""

import numpy as np

from terrasift.ground.features.record import Features
from terrasift.ground.sites.place_names import place_name
from terrasift.ground.space.neighbours import connected_patches
from terrasift.ground.space.record import Space
from terrasift.inputs.tables.names import Names
from terrasift.novelty.anomalies.record import Anomalies, UnusualPlace
from terrasift.novelty.anomalies.unusualness import TOP_SHARE, most_unusual, unusualness
from terrasift.novelty.options import AnomalyOptions


def unusual_places(
    features: Features, space: Space, options: AnomalyOptions, names: Names | None
) -> Anomalies:
    """A record with no regions yet."""
    x, scale = space.scaled, features.dem.scale
    values = unusualness(x, np.random.default_rng([options.seed, 9]))
    is_high = values >= np.quantile(values, 1 - TOP_SHARE)
    patches = connected_patches(space.neighbours, np.where(is_high, -1, np.arange(len(values))))
    assert features.points is not None and features.lon is not None and features.lat is not None
    width = 1000 * scale.size_km / scale.radius_m
    mean, spread = x.mean(axis=0), x.std(axis=0)
    places = []
    is_sound = features.dem.flaws.touches == 0 if features.dem.flaws else np.True_
    # A site that touches a flaw may be unusual for that alone, unless most do.
    ranked = np.where(is_sound, values, 0) if is_sound.mean() > 0.5 else values
    for row in most_unusual(ranked, features.points, patches, width, options.count):
        at = features.lon[row], features.lat[row], scale.radius_m / 1000, scale.size_km
        scores = (x[row] - mean) / spread
        places.append(UnusualPlace(row, scores, place_name(names, *at) if names else ""))
    return Anomalies(
        labels=np.zeros(len(values), dtype=int),
        unusualness=values,
        unusual=tuple(places),
        feature_names=space.names,
    )
