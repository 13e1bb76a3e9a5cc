"""The seven verdicts."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import hypergeom

from terrasift.novelty.options import ThresholdOptions

MIN_KAPPA, WHOLE_UNIT = 0.25, 0.95


@dataclass(frozen=True)
class Overlap:
    """One cluster's sites by unit, beside the sizes of the cluster, the units and the study."""

    shared: np.ndarray
    sites: int
    unit_sites: np.ndarray
    all_sites: int

    @property
    def of_cluster(self) -> np.ndarray:
        """The share of the cluster that lies in each unit."""
        return self.shared / self.sites

    @property
    def of_units(self) -> np.ndarray:
        """The share of each unit that the cluster holds."""
        return self.shared / np.maximum(self.unit_sites, 1)

    @property
    def is_mapped(self) -> bool:
        """Whether at least half of the cluster lies on units."""
        return bool(2 * self.shared.sum() >= self.sites)

    def beyond_sizes(self, unit: int) -> bool:
        """Whether they share clearly more than a cluster of that size drawn at random would."""
        sizes = self.sites, self.unit_sites[unit]
        expected = sizes[0] * sizes[1] / self.all_sites
        # Cohen's kappa as well as a test, which many correlated sites would pass too easily.
        large = self.shared[unit] - expected >= MIN_KAPPA * (sum(sizes) / 2 - expected)
        return bool(large and hypergeom.sf(self.shared[unit] - 1, self.all_sites, *sizes) <= 0.01)

    def merged_units(self, least: int, share: float) -> np.ndarray:
        """The units of ``least`` sites or more of which the cluster holds ``share``."""
        return np.flatnonzero((self.of_units >= share) & (self.unit_sites >= least))


def verdict(
    overlap: Overlap, least: int, stability: float, is_significant: bool, limits: ThresholdOptions
) -> str:
    """The first verdict that holds. A stability that is NaN decides nothing."""
    if overlap.sites < least:
        return "too_small"
    if stability < limits.stability:
        return "unstable"
    if not overlap.unit_sites.any():
        return ""
    main = int(overlap.shared.argmax())
    inside, held = overlap.of_cluster[main], overlap.of_units[main]
    if min(inside, held) >= limits.confirms and overlap.beyond_sizes(main):
        return "confirms"
    if inside >= limits.subdivides and held < limits.confirms:
        return "subdivides"
    merged = overlap.merged_units(least, limits.merges)
    if len(merged) > 1 and overlap.of_cluster[merged].sum() >= limits.merges:
        return "merges"
    if is_significant:
        return "novel"
    # To cut across units, a cluster has to lie on more than one.
    if not overlap.is_mapped:
        return ""
    if overlap.shared[main] >= limits.subdivides * overlap.shared.sum():
        return "subdivides" if held < WHOLE_UNIT else ""
    return "cuts_across"
