"""A linear discriminant that can leave out any sites, and any missing features.

The audit fits it once for each of 120 blocks, which here is a subtraction. scikit-learn's starts
afresh each time, and takes no NaN.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from terrasift.space.covariance import shrunk

# Sites are far from independent, so even a large study borrows this share of its count.
LEAST_BORROWED_SHARE, LEAST_TRAINING_SITES, ROWS_PER_PASS = 0.05, 3, 20_000


@dataclass(frozen=True)
class Sums:
    """Over some sites, by unit and feature: how many have a value, and the total of their offsets
    from ``origins``. ``products`` is the sum of those offsets' outer products, over all units.
    """

    origins: np.ndarray
    sites: np.ndarray
    counts: np.ndarray
    totals: np.ndarray
    products: np.ndarray

    @classmethod
    def about_means(cls, x: np.ndarray, units: np.ndarray, count: int) -> "Sums":
        """For ``count`` units from 0; a row of -1 is left out. Offsets are from units' means."""
        raw = cls.of(x, units, np.zeros((count, x.shape[1])))
        return cls.of(x, units, raw.totals / np.maximum(raw.counts, 1))

    @classmethod
    def of(cls, x: np.ndarray, units: np.ndarray, origins: np.ndarray) -> "Sums":
        """The same, with offsets from each unit's row of ``origins``."""
        (counts, totals), products = np.zeros((2, *origins.shape)), np.zeros((x.shape[1],) * 2)
        mapped = np.flatnonzero(units >= 0)
        for rows in np.array_split(mapped, len(mapped) // ROWS_PER_PASS + 1):
            offsets, places = x[rows] - origins[units[rows]], (units[rows], np.arange(len(rows)))
            member = csr_array((np.ones(len(rows)), places), (len(origins), len(rows)))
            counts += member @ ~(missing := np.isnan(offsets))
            offsets[missing] = 0
            totals += member @ offsets
            products += offsets.T @ offsets
        return cls(
            origins, np.bincount(units[mapped], minlength=len(origins)), counts, totals, products
        )

    def without(self, x: np.ndarray, units: np.ndarray) -> "Sums":
        """Less these of its own sites."""
        part = Sums.of(x, units, self.origins)
        pairs = zip(list(vars(self).values())[1:], list(vars(part).values())[1:], strict=True)
        return Sums(self.origins, *(whole - own for whole, own in pairs))

    def log_likelihoods(self, x: np.ndarray) -> np.ndarray:
        """By (row, unit), up to a constant in each row. -inf for a unit with too few sites."""
        shifts = self.totals / np.maximum(self.counts, 1)
        means, d = np.where(self.counts > 0, self.origins + shifts, 0), x.shape[1]
        roots = np.sqrt(np.maximum(self.counts.sum(axis=0), 1))
        spread = shifts * np.sqrt(self.counts)
        scatter = (self.products - spread.T @ spread) / roots / roots[:, None]
        sites = self.sites.sum()
        scatter = shrunk(sites * scatter, sites, np.eye(d), max(d, LEAST_BORROWED_SHARE * sites))
        found, known = np.zeros((len(x), len(means))), ~np.isnan(x)
        keys = np.packbits(known, axis=1)
        patterns = np.unique(keys.view(f"V{keys.shape[1]}").ravel(), return_inverse=True)[1]
        for rows in (np.flatnonzero(patterns == i) for i in range(patterns.max(initial=-1) + 1)):
            kept = np.flatnonzero(known[rows[0]])
            weights = np.linalg.solve(scatter[np.ix_(kept, kept)], means[:, kept].T)
            found[rows] = (
                x[np.ix_(rows, kept)] @ weights - (means[:, kept].T * weights).sum(axis=0) / 2
            )
        return np.where(self.sites >= LEAST_TRAINING_SITES, found, -np.inf)
