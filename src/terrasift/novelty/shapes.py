"""The shape of the scatter within units: how skewed, and along which axes skewed or flat."""

import numpy as np
from scipy.special import ndtri

_GRID = ndtri((np.arange(2000) + 0.5) / 2000)


def skews(z: np.ndarray) -> np.ndarray:
    """Tukey's skew g of each column, as far as both of its sides show it.

    A skewed distribution is squeezed on one side as well as stretched on the other. A separate
    group of sites stretches one side only, and must not be explained away as skew.
    """
    levels = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98])
    normal, q = ndtri(levels[4:])[:, None], np.quantile(z, levels, axis=0)
    above, below = np.maximum(q[4:] - q[3], 1e-9), np.maximum(q[3] - q[2::-1], 1e-9)
    whole = (np.log(above / below) / normal)[:2].mean(axis=0)
    short = np.where(whole > 0, below, above)
    trial = np.linspace(1e-6, 2, 201)
    # The short side's far over its near half-width, which falls as g grows.
    ratios = np.expm1(-trial * normal[2]) / np.expm1(-trial * normal[0])
    squeezed = np.interp(-short[2] / short[0], -ratios, trial)
    return np.sign(whole) * np.minimum(np.abs(whole), squeezed)


def skewed(z: np.ndarray, g: np.ndarray) -> np.ndarray:
    """Standard normal columns given that skew, still of mean 0 and variance 1.

    This is Wilson and Hilferty's cube, close to a gamma distribution. Longer tails than that
    make broader clusters, which stand less clear, so they need no null of their own.
    """
    g = np.where(np.abs(g) < 1e-4, 1e-4, g)
    shaped, reference = (np.maximum(1 + g / 2 * v, 0) ** 3 / g for v in (z, _GRID[:, None]))
    return (shaped - reference.mean(axis=0)) / reference.std(axis=0)


def most_skewed_turn(z: np.ndarray) -> np.ndarray:
    """The rotation of whitened rows in which they are most skewed, by independent components."""
    turn = np.eye(z.shape[1])
    for _ in range(60):
        left, _, right = np.linalg.svd(z.T @ (z @ turn) ** 2)
        turn = left @ right
    return turn


def flattest_turn(z: np.ndarray) -> np.ndarray:
    """The rotation of whitened rows in which they look most like a box.

    This is the fixed-point search of independent component analysis, for low kurtosis.
    """
    turn = np.eye(z.shape[1])
    best = turn
    for _ in range(100):
        left, _, right = np.linalg.svd(3.5 * turn - z.T @ (z @ turn) ** 3 / len(z))
        turn = left @ right
    # With few rows the search follows noise, and the features' own axes are the better guess.
    gain = ((z @ best) ** 4).mean() - ((z @ turn) ** 4).mean()
    return turn if gain > 0.1 and ((z @ turn) ** 4).mean(axis=0).min() < 2.2 else best


def matrix_power(covariance: np.ndarray, power: float) -> np.ndarray:
    """The symmetric power of a covariance, which turns the features' axes least."""
    values, axes = np.linalg.eigh(covariance)
    return (axes * np.maximum(values, 1e-6) ** power) @ axes.T
