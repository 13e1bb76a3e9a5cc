"""The gap statistic of Tibshirani, Walther and Hastie (2001), which can answer k = 1."""

import numpy as np

from terrasift.clusters.methods import Recipe, assign
from terrasift.clusters.validity.grouping import Grouping

REFERENCES = 10


def gap(x: np.ndarray, labels: np.ndarray, recipe: Recipe, seed: int) -> dict[str, float]:
    """How much tighter the clusters are than those of uniform data in the same principal box."""
    rng = np.random.default_rng([seed, recipe.k])
    rows = rng.permutation(len(x))[: recipe.max_sites]
    centred = x[rows] - x[rows].mean(axis=0)
    turned = centred @ np.linalg.eigh(centred.T @ centred)[1]
    logs = []
    for _ in range(REFERENCES):
        uniform = rng.uniform(turned.min(axis=0), turned.max(axis=0), turned.shape)
        logs.append(_log_scatter(uniform, assign(recipe.fit(uniform, rng), uniform)))
    return {
        "gap": float(np.mean(logs) - _log_scatter(x[rows], labels[rows])),
        "gap_error": float(np.std(logs) * np.sqrt(1 + 1 / REFERENCES)),
    }


def gap_choice(gaps: np.ndarray, errors: np.ndarray) -> int:
    """The place of the first k whose gap is within one standard error of the next k's."""
    return int(np.append(gaps[:-1] >= gaps[1:] - errors[1:], True).argmax())


def _log_scatter(x: np.ndarray, labels: np.ndarray) -> float:
    return float(np.log(max((Grouping(x, labels).radii ** 2).sum(), 1e-300)))
