"""How far apart two groups of sites are, feature by feature."""

import numpy as np


def differences_sd(
    x: np.ndarray, own: np.ndarray, other: np.ndarray, overall_sd: np.ndarray | None = None
) -> np.ndarray:
    """By feature: how far one group's mean is above another's, in pooled standard deviations.

    Giving each feature's ``overall_sd`` saves a pass over all the sites.
    """
    first, second = x[own], x[other]
    spread = np.sqrt((first.var(axis=0) + second.var(axis=0)) / 2)
    least = 1e-6 * (x.std(axis=0) if overall_sd is None else overall_sd)
    return (first.mean(axis=0) - second.mean(axis=0)) / np.maximum(spread, least)
