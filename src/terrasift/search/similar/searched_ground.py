"""A study's parcels and sites as every search sees them: the command's, and the report's map's."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import block_diag, csr_array, diags_array

from terrasift.ground.features.record import Features
from terrasift.ground.parcels.carrying import largest_in_rows
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.parcels.surroundings import standardised, with_surroundings
from terrasift.ground.space.descriptors import descriptors
from terrasift.search.similar.space import Ground, on_axes

RUGGEDNESS = ("log_slope", "log_curvature", "band4_amplitude", "slope_deg", "relief_m")
# There are few descriptors of a parcel's height among its surroundings, and many of its texture.
HEIGHT_WEIGHT, MOST_DEVIATIONS = 1.5, 5


def searched_features(studies: Sequence[Features], use: Sequence[str] | None) -> list[str]:
    """Those of the sites that all these studies have: the ones to ``use``, or all but elevation."""
    wanted = use or [name for name in studies[0].values if name != "elevation_m"]
    return [
        n for n in wanted if all(n in f.values and np.isfinite(f.values[n]).any() for f in studies)
    ]


def searched_ground(
    studies: Sequence[tuple[Features, Parcels]], use: Sequence[str] | None = None
) -> Ground:
    """The parcels of one study after another. With features to ``use``, nothing else counts."""
    features, parcels = zip(*studies, strict=True)
    values = np.column_stack(
        [np.concatenate([f.values[n] for f in features]) for n in searched_features(features, use)]
    )
    starts = np.cumsum([0, *map(len, features)])
    pairs = np.concatenate([f.neighbours + s for f, s in zip(features, starts, strict=False)])
    pairs = pairs[:0] if any(f.dem.listed for f in features) else pairs
    of_sites = np.nan_to_num(descriptors(values, pairs)[:, : 2 * values.shape[1]])
    shares = block_diag([_to_one(each.overlap_km2) for each in parcels], "csr", np.float32)
    described = [{} if use else _own(*study, alone=len(studies) == 1) for study in studies]
    names = [n for n in described[0] if all(n in each for each in described)]
    own = np.empty((shares.shape[0], len(names)), np.float32)
    for column, name in zip(own.T, names, strict=True):
        found = standardised({name: np.concatenate([each[name] for each in described])})[:, 0]
        column[:] = found.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
    rugged = own[:, [name in RUGGEDNESS for name in names]]
    own[:, [name.startswith(("height", "relative_height")) for name in names]] *= HEIGHT_WEIGHT
    return Ground(on_axes(own, of_sites, shares), rugged)


def parcels_by_site(parcels: Parcels) -> csr_array:
    """Weights (sites, parcels) for the mean of those mostly on each site, or else its largest."""
    count, on = parcels.overlap_km2.shape[1], np.flatnonzero(parcels.site >= 0)
    bare = np.flatnonzero(np.bincount(parcels.site[on], minlength=count) == 0)
    largest = largest_in_rows(csr_array(parcels.overlap_km2.T)[bare])
    pairs = np.append(parcels.site[on], bare[largest >= 0]), np.append(on, largest[largest >= 0])
    return _to_one(csr_array((np.ones(len(pairs[0])), pairs), (count, len(parcels))))


def _own(features: Features, parcels: Parcels, alone: bool) -> dict[str, np.ndarray]:
    """Wide means of a parcel's texture are left out: beside its sites' they made searches worse."""
    if not parcels.is_cut:
        return {name: parcels.own[name] for name in RUGGEDNESS if name in parcels.own}
    own = {name: values for name, values in parcels.own.items() if name not in features.values}
    own |= with_surroundings({"height": own["height"]}, parcels.averaging)
    # Two DEMs need not share a datum, and two studies may transform a layer differently.
    return {n: v for n, v in own.items() if alone or not (n == "height" or n.endswith("_level"))}


def _to_one(weights: csr_array) -> csr_array:
    total = weights.sum(axis=1)
    return csr_array(diags_array(1 / np.where(total, total, 1)) @ weights, dtype=np.float32)
