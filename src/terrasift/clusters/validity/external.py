"""External indexes: one number for how well all clusters match all classes. Logs are natural."""

from collections.abc import Callable

import numpy as np
from scipy.special import entr, gammaln


def contingency(first: np.ndarray, second: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Rows counted by two labels from 0. A row with a negative label is left out."""
    both = (first >= 0) & (second >= 0)
    cells = first[both].astype(np.int64) * shape[1] + second[both]
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def _pairs(table: np.ndarray) -> tuple[float, float, float, float]:
    """Pairs of rows in one cell, in one cluster, in one class, and in all."""
    together, clusters, classes, every = (
        (counts * (counts - 1.0) / 2).sum()
        for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum(keepdims=True))
    )
    return together, clusters, classes, every


def _rand(table: np.ndarray) -> float:
    together, clusters, classes, every = _pairs(table)
    return (every + 2 * together - clusters - classes) / every


def _adjusted_rand(table: np.ndarray) -> float:
    together, clusters, classes, every = _pairs(table)
    chance = clusters * classes / every
    return (together - chance) / ((clusters + classes) / 2 - chance)


def _jaccard(table: np.ndarray) -> float:
    together, clusters, classes, _ = _pairs(table)
    return together / (clusters + classes - together)


def _fowlkes_mallows(table: np.ndarray) -> float:
    together, clusters, classes, _ = _pairs(table)
    return together / np.sqrt(clusters * classes)


def _f_measure(table: np.ndarray) -> float:
    classes = table.sum(axis=0)
    best = (2 * table / (table.sum(axis=1, keepdims=True) + classes)).max(axis=0)
    return best @ classes / table.sum()


def _entropy_of(counts: np.ndarray) -> float:
    return entr(counts / counts.sum()).sum()


def _entropy(table: np.ndarray) -> float:
    return _entropy_of(table) - _entropy_of(table.sum(axis=1))


def _nmi(table: np.ndarray) -> float:
    clusters, classes = _entropy_of(table.sum(axis=1)), _entropy_of(table.sum(axis=0))
    return (classes - _entropy(table)) / np.sqrt(clusters * classes) if clusters * classes else 0.0


def _purity(table: np.ndarray) -> float:
    return table.max(axis=1).sum() / table.sum()


def _dom(table: np.ndarray) -> float:
    sizes, classes = table.sum(axis=1), table.shape[1]
    code_length = gammaln(sizes + classes) - gammaln(sizes + 1) - gammaln(classes)
    return _entropy(table) + code_length.sum() / table.sum()


# Each index's name in print, its function of a (clusters, classes) table, and if higher is better.
EXTERNAL: dict[str, tuple[str, Callable[[np.ndarray], float], bool]] = {
    "rand": ("Rand", _rand, True),
    "adjusted_rand": ("Adjusted Rand", _adjusted_rand, True),
    "jaccard": ("Jaccard", _jaccard, True),
    "fowlkes_mallows": ("Fowlkes-Mallows", _fowlkes_mallows, True),
    "f_measure": ("F-measure", _f_measure, True),
    "nmi": ("NMI", _nmi, True),
    "purity": ("Purity", _purity, True),
    "entropy": ("Entropy", _entropy, False),
    "dom": ("Dom's measure", _dom, False),
}


def external_indexes(clusters: np.ndarray, classes: np.ndarray) -> dict[str, float]:
    """Every index, over the rows that have a class (not -1). Empty if fewer than two do."""
    if (classes >= 0).sum() < 2:
        return {}
    table = contingency(clusters, classes, (int(clusters.max()) + 1, int(classes.max()) + 1))
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    with np.errstate(divide="ignore", invalid="ignore"):
        return {name: float(compute(table)) for name, (_, compute, _) in EXTERNAL.items()}
