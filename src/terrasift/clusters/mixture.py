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
# BLAS multiplies small matrices without copying them first, which halves the time.
BLOCK_ROWS = 256
# With more rows the products outgrow the cache, and steps stop at gains that single precision sees.
MOST_DOUBLE_ROWS = 2000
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
        self._covariance = covariance
        self._dtype = np.float64 if len(x) <= MOST_DOUBLE_ROWS else np.float32
        self._weights = None if weights is None else self._padded(weights[None])[0]
        self._centre, spread = x.mean(axis=0), x.std(axis=0)
        self._spread = np.where(spread > 0, spread, 1)
        z = np.ascontiguousarray(((x - self._centre) / self._spread).T)
        self._d = d = len(z)
        # Constrained covariances need fewer products: the squares, or only their grand totals.
        every, squares = np.triu_indices(d), np.diag_indices(d)
        none = (np.empty(0, dtype=int),) * 2
        self._pairs = {"full": every, "tied": none}.get(covariance, squares)
        self._total = self._weighed(z) @ z.T / len(x)
        products = np.concatenate([np.ones_like(z[:1]), z, z[self._pairs[0]] * z[self._pairs[1]]])
        self._products = _in_blocks(self._padded(products)).copy()

    def run_em(self, state: np.ndarray, steps: int, tolerance: float) -> tuple[np.ndarray, float]:
        """Step until the mean log likelihood gains less than ``tolerance``; return both."""
        score, padded = -np.inf, self._padded(state)
        state = padded[:, : state.shape[1]]
        for _ in range(steps):
            coefficients = self._coefficients(*self._estimate(padded))
            np.matmul(coefficients.astype(self._dtype), self._products, out=_in_blocks(padded))
            top = state.max(axis=0)
            state -= top
            # The cut keeps denormal numbers, which are very slow, out of the next product.
            np.exp(np.maximum(state, -50, out=state), out=state)
            total = state.sum(axis=0)
            state /= total
            previous, score = score, float(self._weighed(top + np.log(total)).mean(dtype=float))
            if score - previous < tolerance:
                break
        return state, score

    def bic(self, state: np.ndarray, score: float) -> float:
        """The BIC where EM stopped, but for a constant that all structures share."""
        k, n = state.shape
        return -2 * n * score + free_parameters(self._covariance, k, self._d) * np.log(n)

    def mixture(self, state: np.ndarray) -> Mixture:
        """The mixture that a state implies, in the data's own units."""
        weights, means, covariances = self._estimate(self._padded(state))
        scale = np.outer(self._spread, self._spread)
        means = means * self._spread + self._centre
        return Mixture(weights, means, covariances * scale, np.array(self._covariance))

    def _padded(self, lines: np.ndarray) -> np.ndarray:
        """A copy with zeros to the end of its last block."""
        rows = lines.shape[1]
        padded = np.zeros(
            (len(lines), rows + (-rows % BLOCK_ROWS if rows > BLOCK_ROWS else 0)), self._dtype
        )
        padded[:, :rows] = lines
        return padded

    def _weighed(self, values: np.ndarray) -> np.ndarray:
        return values if self._weights is None else values * self._weights[: values.shape[-1]]

    def _estimate(self, padded: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        k, d, (rows, columns) = len(padded), self._d, self._pairs
        by_block = _in_blocks(self._weighed(padded)) @ self._products.transpose(0, 2, 1)
        sums = by_block.sum(axis=0, dtype=float)
        counts = sums[:, :1] + 1e-12
        weights, means = counts[:, 0] / counts.sum(), sums[:, 1 : d + 1] / counts
        if self._covariance == "tied":
            shared = _floored(self._total - (weights * means.T) @ means)
            return weights, means, np.broadcast_to(shared, (k, d, d))
        if self._covariance == "full":
            moments = np.empty((k, d, d))
            moments[:, rows, columns] = moments[:, columns, rows] = sums[:, d + 1 :] / counts
            return weights, means, _floored(moments - means[:, :, None] * means[:, None, :])
        variances = np.maximum(sums[:, d + 1 :] / counts - means**2, VARIANCE_FLOOR)
        if self._covariance == "tied_diagonal":
            variances[:] = weights @ variances
        if self._covariance == "spherical":
            variances = (variances * self._spread**2).mean(axis=1)[:, None] / self._spread**2
        return weights, means, variances[:, :, None] * np.eye(d)

    def _coefficients(
        self, weights: np.ndarray, means: np.ndarray, covariances: np.ndarray
    ) -> np.ndarray:
        (rows, columns), precisions = self._pairs, np.linalg.inv(covariances)
        linear = np.einsum("kij,kj->ki", precisions, means)
        volumes = np.linalg.slogdet(covariances)[1]
        constant = np.log(weights) - 0.5 * (volumes + (linear * means).sum(axis=1))
        if self._covariance == "tied":
            # The quadratic term is the same for every component, so its mean over rows will do.
            constant -= 0.5 * (precisions[0] * self._total).sum()
        quadratic = precisions[:, rows, columns] * np.where(rows == columns, -0.5, -1)
        return np.column_stack([constant, linear, quadratic])


def _in_blocks(padded: np.ndarray) -> np.ndarray:
    """A view of (blocks, lines, rows of a block)."""
    return padded.reshape(len(padded), -1, min(padded.shape[1], BLOCK_ROWS)).transpose(1, 0, 2)


def _floored(covariances: np.ndarray) -> np.ndarray:
    try:
        np.linalg.cholesky(covariances - VARIANCE_FLOOR * np.eye(covariances.shape[-1]))
    except np.linalg.LinAlgError:
        variances, axes = np.linalg.eigh(covariances)
        return (axes * np.maximum(variances, VARIANCE_FLOOR)[..., None, :]) @ axes.swapaxes(-1, -2)
    return covariances


def free_parameters(structure: str, k: int, d: int) -> int:
    """Of a mixture of ``k`` components in ``d`` features."""
    full = d * (d + 1) // 2
    return (k * full, full, k * d, d, k)[STRUCTURES.index(structure)] + k * d + k - 1


def hard_state(labels: np.ndarray, k: int) -> np.ndarray:
    """The responsibilities of a hard partition."""
    return (labels == np.arange(k)[:, None]).astype(float)
