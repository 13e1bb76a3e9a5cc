"""Could chance have put a cluster this clear of the units?"""

from copy import deepcopy

import numpy as np

from terrasift.clusters.procedure import Procedure, Rows
from terrasift.novelty.verdicts.sites import JudgedSites


def null_replicate(
    judged: JudgedSites, procedure: Procedure, ks: tuple[int, ...], rng: np.random.Generator
) -> np.ndarray:
    """On one null planet, by k: the largest statistic of a cluster that lies on units, and of any.

    Ground without a unit is drawn as a group of its own, which may be far from every unit. It
    must not raise the bar for clusters on mapped ground.
    """
    x, maxima = judged.null.draw(rng), []
    rows = Rows.of(x, judged.classes, procedure.segmenter)
    for k in ks:
        labels = procedure.at(k).cluster_rows(rows, deepcopy(rng))
        found = judged.separation(x, labels).statistic
        parts = found[judged.on_units(labels)], found
        maxima.append([np.fmax.reduce(part, initial=0) for part in parts])
    return np.array(maxima)


def reaches(statistics: np.ndarray, on_units: np.ndarray, maxima: np.ndarray) -> np.ndarray:
    """Whether each null planet does as well as each cluster, from ``maxima`` of (planets, 2)."""
    is_reached = maxima[:, np.where(on_units, 0, 1)] >= statistics
    return np.where(np.isnan(statistics), np.nan, is_reached)


def critical_values(maxima: np.ndarray, level: float) -> np.ndarray:
    """For each column of null planets' maxima, the value above which p is at most ``level``."""
    rank = int(level * (len(maxima) + 1) + 1e-9)
    if not rank:
        return np.full(maxima.shape[1:], np.inf)
    return np.sort(maxima, axis=0)[-min(rank, len(maxima))]
