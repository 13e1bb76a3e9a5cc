"""Divergences between Gaussians, in nats."""

import numpy as np
from scipy.special import ndtr


def kl(mean1: np.ndarray, var1: np.ndarray, mean2: np.ndarray, var2: np.ndarray) -> np.ndarray:
    """The divergence of the first normal curve from the second."""
    return 0.5 * (np.log(var2 / var1) + (var1 + (mean1 - mean2) ** 2) / var2 - 1)


def overlap(mean1: np.ndarray, var1: np.ndarray, mean2: np.ndarray, var2: np.ndarray) -> np.ndarray:
    """The area under both of two normal curves."""
    # In units of the narrower curve: the wider has its mean at `gap` and variance `ratio`.
    narrow = np.minimum(var1, var2)
    gap = np.abs(mean1 - mean2) / np.sqrt(narrow)
    ratio = np.maximum(np.maximum(var1, var2) / narrow, 1 + 1e-12)
    root = gap + np.sqrt(ratio * (gap**2 + (ratio - 1) * np.log(ratio)))
    low, high = -root / (ratio - 1), (gap**2 + ratio * np.log(ratio)) / root
    wide_between = ndtr((high - gap) / np.sqrt(ratio)) - ndtr((low - gap) / np.sqrt(ratio))
    return ndtr(low) + ndtr(-high) + wide_between


def kl_full(mean1: np.ndarray, cov1: np.ndarray, mean2: np.ndarray, cov2: np.ndarray) -> np.ndarray:
    """The divergence of one multivariate Gaussian from another; leading axes broadcast."""
    precision, gap = np.linalg.inv(cov2), mean1 - mean2
    trace = np.einsum("...ij,...ji->...", precision, cov1)
    mahalanobis = np.einsum("...i,...ij,...j->...", gap, precision, gap)
    volume = np.linalg.slogdet(cov2).logabsdet - np.linalg.slogdet(cov1).logabsdet
    return 0.5 * (trace + mahalanobis + volume - gap.shape[-1])
