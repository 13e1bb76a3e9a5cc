"""Cluster-wise stability under resampling (Hennig 2007)."""

import numpy as np

from terrasift.clusters.procedure import Procedure
from terrasift.clusters.validity.blocks import Blocks
from terrasift.clusters.validity.external import contingency

# A resample with less of a cluster than this says nothing about whether it would be found again.
MIN_SHARE_PRESENT = 0.25


def best_jaccard(labels: np.ndarray, others: np.ndarray, count: int) -> np.ndarray:
    """For each of ``count`` groups in ``labels`` (from 0), its best match among ``others``."""
    shared = contingency(labels, others, (count, int(others.max()) + 1))
    union = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    return (shared / np.maximum(union, 1)).max(axis=1)


def resampled_matches(
    x: np.ndarray,
    labels: np.ndarray,
    classes: np.ndarray,
    blocks: Blocks,
    procedure: Procedure,
    rng: np.random.Generator,
) -> np.ndarray:
    """Refit on resampled blocks: each cluster's best match, or NaN if the resample lacks it."""
    # Repeated rows would only invite mixture components to collapse on them.
    rows, sizes = np.flatnonzero(np.bincount(blocks.resample(rng))), np.bincount(labels)
    if len(rows) <= procedure.recipe.k:
        return np.full(len(sizes), np.nan)
    again = procedure.among(rows).cluster(x[rows], classes[rows], rng)
    present = np.bincount(labels[rows], minlength=len(sizes)) >= MIN_SHARE_PRESENT * sizes
    # A lone site is in some cluster of every refit, which shows nothing.
    return np.where(present & (sizes > 1), best_jaccard(labels[rows], again, len(sizes)), np.nan)


def mean_matches(matches: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's stability over the resamples that hold it, and the standard error of that."""
    known = np.ma.masked_invalid(matches)
    error = known.std(axis=0, ddof=1) / np.ma.sqrt(known.count(axis=0))
    return known.mean(axis=0).filled(np.nan), error.filled(np.nan)
