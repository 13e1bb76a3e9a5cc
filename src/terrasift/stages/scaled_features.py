"""The features that an analysis uses, brought to one scale."""

import numpy as np

from terrasift.clustering.scaling import Scaling, fit_scaling
from terrasift.stages.options import ScalingOptions
from terrasift.stores.features import Features


def scaled_features(
    features: Features, options: ScalingOptions, for_regions: bool
) -> tuple[Scaling, np.ndarray, list[str]]:
    """The scaling of those that the user chose or else the defaults, their values, and notes.

    The defaults for regions add texture, and leave out what is measured in the surroundings. That
    would spread one crater over nine sites, and make a terrain of every contact.
    """
    usual = [
        name
        for name, f in features.about.items()
        if ((f.core or f.texture) and not f.regional if for_regions else f.core)
    ]
    scaling, notes = fit_scaling(
        features.values, features.about, options.use or usual, options.mode
    )
    return scaling, scaling.apply(features.values), notes
