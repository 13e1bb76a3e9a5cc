"""Which sites of two studies lie on the same ground."""

import numpy as np

from terrasift.ground.sites.footprints import Footprints, Squares


def shared_rows(first: Footprints, second: Footprints) -> tuple[np.ndarray, np.ndarray]:
    """Paired rows: each listed place, or else each of the smaller sites, with the site under it."""
    first_leads = (not isinstance(first, Squares), first.size_deg) <= (
        not isinstance(second, Squares),
        second.size_deg,
    )
    leading, other = (first, second) if first_leads else (second, first)
    under = other.rows_at(leading.lon, leading.lat)
    pair = np.flatnonzero(under >= 0), under[under >= 0]
    return pair if first_leads else pair[::-1]


def pooled(x: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The mean of the values ``x`` that are paired with each of the larger sites' ``rows``."""
    known, groups = ~np.isnan(x), np.unique(rows, return_inverse=True)[1]
    counts = np.bincount(groups, known)
    return np.bincount(groups, np.where(known, x, 0)) / np.where(counts, counts, np.nan)
