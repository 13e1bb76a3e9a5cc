"""The Fisher KL distance: two groups of sites projected on the axis w = (S1 + S2)^-1 (m1 - m2).

An axis fitted to the very sites that it then measures separates them by chance, the more so the
more features there are. So the axis is cross-fitted: each fifth of the sites is projected on the
axis of the other four.
"""

from dataclasses import dataclass

import numpy as np

from terrasift.ground.space.covariance import BORROWED_PER_FEATURE, shrunk
from terrasift.novelty import gaussians
from terrasift.runtime.compiled import kernel

FOLDS = 5
# A group needs this many sites, and two a feature, to give a covariance alone.
LEAST_ALONE = 20
# In units of the features' own variance. It keeps a group of identical sites at a finite distance.
VARIANCE_FLOOR = 1e-4
_EVERY = slice(None)


@dataclass(frozen=True)
class Moments:
    """Counts, sums and sums of products of groups of rows. Leading axes are (groups, folds)."""

    count: np.ndarray
    total: np.ndarray
    products: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, labels: np.ndarray, groups: int, folds: np.ndarray) -> "Moments":
        """For ``labels`` from 0 to ``groups`` - 1; rows with a negative label are left out."""
        # Small integers sort in one pass.
        cell = (np.maximum(labels, -1) * FOLDS + folds).astype(
            np.min_scalar_type(-groups * FOLDS - 1)
        )
        order = np.argsort(cell, kind="stable")
        edges = np.searchsorted(cell[order], np.arange(groups * FOLDS + 1)).tolist()
        rows = np.column_stack([np.ones(len(x)), x]).take(order, axis=0)
        sums = np.empty((groups * FOLDS, rows.shape[1], rows.shape[1]))
        for start, stop, out in zip(edges, edges[1:], sums, strict=False):
            np.dot((part := rows[start:stop]).T, part, out)
        by_fold = sums.reshape(groups, FOLDS, *sums.shape[1:])
        return cls(np.diff(edges).reshape(groups, FOLDS), by_fold[..., 0, 1:], by_fold[..., 1:, 1:])

    def whole(self) -> "Moments":
        """Of all folds together, with a fold axis of length one."""
        return Moments(*(a.sum(axis=1, keepdims=True) for a in vars(self).values()))

    def others(self) -> "Moments":
        """For each fold, of the other folds."""
        return Moments(*(a.sum(axis=1, keepdims=True) - a for a in vars(self).values()))

    def means(self) -> np.ndarray:
        """Of an empty group it is 0."""
        return self.total / np.maximum(self.count, 1)[..., None]

    def gaussian(self) -> tuple[np.ndarray, np.ndarray]:
        """Mean and covariance. Correlations are shrunk toward none, by one site a feature."""
        n, d = np.maximum(self.count, 2)[..., None, None], self.total.shape[-1]
        mean = self.means()
        scatter = (self.products - self.total[..., :, None] * mean[..., None, :]) * n / (n - 1)
        return mean, shrunk(scatter, n, scatter * np.eye(d) / n, d) + VARIANCE_FLOOR * np.eye(d)


class Projections:
    """Every cluster against every unit. Results are arrays of (clusters, units).

    Either may be any groups of sites, such as anomalies. Labels count from 0, and a negative one is
    in no group. Rows that repeat one site, as in a resample, must be given one fold through
    ``folds``. A small group borrows covariance from the one that it is set against.
    """

    def __init__(
        self,
        x: np.ndarray,
        clusters: np.ndarray,
        units: np.ndarray,
        shape: tuple[int, int],
        folds: np.ndarray | None = None,
    ) -> None:
        self._x = x - np.einsum("ij->j", x) / len(x)
        spread = np.sqrt(np.einsum("ij,ij->j", self._x, self._x) / len(x))
        self._x /= np.where(spread > 0, spread, 1)
        self._folds = deal_folds(clusters, units) if folds is None else folds
        self._labels = clusters, units
        self._clusters = Moments.of(self._x, clusters, shape[0], self._folds)
        same = units is clusters and shape[0] == shape[1]
        self._units = self._clusters if same else Moments.of(self._x, units, shape[1], self._folds)
        (mean1, cov1), (mean2, cov2) = (
            m.others().gaussian() for m in (self._clusters, self._units)
        )
        sizes = self._clusters.count.sum(axis=1)[:, None], self._units.count.sum(axis=1)[None]
        # The estimator is linear, so this is the lender's share of it.
        none, whole, d = np.zeros((1, 1)), np.ones((1, 1)), x.shape[1]
        self._lent = [
            shrunk(none, np.maximum(n - 1, 0), whole, BORROWED_PER_FEATURE * d)
            * (n < enough_sites(d))
            for n in sizes
        ]
        self._axes = mean1[:, None] - mean2
        _turn_to_axes(self._axes, cov1, cov2, (1 - self._lent[0] + self._lent[1]) / 2)
        # One origin for all folds, so that their scores can be pooled.
        whole1, whole2 = (m.whole().means() for m in (self._clusters, self._units))
        self._origins = _dot(self._axes, whole1[:, None] + whole2) / 2
        mean1, one = self._curve(self._clusters, "k")
        self._own_curve = mean2, other = self._curve(self._units, "u")
        self.cluster_curve = mean1, one + self._lent[0] * (other - one)
        self.unit_curve = mean2, other + self._lent[1] * (one - other)

    @property
    def kl(self) -> np.ndarray:
        """Of the cluster from the unit."""
        return gaussians.kl(*self.cluster_curve, *self.unit_curve)

    @property
    def kl_reverse(self) -> np.ndarray:
        """Of the unit from the cluster."""
        return gaussians.kl(*self.unit_curve, *self.cluster_curve)

    @property
    def distance(self) -> np.ndarray:
        """The mean of the two divergences."""
        return (self.kl + self.kl_reverse) / 2

    @property
    def overlap(self) -> np.ndarray:
        """The area under both projected curves."""
        return gaussians.overlap(*self.cluster_curve, *self.unit_curve)

    @property
    def kl_full(self) -> np.ndarray:
        """Of the cluster from the unit in all features, which also sees unequal covariances."""
        (mean1, cov1), (mean2, cov2) = (m.whole().gaussian() for m in (self._clusters, self._units))
        cov2 = cov2[:, 0] + self._lent[1][..., None, None] * (cov1 - cov2[:, 0])
        return gaussians.kl_full(mean1, cov1, mean2[:, 0], cov2)

    def scores(self, cluster: int, unit: int, rows: np.ndarray | slice = _EVERY) -> np.ndarray:
        """The place of ``rows`` on the axis of one pair."""
        along = (self._x[rows] * self._axes[cluster, unit][self._folds[rows]]).sum(axis=1)
        return along - self._origins[cluster, unit][self._folds[rows]]

    def rest_of_units(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Count, mean and variance on each pair's axis of the unit's sites outside the cluster."""
        both = (self._labels[0] >= 0) & (self._labels[1] >= 0)
        place = (self._labels[0][both], self._labels[1][both], self._folds[both])
        along = _dot(self._x[both], self._axes[place]) - self._origins[place]
        (mean, variance), n = self._own_curve, self._units.count.sum(axis=1)
        cell = np.ravel_multi_index(place[:2], mean.shape)
        count, total, squares = (
            whole - np.bincount(cell, along**power, mean.size).reshape(mean.shape)
            for power, whole in enumerate((n, n * mean, (n - 1) * variance + n * mean**2))
        )
        mean = total / np.maximum(count, 1)
        return count, mean, np.maximum(squares - count * mean**2, 0) / np.maximum(count - 1, 1)

    def _curve(self, moments: Moments, group: str) -> tuple[np.ndarray, np.ndarray]:
        axes, origins = self._axes, self._origins
        count = moments.count[:, None] if group == "k" else moments.count[None]
        first = np.einsum(f"kufi,{group}fi->kuf", axes, moments.total)
        # Each group's own matrix multiplies its axes with all the others at once.
        other = 1 if group == "k" else 0
        stacked = np.moveaxis(axes, other, 2)
        second = np.moveaxis(_dot(stacked @ moments.products, stacked), 2, other)
        n = np.maximum(count.sum(axis=-1), 2)
        mean = (first - count * origins).sum(axis=-1) / n
        squares = (second - 2 * origins * first + count * origins**2).sum(axis=-1)
        floor = VARIANCE_FLOOR * _dot(axes, axes).mean(axis=-1) + 1e-12
        return mean, np.maximum((squares - n * mean**2) / (n - 1), floor)


def enough_sites(features: int) -> int:
    """The fewest sites whose covariance needs no lender."""
    return max(LEAST_ALONE, BORROWED_PER_FEATURE * features)


def deal_folds(clusters: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Deal the rows out in turn, so that every cluster and unit is spread over the folds."""
    return np.argsort(np.lexsort((clusters, units))) % FOLDS


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", a, b)


@kernel(error_model="numpy", fastmath={"reassoc", "contract"})
def _turn_to_axes(
    gaps: np.ndarray, first: np.ndarray, second: np.ndarray, shares: np.ndarray
) -> None:
    """Replace each gap by Fisher's direction, along which the groups' mean variance is one.

    The covariance is ``shares`` of the ``first`` group's and the rest of the ``second``'s. It is
    solved by Cholesky's method, as a call of LAPACK costs several times the work on one so small.
    """
    d = gaps.shape[3]
    root, inverses, solved = np.empty((d, d)), np.empty(d), np.empty(d)
    for k, u, fold in np.ndindex(gaps.shape[:3]):
        share, squares = shares[k, u], 0.0
        for i in range(d):
            for j in range(i + 1):
                left = share * first[k, fold, i, j] + (1 - share) * second[u, fold, i, j]
                for m in range(j):
                    left -= root[i, m] * root[j, m]
                if j < i:
                    root[i, j] = left * inverses[j]
                else:
                    inverses[i] = 1 / np.sqrt(left)
            left = gaps[k, u, fold, i]
            for m in range(i):
                left -= root[i, m] * solved[m]
            solved[i] = left * inverses[i]
            squares += solved[i] ** 2
        gain = 1 / np.sqrt(squares) if squares > 1e-18 else 0.0
        for i in range(d - 1, -1, -1):
            along = solved[i] * inverses[i]
            gaps[k, u, fold, i] = gain * along
            for m in range(i):
                solved[m] -= root[i, m] * along
