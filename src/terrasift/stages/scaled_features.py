"""The features that an analysis uses, brought to one scale."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from terrasift.errors import InputError
from terrasift.space.factors import persistent_factors
from terrasift.space.scaling import Scaling, fit_scaling
from terrasift.stages.options import ScalingOptions
from terrasift.stores.features import Features

LIKENESS_FACTORS = 10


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
    if unknown := [name for name in options.use if name not in features.values]:
        raise InputError(
            f"features.use: there is no feature '{unknown[0]}'. "
            f"Choose from: {', '.join(features.values)}."
        )
    scaling, notes = fit_scaling(
        features.values, features.about, options.use or usual, options.mode
    )
    return scaling, scaling.apply(features.values), notes


def with_gaps(x: np.ndarray, names: Sequence[str], features: Features) -> np.ndarray:
    """Scaled features with NaN again where a layer has no value."""
    x = x.copy()
    for column, name in enumerate(names):
        if features.about[name].layer:
            x[np.isnan(features.values[name]), column] = np.nan
    return x


def filled_by_unit(
    x: np.ndarray, names: Sequence[str], features: Features, codes: np.ndarray
) -> np.ndarray:
    """Scaled features in which a layer's gap takes its unit's median, and so is unlike nothing."""
    x, gapped = x.copy(), with_gaps(x, names, features)
    for column in np.flatnonzero(np.isnan(gapped).any(axis=0)):
        medians = pd.Series(gapped[:, column]).groupby(codes).transform("median").to_numpy()
        missing = np.isnan(gapped[:, column]) & ~np.isnan(medians)
        x[missing, column] = medians[missing]
    return x


def likeness_space(features: Features, options: ScalingOptions) -> np.ndarray:
    """Where distance says how alike two sites' ground is: on what persists, if sites touch."""
    x = scaled_features(features, options, for_regions=False)[1]
    if not (x.size and len(features.neighbours)):
        return x
    return x @ persistent_factors(x, features.neighbours, LIKENESS_FACTORS)
