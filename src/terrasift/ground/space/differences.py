"""How far apart two groups of sites are, feature by feature."""

import numpy as np


def differences_sd(x: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """By feature: how far one group's mean is above another's, in pooled standard deviations."""
    spread = np.sqrt((x[own].var(axis=0) + x[other].var(axis=0)) / 2)
    return (x[own].mean(axis=0) - x[other].mean(axis=0)) / np.maximum(spread, 1e-6 * x.std(axis=0))
