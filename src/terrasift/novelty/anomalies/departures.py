"""How each site differs from what its unit would lead one to expect there."""

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.special import chdtri

from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.space.covariance import matrix_power, shrunk
from terrasift.inputs.coordinates import directions

# A unit's covariance is mixed with that of all units, as if it had this many more sites of theirs.
BORROWED_SITES = 100
# No site counts as farther from its unit than Gaussian scatter is, this share of the time. So one
# crater wall or one blunder in the DEM cannot carry a region.
TAIL_SHARE = 0.01
# What is expected of a site leans this far from its unit's median to the unit's ground nearby.
NEARBY_WEIGHT = 0.7
KNOT_SPACING_SITES, KNOTS_PER_SITE, NEARBY_PRIOR_SITES = 7, 6, 10


def standardised(x: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Offsets from each unit's median, in that unit's scatter. ``units`` count from 0."""
    d = x.shape[1]
    # Small integers sort in one pass.
    order = np.argsort(units.astype(np.min_scalar_type(units.max())), kind="stable")
    z = x.take(order, axis=0)
    # Factors come weighted, which must not decide which way they are whitened.
    z -= np.einsum("ij->j", z) / len(z)
    z /= np.maximum(np.sqrt(np.einsum("ij,ij->j", z, z) / len(z)), 1e-300)
    sizes = np.bincount(units)
    sizes = sizes[sizes > 0]
    groups = [slice(end - size, end) for size, end in zip(sizes, sizes.cumsum(), strict=True)]
    for rows, size in zip(groups, sizes, strict=True):
        rising = np.sort(z[rows].T)
        z[rows] -= (rising[:, (size - 1) // 2] + rising[:, size // 2]) / 2
    # The second pass counts the outliers that the first one found no farther than the cap.
    for is_first in (True, False):
        counted = z if is_first else z * nearness(z)[:, None]
        scatters = np.array([counted[rows].T @ counted[rows] for rows in groups])
        pooled = matrix_power(scatters.sum(axis=0) / len(z), -0.5)
        mixed = shrunk(pooled @ scatters @ pooled, sizes[:, None, None], np.eye(d), BORROWED_SITES)
        for rows, whitening in zip(groups, pooled @ matrix_power(mixed, -0.5), strict=True):
            z[rows] = z[rows] @ whitening
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return z.take(places, axis=0)


def nearness(z: np.ndarray) -> np.ndarray:
    """What each standardised row is multiplied by to bring it within the cap: 1 for most."""
    cap = np.sqrt(chdtri(z.shape[1], TAIL_SHARE))
    return cap / np.maximum(np.sqrt(np.einsum("ij,ij->i", z, z)), cap)


class Nearby:
    """Means over the same unit within some seven sites, taken through a coarse grid of knots.

    Large units drift from one end to the other, which is no news to a geologist.
    """

    def __init__(self, grid: SiteGrid, lon: np.ndarray, lat: np.ndarray, units: np.ndarray) -> None:
        coarse = SiteGrid(grid.radius_m, KNOT_SPACING_SITES * grid.size_km)
        knots = directions(*coarse.centres(np.unique(coarse.site_at(lon, lat))))
        ranks = list(range(1, min(KNOTS_PER_SITE, len(knots)) + 1))
        chords, nearest = KDTree(knots).query(directions(lon, lat), ranks)
        weights = np.exp(-2 * (chords / np.radians(coarse.size_deg)) ** 2)
        weights /= weights.sum(axis=1, keepdims=True)
        columns = np.unique(units[:, None] * len(knots) + nearest, return_inverse=True)[1]
        starts = np.arange(len(units) + 1) * len(ranks)
        self._spread = csr_array((weights.ravel(), columns.ravel(), starts))
        self._gather = self._spread.T

    def mean(self, z: np.ndarray, weights: np.ndarray, times: float) -> np.ndarray:
        """So many ``times`` the mean at each site. With few sites nearby, it tends to 0."""
        counts = self._gather @ weights + NEARBY_PRIOR_SITES / KNOTS_PER_SITE
        at_knots = self._gather @ (z * weights[:, None]) * (times / counts[:, None])
        return self._spread @ at_knots


def departures(z: np.ndarray, nearby: Nearby, nearby_weight: float) -> np.ndarray:
    """Standardised rows within their cap, less what the ground nearby would lead one to expect."""
    near = nearness(z)
    capped = z * near[:, None]
    # Outliers hardly count as nearby ground, or each anomaly would cast its opposite round it.
    capped -= nearby.mean(capped, np.square(near * near), nearby_weight)
    return capped
