"""The shape of the scatter within units: how skewed, how long-tailed, and along which axes flat."""

import numpy as np
from scipy.special import ndtri

_GRID = ndtri((np.arange(2000) + 0.5) / 2000)


def tukey_parameters(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Tukey's skew g and tail weight h of each column, as far as both of its sides show them.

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
    g = np.sign(whole) * np.minimum(np.abs(whole), squeezed + 2 / np.sqrt(len(z)))
    stretch = [
        np.log(side[2] / side[0] * _skew(sign * normal[0], g) / _skew(sign * normal[2], g))
        for sign, side in ((1, above), (-1, below))
    ]
    h = np.minimum(*stretch) * 2 / (normal[2] ** 2 - normal[0] ** 2)
    return g, np.clip(h, 0, 0.3)


def tukey(z: np.ndarray, g: np.ndarray, h: np.ndarray) -> np.ndarray:
    """Standard normal columns given that skew and tail weight, still of mean 0 and variance 1."""
    z, grid = np.clip(z, _GRID[0], _GRID[-1]), _GRID[:, None]
    shaped, reference = (_skew(v, g) * np.exp(h * v**2 / 2) for v in (z, grid))
    return (shaped - reference.mean(axis=0)) / reference.std(axis=0)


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


def _skew(z: np.ndarray, g: np.ndarray) -> np.ndarray:
    g = np.where(np.abs(g) < 1e-6, 1e-6, g)
    return np.expm1(g * z) / g
