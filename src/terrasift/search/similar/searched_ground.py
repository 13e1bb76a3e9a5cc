"""A study's parcels and sites as every search sees them: the command's, and the report's map's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import block_diag, csr_array, diags_array

from terrasift.ground.features.record import Features
from terrasift.ground.parcels.carrying import largest_in_rows
from terrasift.ground.parcels.descriptors import (
    Column,
    Descriptors,
    Family,
    describe,
    standard_scores,
)
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.parcels.surroundings import Scale
from terrasift.search.similar.site_scores import site_scores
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
    shares = block_diag([_to_one(each.overlap_km2) for each in parcels], "csr", np.float32)
    tables = [_own_descriptors(each, is_alone=len(studies) == 1) for each in parcels]
    shared = [] if use else [c for c in tables[0].columns if all(c in t.columns for t in tables)]
    by_study = [replace(table, columns=tuple(shared)).values() for table in tables]
    own = np.empty((shares.shape[0], len(shared)), np.float32)
    for place, parts in enumerate(zip(*by_study, strict=True)):
        scores = standard_scores(np.concatenate(parts))
        own[:, place] = scores.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
    rugged = own[:, [is_ruggedness(column) for column in shared]]
    own[:, [column.family is Family.HEIGHT for column in shared]] *= HEIGHT_WEIGHT
    return Ground(on_axes(own, site_scores(values, pairs), shares), rugged)


def is_ruggedness(column: Column) -> bool:
    """Whether it says how rugged the parcel itself is."""
    return column.scale is Scale.OWN and column.measure in RUGGEDNESS


def parcels_by_site(parcels: Parcels) -> csr_array:
    """Weights (sites, parcels) for the mean of those mostly on each site, or else its largest."""
    count, on = parcels.overlap_km2.shape[1], np.flatnonzero(parcels.site >= 0)
    bare = np.flatnonzero(np.bincount(parcels.site[on], minlength=count) == 0)
    largest = largest_in_rows(csr_array(parcels.overlap_km2.T)[bare])
    pairs = np.append(parcels.site[on], bare[largest >= 0]), np.append(on, largest[largest >= 0])
    return _to_one(csr_array((np.ones(len(pairs[0])), pairs), (count, len(parcels))))


def _own_descriptors(parcels: Parcels, is_alone: bool) -> Descriptors:
    """Wide means of a parcel's texture are left out: beside its sites' they made searches worse."""

    def is_wanted(column: Column) -> bool:
        if not parcels.is_cut:
            return is_ruggedness(column)
        if column.scale is not Scale.OWN:
            return column.family is Family.HEIGHT
        # Two DEMs need not share a datum, and two studies may transform a layer differently.
        if column.family in (Family.HEIGHT, Family.LAYER):
            return is_alone
        return column.family is not Family.SITE

    return describe(parcels).where(is_wanted)


def _to_one(weights: csr_array) -> csr_array:
    total = weights.sum(axis=1)
    return csr_array(diags_array(1 / np.where(total, total, 1)) @ weights, dtype=np.float32)
