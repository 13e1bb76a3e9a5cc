"""The search for connected regions that are unlike what their unit would lead one to expect."""

from dataclasses import dataclass

import numpy as np

from terrasift.clusters.tree import grow_tree
from terrasift.ground.sites.grid import SiteGrid
from terrasift.novelty.anomalies.departures import NEARBY_WEIGHT, Nearby, departures, standardised

LEAST_SITES, MOST_SHARE = 5, 0.1
# With independent sites a region's evidence would grow as its size. Real sites are far from that.
SIZE_EXPONENT = 0.65


@dataclass(frozen=True)
class Found:
    """Regions that do not overlap, strongest first: the rows of each, and its score."""

    regions: list[np.ndarray]
    scores: np.ndarray


@dataclass(frozen=True)
class Search:
    """Only the ``searched`` rows count, each in one of ``units``. Others may lie in a region."""

    searched: np.ndarray
    units: np.ndarray
    sites: int
    pairs: np.ndarray
    nearby: Nearby
    is_mapped: bool

    @classmethod
    def of(cls, grid: SiteGrid, ids: np.ndarray, pairs: np.ndarray, codes: np.ndarray) -> "Search":
        """Against each site's unit in ``codes``, or against its surroundings if none has one."""
        is_mapped = bool(codes.max() >= 0)
        searched = np.flatnonzero(codes >= 0) if is_mapped else np.arange(len(codes))
        units = np.maximum(codes[searched], 0)
        nearby = Nearby(grid, *grid.centres(ids[searched]), units)
        return cls(searched, units, len(ids), pairs, nearby, is_mapped)

    def run(self, x: np.ndarray, count: int) -> Found:
        """The ``count`` best regions, from the factors of the searched sites.

        Candidates are the nodes of a Ward tree of the residuals. Their size is counted in pairs of
        neighbours, so that a ribbon picked out of noise weighs less than a patch.
        """
        weight = NEARBY_WEIGHT if self.is_mapped else 1
        left = np.zeros((self.sites, x.shape[1]))
        left[self.searched] = departures(standardised(x, self.units), self.nearby, weight)
        tree = grow_tree(left, self.pairs)
        is_candidate = (tree.sizes >= LEAST_SITES) & (tree.sizes <= MOST_SHARE * self.sites)
        nodes = np.flatnonzero(is_candidate)
        means = tree.means.take(nodes, axis=0)
        scores = np.einsum("ij,ij->i", means, means) * (tree.links[nodes] / 3) ** SIZE_EXPONENT
        first = tree.starts[nodes]
        last = first + tree.sizes[nodes]
        regions: list[np.ndarray] = []
        kept = []
        while len(regions) < count and scores.max(initial=0) > 1e-9:
            best = scores.argmax()
            regions.append(tree.members(nodes[best]))
            kept.append(scores[best])
            scores[(first < last[best]) & (last > first[best])] = 0
        return Found(regions, np.array(kept))
