"""Gaussian mixtures, fitted by expectation-maximisation.

A Gaussian's log density is linear in the products x_i x_j, and its estimates are sums of those
same products. With the products made once, each step is two matrix multiplications.
scikit-learn's loop over components takes 2.6 times as long (``python -m benchmarks.own_code``).
"""

from dataclasses import dataclass

import numpy as np

# No component is thinner than this share of the data's variance in any direction. Otherwise a
# few sites, or many that share a value such as zero, would have unbounded likelihood.
VARIANCE_FLOOR = 1e-3
STRUCTURES = ("full", "tied", "diagonal", "tied_diagonal", "spherical")


@dataclass(frozen=True)
class Mixture:
    """Arrays of (components,), (components, features) and (components, features, features).

    ``structure`` is the constraint under which the covariances were fitted.
    """

    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    structure: np.ndarray | str

    def log_joint(self, x: np.ndarray) -> np.ndarray:
        """ln(weight times density): an array of (components, rows)."""
        logs = np.empty((len(self.weights), len(x)))
        for i, root in enumerate(np.linalg.cholesky(self.covariances)):
            white = (x - self.means[i]) @ np.linalg.inv(root).T
            logs[i] = -0.5 * np.einsum("ij,ij->i", white, white) - np.log(root.diagonal()).sum()
        return logs + np.log(self.weights)[:, None] - 0.5 * x.shape[1] * np.log(2 * np.pi)

    def bic(self, x: np.ndarray) -> float:
        """-2 ln L + v ln n, for v free parameters. Lower is better."""
        free = free_parameters(str(self.structure), *self.means.shape)
        likelihood = np.logaddexp.reduce(self.log_joint(x), axis=0).sum()
        return float(-2 * likelihood + free * np.log(len(x)))


class MixtureFitter:
    """Expectation-maximisation on one data set, from any number of starts.

    A state is the responsibilities: an array of (components, rows) whose columns sum to one.
    ``weights`` are of the rows, and average one.
    """

    def __init__(self, x: np.ndarray, covariance: str, weights: np.ndarray | None = None) -> None:
        self._covariance, self._weights = covariance, weights
        self._centre, spread = x.mean(axis=0), x.std(axis=0)
        self._spread = np.where(spread > 0, spread, 1)
        z = np.ascontiguousarray(((x - self._centre) / self._spread).T)
        self._d = d = len(z)
        # Constrained covariances need fewer products: the squares, or only their grand totals.
        every, squares = np.triu_indices(d), np.diag_indices(d)
        none = (np.empty(0, dtype=int),) * 2
        self._pairs = {"full": every, "tied": none}.get(covariance, squares)
        self._total = self._weighed(z) @ z.T / len(x)
        self._products = np.concatenate(
            [np.ones((1, len(x))), z, z[self._pairs[0]] * z[self._pairs[1]]]
        )

    def run_em(self, state: np.ndarray, steps: int, tolerance: float) -> tuple[np.ndarray, float]:
        """Step until the mean log likelihood gains less than ``tolerance``; return both."""
        score = -np.inf
        for _ in range(steps):
            state = self._coefficients(*self._estimate(state)) @ self._products
            top = state.max(axis=0)
            state -= top
            # The cut keeps denormal numbers, which are very slow, out of the next product.
            np.exp(np.maximum(state, -50, out=state), out=state)
            total = state.sum(axis=0)
            state /= total
            previous, score = score, float(self._weighed(top + np.log(total)).mean())
            if score - previous < tolerance:
                break
        return state, score

    def bic(self, state: np.ndarray, score: float) -> float:
        """The BIC where EM stopped, but for a constant that all structures share."""
        k, n = state.shape
        return -2 * n * score + free_parameters(self._covariance, k, self._d) * np.log(n)

    def mixture(self, state: np.ndarray) -> Mixture:
        """The mixture that a state implies, in the data's own units."""
        weights, means, variances, axes = self._estimate(state)
        covariances = (axes * variances[:, None, :]) @ axes.transpose(0, 2, 1)
        scale = np.outer(self._spread, self._spread)
        means = means * self._spread + self._centre
        return Mixture(weights, means, covariances * scale, np.array(self._covariance))

    def _weighed(self, values: np.ndarray) -> np.ndarray:
        return values if self._weights is None else values * self._weights

    def _estimate(self, state: np.ndarray) -> tuple[np.ndarray, ...]:
        d, (rows, columns) = self._d, self._pairs
        sums = self._weighed(state) @ self._products.T
        counts = sums[:, :1] + 1e-12
        weights, means = counts[:, 0] / counts.sum(), sums[:, 1 : d + 1] / counts
        if self._covariance == "tied":
            variances, axes = np.linalg.eigh(self._total - (weights * means.T) @ means)
            variances = np.tile(np.maximum(variances, VARIANCE_FLOOR), (len(state), 1))
            return weights, means, variances, np.broadcast_to(axes, (len(state), d, d))
        covariances = np.zeros((len(state), d, d))
        covariances[:, rows, columns] = covariances[:, columns, rows] = sums[:, d + 1 :] / counts
        covariances -= means[:, :, None] * means[:, None, :]
        if self._covariance == "full":
            variances, axes = np.linalg.eigh(covariances)
            return weights, means, np.maximum(variances, VARIANCE_FLOOR), axes
        variances = np.maximum(covariances.diagonal(axis1=1, axis2=2), VARIANCE_FLOOR)
        if self._covariance == "tied_diagonal":
            variances[:] = weights @ variances
        if self._covariance == "spherical":
            variances = (variances * self._spread**2).mean(axis=1)[:, None] / self._spread**2
        return weights, means, variances, np.broadcast_to(np.eye(d), covariances.shape)

    def _coefficients(
        self, weights: np.ndarray, means: np.ndarray, variances: np.ndarray, axes: np.ndarray
    ) -> np.ndarray:
        rows, columns = self._pairs
        precisions = (axes / variances[:, None, :]) @ axes.transpose(0, 2, 1)
        linear = np.einsum("kij,kj->ki", precisions, means)
        constant = np.log(weights) - 0.5 * (np.log(variances) + linear * means).sum(axis=1)
        if self._covariance == "tied":
            # The quadratic term is the same for every component, so its mean over rows will do.
            constant -= 0.5 * (precisions[0] * self._total).sum()
        quadratic = precisions[:, rows, columns] * np.where(rows == columns, -0.5, -1)
        return np.column_stack([constant, linear, quadratic])


def free_parameters(structure: str, k: int, d: int) -> int:
    """Of a mixture of ``k`` components in ``d`` features."""
    full = d * (d + 1) // 2
    return (k * full, full, k * d, d, k)[STRUCTURES.index(structure)] + k * d + k - 1


def hard_state(labels: np.ndarray, k: int) -> np.ndarray:
    """The responsibilities of a hard partition."""
    return (labels == np.arange(k)[:, None]).astype(float)
