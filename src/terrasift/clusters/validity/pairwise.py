"""The costlier indexes that look at every pair of sites: CS, PS and the generalised Dunn family."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from terrasift.clusters.validity.grouping import Grouping, in_chunks


def cs(groups: Grouping) -> float:
    """Chou, Su and Lai: mean distance to a cluster's farthest site, over centroid separation."""
    sample = groups.sample
    farthest = groups.extremes[1][np.arange(len(sample.x)), sample.labels]
    return sample.means(farthest).sum() / groups.separations.min(axis=1).sum()


def point_symmetry(groups: Grouping) -> float:
    """Chou, Su and Lai: how nearly each site has a mirror image through its centroid."""
    sample, means = groups.sample, []
    for rows, centre in zip(np.split(sample.x, sample.starts[1:]), groups.centres, strict=True):
        offsets = rows - centre
        radii, asymmetry = np.linalg.norm(offsets, axis=1), np.empty(len(rows))
        for part in in_chunks(len(rows)):
            lengths = np.maximum(radii[part, None] + radii, 1e-300)
            asymmetry[part] = (cdist(offsets[part], -offsets) / lengths).min(axis=1)
        means.append((asymmetry * radii).mean())
    return np.mean(means) / groups.separations.min()


def _mean_pairs(groups: Grouping) -> np.ndarray:
    sizes = groups.sample.sizes
    return groups.sample.means(groups.pairs.sums.T) / np.maximum(sizes - np.eye(groups.k), 1)


def _to_other_centroid(groups: Grouping) -> np.ndarray:
    sums = groups.means(cdist(groups.x, groups.centres)) * groups.sizes[:, None]
    return (sums + sums.T) / np.add.outer(groups.sizes, groups.sizes)


def _hausdorff(groups: Grouping) -> np.ndarray:
    directed = np.maximum.reduceat(groups.extremes[0], groups.sample.starts)
    return np.maximum(directed, directed.T)


# Bezdek and Pal's six distances between clusters and three diameters, in their order.
SEPARATIONS: list[Callable[[Grouping], np.ndarray]] = [
    lambda groups: groups.pairs.nearest,
    lambda groups: groups.pairs.farthest,
    _mean_pairs,
    lambda groups: groups.separations,
    _to_other_centroid,
    _hausdorff,
]
DIAMETERS: list[Callable[[Grouping], np.ndarray]] = [
    lambda groups: groups.pairs.farthest.diagonal(),
    lambda groups: _mean_pairs(groups).diagonal(),
    lambda groups: 2 * groups.means(groups.radii),
]


def generalised_dunn(groups: Grouping, separation: int, diameter: int) -> float:
    """The least separation over the largest diameter, each by its number from 1."""
    apart = SEPARATIONS[separation - 1](groups)[np.triu_indices(groups.k, 1)]
    return apart.min() / DIAMETERS[diameter - 1](groups).max()
