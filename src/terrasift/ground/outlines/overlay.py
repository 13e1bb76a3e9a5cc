"""How much of each drawn group lies on each mapped unit."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array


@dataclass(frozen=True)
class Overlay:
    """The ground that each of ``labels`` has ``shared`` with each unit, and all that each has.

    It is in km² where groups are outlined. Listed places and a table's rows are counted.
    """

    labels: np.ndarray
    shared: np.ndarray
    group_totals: np.ndarray
    unit_totals: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray, sizes: np.ndarray, unit_shares: csr_array) -> "Overlay":
        """From pieces of ground: the label of each or -1, its size, and its share in each unit."""
        rows = np.flatnonzero(labels >= 0)
        present, place = np.unique(labels[rows], return_inverse=True)
        members = csr_array((sizes[rows].astype(float), (place, rows)), (len(present), len(labels)))
        return cls(
            labels=present,
            shared=(members @ unit_shares).toarray(),
            group_totals=members.sum(axis=1),
            unit_totals=sizes.astype(float) @ unit_shares,
        )

    def shared_by(self, label: int) -> np.ndarray:
        """By unit. A label that is not drawn shares nothing."""
        return self.shared[self.labels == label].sum(axis=0)

    def of_group(self, label: int) -> np.ndarray:
        """The share of a group that lies on each unit."""
        total = self.group_totals[self.labels == label].sum()
        return np.minimum(self.shared_by(label) / (total or 1), 1)

    def of_units(self, label: int) -> np.ndarray:
        """The share of each unit that a group holds."""
        totals = np.where(self.unit_totals > 0, self.unit_totals, 1)
        return np.minimum(self.shared_by(label) / totals, 1)

    def main_units(self, labels: np.ndarray, over: float = 0) -> tuple[np.ndarray, np.ndarray]:
        """The unit under most of each group and its share, if that is ``over`` this; or -1, NaN."""
        units = np.full(len(labels), -1)
        shares = np.full(len(labels), np.nan)
        for i, own in enumerate(map(self.of_group, labels)):
            if own.max(initial=0) > over:
                units[i] = own.argmax()
                shares[i] = own.max()
        return units, shares
