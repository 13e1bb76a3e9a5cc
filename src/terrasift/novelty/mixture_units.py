"""Units as Gaussian mixtures, for a unit that holds several kinds of terrain.

A cluster that lies between two of a unit's modes has the unit's own mean, so their pooled Fisher
axis is noise. Axes are therefore taken between the cluster and each component.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from terrasift.clusters.methods import Recipe, assign
from terrasift.clusters.mixture import Mixture
from terrasift.clusters.sweep import numbers_by_size
from terrasift.novelty.comparison import MEASURES, Comparison, renumber
from terrasift.novelty.fisher import VARIANCE_FLOOR, Projections, deal_folds

MAX_COMPONENTS = 4
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(101)
_EVEN = ndtri((np.arange(4000) + 0.5) / 4000)


def components_of(x: np.ndarray, least: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's component, from 1 and largest first: BIC's choice, with none under ``least``."""
    best, lowest = np.zeros(len(x), dtype=int), np.inf
    for k in range(1, min(MAX_COMPONENTS, len(x) // least) + 1):
        rule = Recipe("gmm", k).fit(x, rng)
        labels, bic = assign(rule, x), Mixture(**rule).bic(x)
        if bic < lowest and np.bincount(labels, minlength=k).min() >= least:
            best, lowest = labels, bic
    return numbers_by_size(np.bincount(best))[best]


def part_labels(codes: np.ndarray, components: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number all units' components in one series from 0 (-1: none). Also each one's unit."""
    keys = np.where(components > 0, codes * MAX_COMPONENTS + components - 1, -1)
    kept = np.unique(keys[keys >= 0])
    return renumber(keys, kept), kept // MAX_COMPONENTS


def from_mixture(
    mean: float, variance: float, weights: np.ndarray, means: np.ndarray, variances: np.ndarray
) -> tuple[float, float]:
    """The KL divergence of a normal curve from a mixture of them, and the area under both."""

    def log_ratio(z: np.ndarray) -> np.ndarray:
        squares = (mean + np.sqrt(variance) * z[:, None] - means) ** 2 / variances
        logs = np.log(weights) - 0.5 * (squares + np.log(variances / variance))
        return -0.5 * z**2 - np.logaddexp.reduce(logs, axis=1)

    divergence = log_ratio(_NODES) @ _WEIGHTS / _WEIGHTS.sum()
    return max(float(divergence), 0), float(np.exp(-np.maximum(log_ratio(_EVEN), 0)).mean())


def compare_mixtures(
    found: Comparison,
    x: np.ndarray,
    clusters: np.ndarray,
    codes: np.ndarray,
    components: np.ndarray,
) -> Comparison:
    """The matrix of ``comparison.compare``, measured again with these components.

    A projection can only lose divergence, so ``kl`` is the largest over the components' axes.
    ``kl_reverse`` and ``kl_full`` are of the component that the cluster is nearest to: that a unit
    also holds other terrain must not count against a cluster that resembles one kind.
    """
    parts, unit_of = part_labels(codes, components)
    shape, weights = (len(found.sites), len(unit_of)), np.bincount(parts[parts >= 0])
    folds = deal_folds(clusters - 1, np.where(parts >= 0, codes, -1))
    axes = Projections(x, clusters - 1, parts, shape, folds)
    rows_of = [np.flatnonzero(parts == part) for part in range(len(unit_of))]
    distance, reverse, full = axes.distance, axes.kl_reverse, axes.kl_full
    again = {name: getattr(found, name).copy() for name in MEASURES}
    again["component"] = np.zeros_like(found.shared)
    for i, unit in zip(*np.nonzero(~np.isnan(found.distance)), strict=True):
        own, seen = np.flatnonzero(unit_of == unit), []
        i = int(i)
        for part in own.tolist():
            scores = [axes.scores(i, part, rows_of[other]) for other in own]
            means = np.array([along.mean() for along in scores])
            variances = np.maximum([along.var(ddof=1) for along in scores], VARIANCE_FLOOR)
            variances[own == part] = axes.unit_curve[1][i, part]
            mean, variance = (values[i, part] for values in axes.cluster_curve)
            shares = weights[own] / weights[own].sum()
            seen.append(from_mixture(mean, variance, shares, means, variances))
        (kl, overlap), like = max(seen), own[distance[i, own].argmin()]
        measures = {"kl": kl, "overlap": overlap, "component": like - own[0] + 1}
        measures |= {"kl_reverse": reverse[i, like], "kl_full": full[i, like]}
        for name, value in (measures | {"distance": (kl + reverse[i, like]) / 2}).items():
            again[name][i, unit] = value
    nearest = np.nan_to_num(again["distance"], nan=np.inf).argmin(axis=1)
    nearest = np.where(found.nearest >= 0, nearest, -1)
    return replace(found, **again, nearest=nearest, site_component=components)
