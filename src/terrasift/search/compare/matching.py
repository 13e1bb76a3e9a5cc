"""Which groups of one labelling of some ground are which of another."""

from dataclasses import dataclass

import numpy as np

SAME, SPLIT, OTHER = 0, 1, 2
SAME_CLUSTER = 0.5


@dataclass(frozen=True)
class Matching:
    """``shared`` counts the ground in each pair of groups. Row and column 0 are for no group."""

    shared: np.ndarray

    @classmethod
    def of(cls, first: np.ndarray, second: np.ndarray) -> "Matching":
        """From labels that count from 1, and are 0 for none."""
        shape = int(first.max()) + 2, int(second.max()) + 2
        cells = np.ravel_multi_index((first, second), shape)
        return cls(np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape))

    @property
    def jaccard(self) -> np.ndarray:
        """The ground in both groups over that in either, and 0 for no group."""
        either = self.shared.sum(axis=1)[:, None] + self.shared.sum(axis=0) - self.shared
        found = self.shared / np.maximum(either, 1)
        found[0] = found[:, 0] = 0
        return found

    @property
    def best(self) -> np.ndarray:
        """Each of the first's groups' best match, or 0."""
        return self.jaccard.argmax(axis=1)

    @property
    def standing(self) -> np.ndarray:
        """For each pair of groups: ``SAME``, ``SPLIT`` or ``OTHER``.

        The same are best matches, by a Jaccard index of ``SAME_CLUSTER``. Otherwise one
        is split off the other, or merged into it, if that other holds most of it.
        """
        found, counts = np.full(self.shared.shape, OTHER), self.shared[1:, 1:]
        holds_most = 2 * counts > np.minimum.outer(
            self.shared[1:].sum(axis=1), self.shared[:, 1:].sum(axis=0)
        )
        found[1:, 1:][holds_most] = SPLIT
        is_best = np.arange(len(found.T)) == self.best[:, None]
        found[is_best & (self.jaccard >= SAME_CLUSTER)] = SAME
        found[0, 0] = SAME
        return found
