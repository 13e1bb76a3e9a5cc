"""How sure a cluster's distance from its nearest unit is, and what noise alone would give."""

import numpy as np

from terrasift.novelty.comparison import renumber
from terrasift.novelty.fisher import Projections, deal_folds
from terrasift.novelty.verdicts.sites import JudgedSites

INTERVAL_RESAMPLES = 200
NOISE_DRAWS = 40
MIN_RESAMPLED_SITES = 10


def resampled_distances(
    judged: JudgedSites, nearest: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Each cluster's distance from its ``nearest`` unit, on resampled blocks, without a refit."""
    folds, found = deal_folds(judged.clusters, judged.units), []
    small = np.bincount(judged.units[judged.units >= 0]) < judged.least
    # A small unit may lie in one block, which would show none of its doubt. Its sites are drawn.
    drawn = [np.flatnonzero(judged.units == unit) for unit in np.unique(nearest[small[nearest]])]
    for _ in range(INTERVAL_RESAMPLES):
        rows = judged.blocks.resample(rng)
        for own in drawn:
            rows = np.append(rows[~np.isin(rows, own)], rng.choice(own, len(own)))
        distances = _to_nearest(
            judged.x[rows], judged.clusters[rows], judged.units[rows], folds[rows], nearest
        )
        present = np.unique(rows)
        in_cluster = np.bincount(judged.clusters[present], minlength=len(nearest))
        in_unit = (judged.units[present, None] == nearest).sum(axis=0)
        enough = (in_cluster >= MIN_RESAMPLED_SITES) & (
            small[nearest] | (in_unit >= MIN_RESAMPLED_SITES)
        )
        found.append(np.where(enough, distances, np.nan))
    return np.array(found)


def interval(distance: float, resampled: np.ndarray) -> tuple[float, float]:
    """A 95% interval: the resamples' spread, centred on the estimate on a square-root scale."""
    roots = np.sqrt(np.maximum(resampled[~np.isnan(resampled)], 0))
    if len(roots) < INTERVAL_RESAMPLES / 4:
        return np.nan, np.nan
    low, middle, high = np.quantile(roots, [0.025, 0.5, 0.975])
    shift = np.sqrt(np.maximum(distance, 0)) - middle
    return float(np.maximum(low + shift, 0) ** 2), float((high + shift) ** 2)


def noise_floors(judged: JudgedSites, nearest: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The distance that these same sites stay under, 19 times in 20, if all terrain is alike."""
    folds, field = deal_folds(judged.clusters, judged.units), judged.null.field
    draws = [
        _to_nearest(field.draw(rng), judged.clusters, judged.units, folds, nearest)
        for _ in range(NOISE_DRAWS)
    ]
    return np.quantile(draws, 0.95, axis=0)


def _to_nearest(
    x: np.ndarray, clusters: np.ndarray, units: np.ndarray, folds: np.ndarray, nearest: np.ndarray
) -> np.ndarray:
    needed, place = np.unique(nearest, return_inverse=True)
    shape = (len(nearest), len(needed))
    distances = Projections(x, clusters, renumber(units, needed), shape, folds).distance
    return distances[np.arange(len(nearest)), place]
