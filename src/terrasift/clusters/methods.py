"""The clustering methods. Each fits a rule that assigns any site from its features alone."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward

from terrasift.clusters.guided import fit_guided
from terrasift.clusters.kmeans import k_means
from terrasift.clusters.mixture import STRUCTURES, Mixture, MixtureFitter, hard_state
from terrasift.clusters.starts import mixture_starts

Rule = dict[str, np.ndarray]

# Segments are few, so they can afford the starts that make their best partition repeatable.
KMEANS_STARTS, STARTS_FOR_SEGMENTS = 10, 50
WARD_MAX_SITES = 5000  # Its tree needs the distance between every two sites.
# A structure of covariance that is this far behind after one start is given no more.
HOPELESS_BIC_A_ROW = 1


@dataclass(frozen=True)
class Recipe:
    """All that decides a clustering, apart from the data and the random numbers."""

    method: str
    k: int
    covariance: str = "auto"
    max_sites: int = 10_000
    guidance: float = 0.0

    @property
    def fitted_sites(self) -> int:
        """The most sites that a fit uses."""
        return min(self.max_sites, WARD_MAX_SITES) if self.method == "ward" else self.max_sites

    @property
    def structures(self) -> list[str]:
        """The structures of covariance that a mixture may have."""
        return list(STRUCTURES) if self.covariance == "auto" else [self.covariance]

    def fit(
        self,
        x: np.ndarray,
        rng: np.random.Generator,
        classes: np.ndarray | None = None,
        weights: np.ndarray | None = None,
    ) -> Rule:
        """Fit on the rows of ``x``, or on a random ``fitted_sites`` of them.

        Only a guided search looks at ``classes``, which count from 0 and are -1 where unknown.
        It, and Ward's method, count each row once whatever its weight.
        """
        rows = np.arange(len(x))
        if len(x) > self.fitted_sites:
            rows = np.sort(rng.choice(len(x), self.fitted_sites, replace=False))
        if self.guidance and classes is not None and classes[rows].max() >= 0:
            search = (self.k, self.guidance, self.structures, rng)
            return asdict(fit_guided(x[rows], classes[rows], *search))
        weights = None if weights is None else weights[rows] / weights[rows].mean()
        return METHODS[self.method](x[rows], weights, self, rng)


def assign(rule: Rule, x: np.ndarray) -> np.ndarray:
    """The component, counted from 0, that a fitted rule gives each row."""
    if "covariances" in rule:
        return Mixture(**rule).log_joint(x).argmax(axis=0)
    if "parents" in rule:
        labels = np.zeros(len(x), dtype=np.int64)
        for new, (parent, halves) in enumerate(zip(rule["parents"], rule["halves"], strict=True)):
            rows = np.flatnonzero(labels == parent)
            labels[rows[_nearest(halves, x[rows]) == 1]] = new + 1
        return labels
    if "exemplars" in rule:
        nearest = [_nearest(rule["exemplars"], x[i : i + 512]) for i in range(0, len(x), 512)]
        return rule["exemplar_components"][np.concatenate(nearest)]
    return _nearest(rule["means"], x)


def _gmm(
    x: np.ndarray, weights: np.ndarray | None, recipe: Recipe, rng: np.random.Generator
) -> Rule:
    """A few EM steps from several starts, of which the best is run to convergence.

    With ``auto`` this is done for each structure of covariance, and BIC chooses among them.
    """
    (first, *others), k = mixture_starts(x, recipe.k, rng), recipe.k

    def bic(end: tuple[MixtureFitter, np.ndarray, float]) -> float:
        return end[0].bic(*end[1:])

    def briefly(
        fitter: MixtureFitter, start: np.ndarray
    ) -> tuple[MixtureFitter, np.ndarray, float]:
        return fitter, *fitter.run_em(hard_state(start, k), 15, 1e-3)

    tried = [briefly(MixtureFitter(x, each, weights), first) for each in recipe.structures]
    worst = min(map(bic, tried)) + HOPELESS_BIC_A_ROW * len(x)
    short = [
        min([end, *(briefly(end[0], start) for start in others)], key=bic)
        for end in tried
        if bic(end) <= worst
    ]
    tolerance = min(1e-4, 1e-5 * (len(x) / 500) ** 2)
    finished = [
        (each, *each.run_em(state, 300, tolerance)) for each, state, _ in sorted(short, key=bic)[:2]
    ]
    fitter, state, _ = min(finished, key=bic)
    return asdict(fitter.mixture(state))


def _kmeans(
    x: np.ndarray, weights: np.ndarray | None, recipe: Recipe, rng: np.random.Generator
) -> Rule:
    starts = KMEANS_STARTS if weights is None else STARTS_FOR_SEGMENTS
    return {"means": k_means(x, recipe.k, starts, rng, weights)[0]}


def _bisecting_kmeans(
    x: np.ndarray, weights: np.ndarray | None, recipe: Recipe, rng: np.random.Generator
) -> Rule:
    """Split the cluster with the largest sum of squares, keeping the best of ten trial splits."""
    clusters, parents, halves = [np.arange(len(x))], [], []
    weights = np.ones(len(x)) if weights is None else weights

    def squares(rows: np.ndarray) -> float:
        return float(
            weights[rows] @ ((x[rows] - np.average(x[rows], 0, weights[rows])) ** 2).sum(1)
        )

    while len(clusters) < recipe.k:
        parent = int(np.argmax(list(map(squares, clusters))))
        centres, sides = k_means(
            x[clusters[parent]], 2, KMEANS_STARTS, rng, weights[clusters[parent]]
        )
        clusters.append(clusters[parent][sides == 1])
        clusters[parent] = clusters[parent][sides == 0]
        parents.append(parent)
        halves.append(centres)
        if not len(clusters[-1]) or not len(clusters[parent]):
            break
    return {"parents": np.array(parents), "halves": np.reshape(halves, (-1, 2, x.shape[1]))}


def _ward(
    x: np.ndarray, weights: np.ndarray | None, recipe: Recipe, rng: np.random.Generator
) -> Rule:
    """Ward's agglomeration. Any other site joins the cluster of the nearest site in the tree."""
    return {"exemplars": x, "exemplar_components": fcluster(ward(x), recipe.k, "maxclust") - 1}


METHODS: dict[str, Callable[[np.ndarray, np.ndarray | None, Recipe, np.random.Generator], Rule]] = {
    "gmm": _gmm,
    "kmeans": _kmeans,
    "bisecting_kmeans": _bisecting_kmeans,
    "ward": _ward,
    "guided": _gmm,  # With no guidance, it is the plain mixture.
}


def _nearest(centres: np.ndarray, x: np.ndarray) -> np.ndarray:
    origin = centres.mean(axis=0)
    offsets = centres - origin
    return ((offsets**2).sum(axis=1) - 2 * (x - origin) @ offsets.T).argmin(axis=1)
