"""Internal indexes: how good a partition is, judged from the features alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from terrasift.clusters.mixture import VARIANCE_FLOOR, Mixture
from terrasift.clusters.validity.grouping import Grouping
from terrasift.clusters.validity.pairs import shared_pairs
from terrasift.clusters.validity.pairwise import cs, generalised_dunn, point_symmetry
from terrasift.clusters.validity.scatter import s_dbw, scattering, total_separation


def spherical_bic(groups: Grouping) -> float:
    """The BIC of a hard partition, read as a mixture of round Gaussians of unequal size."""
    d = groups.x.shape[1]
    variances = np.maximum(
        groups.means(groups.radii**2) / d, VARIANCE_FLOOR * groups.x.var(axis=0).mean()
    )
    weights = groups.sizes / len(groups.x)
    mixture = Mixture(weights, groups.centres, variances[:, None, None] * np.eye(d), "spherical")
    return mixture.bic(groups.x)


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


@dataclass(frozen=True)
class Index:
    """An index, its name in print, and which way is better (None for a mere part of one).

    ``option`` is the entry of ``clustering.indexes`` that turns on a costly index.
    """

    title: str
    compute: Callable[[Grouping], float] | None
    higher_is_better: bool | None
    min_k: int = 2
    option: str = ""
    votes: bool = True


# An index with no function needs more than the partition.
INDEXES = {
    "bic": Index("BIC", spherical_bic, False, min_k=1),
    "guided_bic": Index("Guided BIC", None, False, min_k=1, votes=False),
    "unexplained": Index("Variance left, with a cost", None, False, min_k=1, votes=False),
    "calinski_harabasz": Index("Calinski-Harabasz", calinski_harabasz, True),
    "davies_bouldin": Index("Davies-Bouldin", davies_bouldin, False),
    "silhouette": Index("Silhouette", silhouette, True),
    "dunn": Index("Dunn", partial(generalised_dunn, separation=1, diameter=1), True),
    "sd": Index("SD", None, False),
    "sd_scat": Index("SD's scattering", scattering, None),
    "sd_dis": Index("SD's separation", total_separation, None),
    "s_dbw": Index("S_Dbw", s_dbw, False),
    "cs": Index("CS", cs, False, option="cs"),
    "ps": Index("Point symmetry", point_symmetry, False, option="ps"),
    "gap": Index("Gap statistic", None, True, min_k=1, option="gap"),
    # The family has one vote, or its eighteen members would outvote all the rest.
    **{
        f"dunn_{i}{j}": Index(
            f"Generalised Dunn {i}{j}",
            partial(generalised_dunn, separation=i, diameter=j),
            True,
            option="generalised_dunn",
            votes=(i, j) == (3, 3),
        )
        for i in range(1, 7)
        for j in range(1, 4)
    },
}


def index_names(options: Sequence[str]) -> list[str]:
    """The indexes of one partition that are always computed, and those that ``options`` add."""
    return [
        name for name, index in INDEXES.items() if index.compute and index.option in ["", *options]
    ]


def score(x: np.ndarray, labels: np.ndarray, names: list[str], seed: int = 0) -> dict[str, float]:
    """The named indexes of one partition; NaN where one is undefined."""
    return _score(Grouping(x, labels, seed), names)


def score_together(
    x: np.ndarray, labelings: list[np.ndarray], names: list[str], seed: int = 0
) -> list[dict[str, float]]:
    """``score`` for partitions that can share a pass over the pairs, as ``sharing_a_pass`` says."""
    groupings = [Grouping(x, labels, seed) for labels in labelings]
    if x.size and groupings[0].sample is groupings[0]:
        for groups, pairs in zip(groupings, shared_pairs(x, labelings), strict=True):
            groups.pairs = pairs
    return [_score(groups, names) for groups in groupings]


def _score(groups: Grouping, names: list[str]) -> dict[str, float]:
    values = dict.fromkeys(names, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        for name in names:
            index = INDEXES[name]
            if index.compute and groups.x.size and groups.k >= index.min_k:
                values[name] = float(index.compute(groups))
    return values
