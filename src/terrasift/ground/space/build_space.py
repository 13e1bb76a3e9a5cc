"""Build the space in which terrain is compared. It does not depend on the map."""

from terrasift.errors import InputError
from terrasift.ground.features.record import Features
from terrasift.ground.options import SpaceOptions
from terrasift.ground.space.factors import persistent_factors
from terrasift.ground.space.record import Space
from terrasift.ground.space.scaling import fit_scaling


def build_space(features: Features, options: SpaceOptions) -> Space:
    """Of the features that the user chose, or else the defaults.

    The defaults for regions add texture, and leave out what is measured in the surroundings. That
    would spread one crater over nine sites, and make a terrain of every contact.
    """
    pairs = features.neighbours
    for_regions = options.spatial and len(pairs) > 0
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
    scaled, factors, leading = scaling.apply(features.values), None, 0
    if len(pairs) and scaled.size:
        factors, leading = persistent_factors(scaled, pairs)
    return Space(
        scaling=scaling,
        scaled=scaled,
        gaps=features.gaps(scaling.names),
        neighbours=pairs,
        factors=factors,
        leading=leading if for_regions else 0,
        notes=tuple(notes),
    )
