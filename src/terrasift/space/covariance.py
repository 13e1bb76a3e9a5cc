"""The scatter of groups of sites, which may have fewer sites than there are features."""

import numpy as np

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


def residuals(x: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each row less the mean of its group."""
    left = x.copy()
    for group in np.unique(groups):
        left[groups == group] -= x[groups == group].mean(axis=0)
    return left


def matrix_power(covariance: np.ndarray, power: float) -> np.ndarray:
    """The symmetric power of a covariance, which turns the features' axes least."""
    values, axes = np.linalg.eigh(covariance)
    return (axes * np.maximum(values, 1e-6) ** power) @ axes.T
