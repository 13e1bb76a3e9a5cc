"""The scatter of groups of sites, which may have fewer sites than there are features."""

import numpy as np
from scipy.sparse import csc_array

BORROWED_PER_FEATURE = 2


def shrunk(
    scatter: np.ndarray,
    sites: np.ndarray | float,
    lender: np.ndarray,
    borrowed: np.ndarray | float | None = None,
) -> np.ndarray:
    """The covariance of a group as if it had ``borrowed`` more sites, with the ``lender``'s.

    ``scatter`` is the sum of the products of its ``sites``' offsets. By default it borrows two
    sites for each feature. Leading axes broadcast.
    """
    borrowed = BORROWED_PER_FEATURE * scatter.shape[-1] if borrowed is None else borrowed
    return (scatter + borrowed * lender) / (sites + borrowed)


class Groups:
    """Rows in groups of any labels, for taking the means out of many arrays."""

    def __init__(self, labels: np.ndarray) -> None:
        _, self.place, self.sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self._members = csc_array((np.ones(len(labels)), self.place, np.arange(len(labels) + 1)))

    def means(self, x: np.ndarray) -> np.ndarray:
        """A row for each group. A row's own is at its ``place``."""
        return self._members @ x / self.sizes[:, None]

    def residuals(self, x: np.ndarray) -> np.ndarray:
        """Each row less the mean of its group."""
        return x - self.means(x).take(self.place, axis=0)


def residuals(x: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The same for one array."""
    return Groups(groups).residuals(x) if len(x) else x


def matrix_power(covariance: np.ndarray, power: float) -> np.ndarray:
    """The symmetric power of each covariance, which turns the features' axes least."""
    values, axes = np.linalg.eigh(covariance)
    return (axes * np.maximum(values, 1e-6)[..., None, :] ** power) @ axes.swapaxes(-1, -2)
