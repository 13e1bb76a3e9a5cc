"""The features that an analysis uses, brought to one scale."""

import numpy as np

from terrasift.clustering.scaling import Scaling, fit_scaling
from terrasift.stages.options import ScalingOptions
from terrasift.stores.features import Features


def scaled_features(
    features: Features, options: ScalingOptions, with_texture: bool
) -> tuple[Scaling, np.ndarray, list[str]]:
    """The scaling of those that the user chose or else the defaults, their values, and notes."""
    usual = [name for name, f in features.about.items() if f.core or (with_texture and f.texture)]
    scaling, notes = fit_scaling(
        features.values, features.about, options.use or usual, options.mode
    )
    return scaling, scaling.apply(features.values), notes
