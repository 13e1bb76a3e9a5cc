"""The mapped unit of each site."""

import numpy as np

from terrasift.inputs.maps.geology import GeologicMap
from terrasift.sites.grid import POINTS_PER_SITE, SiteGrid
from terrasift.sites.plan import Plan

NO_UNIT = -1
SITES_PER_PASS = 1024


def units_of_sites(
    geology: GeologicMap, grid: SiteGrid | Plan, sites: np.ndarray, min_share: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The unit that covers most of each site, if that is ``min_share`` or more, or ``NO_UNIT``.

    Also the share that it covers, and that all units do.
    """
    found = []
    for start in range(0, len(sites), SITES_PER_PASS):
        points = grid.sample_points(sites[start : start + SITES_PER_PASS], POINTS_PER_SITE)
        units = geology.units_at(*points)
        counts = np.stack([np.bincount(row + 1, minlength=len(geology.units) + 1) for row in units])
        mapped = counts[:, 1:]
        found.append((mapped.argmax(axis=1), mapped.max(axis=1), mapped.sum(axis=1)))
    unit, most, total = map(np.concatenate, zip(*found, strict=True))
    if not total.any():
        raise geology.no_overlap()
    share = most / POINTS_PER_SITE
    return np.where(share >= min_share, unit, NO_UNIT), share, total / POINTS_PER_SITE
