"""The shape of the scatter within units: its least Gaussian axes, and the marginal along each."""

import numpy as np
from scipy.optimize import isotonic_regression, minimize
from scipy.special import ndtr, softmax

# Marginals are tables of their quantiles at these standard normal scores.
SCORES = np.linspace(-5, 5, 201)
KNOTS, GRID_POINTS = 12, 200


def own_marginal(values: np.ndarray) -> np.ndarray:
    """The quantiles of the values themselves, however long their tails."""
    return _quantiles(values, ndtr(SCORES))


def one_peaked_marginal(values: np.ndarray) -> np.ndarray:
    """The quantiles of the likeliest log-concave density (Walther 2002).

    It can be as skewed as an exponential or as flat as a box, but has no second peak, so a
    separate group of sites is not explained away.
    """
    pad = np.ptp(values) / len(values) + 1e-9
    edges = np.linspace(values.min() - pad, values.max() + pad, GRID_POINTS + 1)
    grid = (edges[1:] + edges[:-1]) / 2
    shares = np.histogram(values, edges)[0] / len(values)
    steps = np.linspace(0, 1, KNOTS + 2)[1:-1]
    knots = np.concatenate([np.quantile(values, steps), np.interp(steps, [0, 1], edges[[0, -1]])])
    # The log density is a line, bent down at each knot. Bends on the shorter side condition best.
    offsets = grid[:, None] - knots
    bends = -np.maximum(np.where(knots > np.median(values), offsets, -offsets), 0)
    terms = np.column_stack([grid, bends])
    terms = terms - shares @ terms
    terms /= np.sqrt(shares @ terms**2) + 1e-3

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = terms @ weights
        return np.logaddexp.reduce(logs), softmax(logs) @ terms

    bounds = [(None, None), *[(0, None)] * len(knots)]
    weights = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return np.interp(ndtr(SCORES), np.append(0, softmax(terms @ weights).cumsum()), edges)


def long_tailed_marginal(values: np.ndarray) -> np.ndarray:
    """The quantiles of the likeliest density that falls away from one peak (Grenander 1956).

    Its tails may be as long as the values' own, but any valley in them is filled.
    """
    edges = _quantiles(values, np.linspace(0, 1, min(len(values), 2000)))
    widths = np.diff(edges)
    run = max(len(widths) // 5, 1)
    peak = int((edges[run:] - edges[:-run]).argmin()) + run // 2
    # Quantiles that lie ever farther apart are a density that falls.
    sides = isotonic_regression(widths[:peak], increasing=False), isotonic_regression(widths[peak:])
    edges = edges[0] + np.concatenate([[0], sides[0].x, sides[1].x]).cumsum()
    return np.interp(ndtr(SCORES), np.linspace(0, 1, len(edges)), edges)


def least_gaussian_turn(z: np.ndarray) -> np.ndarray:
    """The rotation of whitened rows in which they are most skewed, flat or peaked.

    This is the fixed-point search of independent component analysis, from the features' own axes.
    """
    turn = np.eye(z.shape[1])
    for _ in range(60):
        y = z @ turn
        squares = y * y
        skew, excess = (squares * y).mean(axis=0), (squares * squares).mean(axis=0) - 3
        pull = z.T @ (squares * (3 * skew + excess * y)) / len(z) - 3 * excess * turn
        # An axis that nothing pulls on stays where it is.
        left, _, right = np.linalg.svd(pull + 0.05 * turn)
        turn = left @ right
    return turn


def _quantiles(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Hazen's, by one sort. NumPy would partition for each, which is slow for thousands."""
    return np.interp(shares * len(values) - 0.5, np.arange(len(values)), np.sort(values))
