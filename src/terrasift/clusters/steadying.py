"""Averaging each site over many trial segmentations, before the one that counts.

One segmentation hangs on close calls, which sites of a slightly different size decide otherwise.
No trial crosses a clear contact, so unlike a blur the average leaves no halo along it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array

from terrasift.clusters.tree import Tree, grow_tree
from terrasift.runtime.compiled import kernel


@dataclass(frozen=True)
class Steadying:
    """Noisy ``copies`` are cut at every size from ``finest`` to ``coarsest`` segments' area.

    No cut leaves under ``fewest`` regions, unless the segments are fewer. The trials join groups of
    sites, about ``groups_each`` to a segment, so that they cost a large study little.

    A segment keeps ``own_share`` of its sites' own factors. Averages alone flatten all but a few
    small clumps, which then become clusters on null planets too, and hide a real terrain.
    """

    copies: int = 6
    finest: float = 2.0
    coarsest: float = 12.0
    fewest: int = 30
    groups_each: int = 10
    own_share: float = 0.5

    def cut(self, x: np.ndarray, pairs: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each site's segment, of about ``count``, and the factors of each segment."""
        groups = _Groups.of(x, pairs, max(count * self.groups_each, self.fewest))
        least = max(count / self.coarsest, min(count, self.fewest))
        most = max(count / self.finest, 2 * least)
        left = np.arange(len(groups.sizes) - 1, 0, -1)
        progress = np.clip(np.log(most / left) / np.log(most / least), 0, 1)
        # The noise is part of the method, which a saved model repeats. NumPy freezes this stream.
        rng, averaged = np.random.RandomState(0), np.zeros_like(groups.means)
        for _ in range(self.copies // 2):
            noise = groups.errors * rng.uniform(-np.sqrt(3), np.sqrt(3), averaged.shape)
            for tree in (groups.tree(groups.means + noise), groups.tree(groups.means - noise)):
                averaged += _over_cuts(tree.children, tree.sizes, groups.means, progress)
        averaged /= self.copies
        labels = groups.tree(averaged, count).cut(count)
        blended = averaged + self.own_share * (groups.means - averaged)
        return labels[groups.of_site], group_means(labels, blended, groups.sizes)


def group_means(labels: np.ndarray, x: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The mean of the rows that have each label, from 0."""
    weights = np.ones(len(x)) if weights is None else weights
    members = csc_array((weights, labels, np.arange(len(x) + 1)))
    return members @ x / np.bincount(labels, weights)[:, None]


@dataclass(frozen=True)
class _Groups:
    """``errors`` are the means' standard errors. ``borders`` count the sites across each pair."""

    of_site: np.ndarray
    sizes: np.ndarray
    means: np.ndarray
    errors: np.ndarray
    pairs: np.ndarray
    borders: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, pairs: np.ndarray, count: int) -> "_Groups":
        steps = x.take(pairs[:, 0], axis=0)
        steps -= x.take(pairs[:, 1], axis=0)
        scatter = np.sqrt(np.einsum("ij,ij->j", steps, steps) / len(steps) / 2)
        labels, borders = np.arange(len(x)), np.ones(len(pairs), np.int64)
        # With nearly as many groups as sites, grouping would cost more than it saves.
        if count < 0.8 * len(x):
            labels = grow_tree(x, pairs, compact=True, fewest=count).cut(count)
            ends = labels.take(pairs.T)
            low, high = np.minimum(*ends), np.maximum(*ends)
            keys, borders = np.unique((low * len(x) + high)[low < high], return_counts=True)
            pairs = np.column_stack(np.divmod(keys, len(x)))
        sizes = np.bincount(labels)
        return cls(
            of_site=labels,
            sizes=sizes,
            means=group_means(labels, x),
            errors=scatter / np.sqrt(sizes)[:, None],
            pairs=pairs,
            borders=borders,
        )

    def tree(self, means: np.ndarray, fewest: int = 1) -> Tree:
        return grow_tree(
            means, self.pairs, compact=True, sizes=self.sizes, borders=self.borders, fewest=fewest
        )


@kernel()
def _over_cuts(
    children: np.ndarray, sizes: np.ndarray, x: np.ndarray, progress: np.ndarray
) -> np.ndarray:
    """For each row, the mean of ``x`` in its region, averaged over the cuts of a tree.

    ``progress`` is the share of the cuts that come before each merge. A node weighs the share in
    which it is a region, so two passes do what a pass for every cut would.
    """
    n = len(x)
    means, weights = np.empty((len(sizes), x.shape[1])), np.empty(len(sizes))
    for node in range(len(sizes)):
        weights[node] = 1
        for f in range(x.shape[1] if node < n else 0):
            means[node, f] = x[node, f]
    for merge in range(len(children)):
        a, b = children[merge, 0], children[merge, 1]
        weights[a] -= 1 - progress[merge]
        weights[b] -= 1 - progress[merge]
        weights[n + merge] -= progress[merge]
        share = sizes[b] / sizes[n + merge]
        for f in range(x.shape[1]):
            means[n + merge, f] = means[a, f] + share * (means[b, f] - means[a, f])
    for node in range(len(sizes)):
        for f in range(x.shape[1]):
            means[node, f] *= weights[node]
    for merge in range(len(children) - 1, -1, -1):
        for child in (children[merge, 0], children[merge, 1]):
            for f in range(x.shape[1]):
                means[child, f] += means[n + merge, f]
    return means[:n]
