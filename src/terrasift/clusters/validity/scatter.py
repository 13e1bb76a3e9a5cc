"""Halkidi and Vazirgiannis's indexes, SD and S_Dbw. Lower is better."""

from itertools import combinations

import numpy as np

from terrasift.clusters.validity.grouping import Grouping


def scattering(groups: Grouping) -> float:
    """The mean length of the clusters' vectors of variances, relative to that of all sites."""
    return _variance_norms(groups).mean() / np.linalg.norm(groups.x.var(axis=0))


def total_separation(groups: Grouping) -> float:
    """(largest / smallest centroid distance) times the sum of 1 / (a centroid's distances)."""
    apart = groups.separations[~np.eye(groups.k, dtype=bool)].reshape(groups.k, -1)
    return apart.max() / apart.min() * (1 / apart.sum(axis=1)).sum()


def s_dbw(groups: Grouping) -> float:
    """Scattering, plus the mean density midway between two clusters relative to their centres."""
    radius = np.sqrt(_variance_norms(groups).sum()) / groups.k
    parts, ratios = np.split(groups.x, groups.starts[1:]), []
    for i, j in combinations(range(groups.k), 2):
        rows, (a, b) = np.concatenate([parts[i], parts[j]]), groups.centres[[i, j]]
        first, second, midway = (
            (np.linalg.norm(rows - point, axis=1) <= radius).sum() for point in (a, b, (a + b) / 2)
        )
        # With many features a ball of this radius can be empty even at a centre.
        ratios.append(midway / max(first, second, 1))
    return scattering(groups) + float(np.mean(ratios))


def _variance_norms(groups: Grouping) -> np.ndarray:
    return np.linalg.norm(groups.means((groups.x - groups.centres[groups.labels]) ** 2), axis=1)
