"""Internal indexes: how good a partition is, judged from the features alone."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from terrasift.clustering.mixture import VARIANCE_FLOOR, Mixture
from terrasift.validity.grouping import Grouping


def spherical_bic(groups: Grouping) -> float:
    """The BIC of a hard partition, read as a mixture of round Gaussians of unequal size."""
    d = groups.x.shape[1]
    variances = np.maximum(
        groups.means(groups.radii**2) / d, VARIANCE_FLOOR * groups.x.var(axis=0).mean()
    )
    weights = groups.sizes / len(groups.x)
    mixture = Mixture(weights, groups.centres, variances[:, None, None] * np.eye(d))
    return mixture.bic(groups.x, "spherical")


def calinski_harabasz(groups: Grouping) -> float:
    """Between-cluster over within-cluster sum of squares, times (n - k) / (k - 1)."""
    between = groups.sizes @ ((groups.centres - groups.x.mean(axis=0)) ** 2).sum(axis=1)
    return between / (groups.radii**2).sum() * (len(groups.x) - groups.k) / (groups.k - 1)


def davies_bouldin(groups: Grouping) -> float:
    """The mean, over clusters, of the worst ratio of two clusters' radii to their separation."""
    radius = groups.means(groups.radii)
    return ((radius[:, None] + radius) / groups.separations).max(axis=1).mean()


def cluster_silhouettes(groups: Grouping) -> np.ndarray:
    """Each cluster's mean silhouette width. A cluster of one site has 0."""
    sample = groups.sample
    rows, own = np.arange(len(sample.x)), sample.labels
    within = groups.pairs.sums[own, rows] / np.maximum(sample.sizes[own] - 1, 1)
    others = groups.pairs.sums / sample.sizes[:, None]
    others[own, rows] = np.inf
    between = others.min(axis=0)
    widths = (between - within) / np.maximum(np.maximum(within, between), 1e-300)
    return sample.means(np.where(sample.sizes[own] > 1, widths, 0))


def silhouette(groups: Grouping) -> float:
    """The mean silhouette width of all sites."""
    return cluster_silhouettes(groups) @ groups.sizes / len(groups.x)


def dunn(groups: Grouping) -> float:
    """The closest approach of two clusters over the largest diameter of one."""
    apart = groups.pairs.nearest[np.triu_indices(groups.k, 1)]
    return apart.min() / groups.pairs.farthest.diagonal().max()


@dataclass(frozen=True)
class Index:
    """An index, its name in print, and which way is better."""

    title: str
    compute: Callable[[Grouping], float]
    higher_is_better: bool
    min_k: int = 2


INDEXES = {
    "bic": Index("BIC", spherical_bic, False, min_k=1),
    "calinski_harabasz": Index("Calinski-Harabasz", calinski_harabasz, True),
    "davies_bouldin": Index("Davies-Bouldin", davies_bouldin, False),
    "silhouette": Index("Silhouette", silhouette, True),
    "dunn": Index("Dunn", dunn, True),
}


def score(x: np.ndarray, labels: np.ndarray, names: list[str], seed: int = 0) -> dict[str, float]:
    """The named indexes of one partition; NaN where one is undefined."""
    groups = Grouping(x, labels, seed)
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            name: float(INDEXES[name].compute(groups))
            if x.size and groups.k >= INDEXES[name].min_k
            else np.nan
            for name in names
        }
