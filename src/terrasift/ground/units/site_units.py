"""The mapped unit of each site."""

import numpy as np

from terrasift.ground.sites.grid import POINTS_PER_SITE, SiteGrid
from terrasift.ground.sites.plan import Plan
from terrasift.inputs.maps.geology import GeologicMap
from terrasift.runtime.workers import run_tasks

NO_UNIT = -1
SITES_PER_PASS = 1024


def units_of_sites(
    geology: GeologicMap, grid: SiteGrid | Plan, sites: np.ndarray, min_share: float, cores: int = 1
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The unit that covers most of each site, if that is ``min_share`` or more, or ``NO_UNIT``.

    Also the share that it covers, and that all units do.
    """
    # Each pass takes a compact block of sites, which few of the map's polygons reach.
    lon = grid.centres(sites)[0]
    sectors = np.floor(
        (lon - lon.min()) / (np.ptp(lon) + 1e-9) * np.sqrt(len(lon) / SITES_PER_PASS)
    )
    order = np.argsort(sectors, kind="stable")
    passes = np.array_split(sites[order], len(sites) // SITES_PER_PASS + 1)
    found = run_tasks(_count_points, [(geology, grid, own) for own in passes], cores)
    unit, most, total = np.concatenate(found, axis=1)[:, np.argsort(order)]
    if not total.any():
        raise geology.no_overlap()
    share = most / POINTS_PER_SITE
    return np.where(share >= min_share, unit, NO_UNIT), share, total / POINTS_PER_SITE


def _count_points(geology: GeologicMap, grid: SiteGrid | Plan, sites: np.ndarray) -> np.ndarray:
    """By site: its commonest unit, the points in that, and the points in any."""
    units = geology.units_at(*grid.sample_points(sites, POINTS_PER_SITE))
    counts = np.stack([np.bincount(row + 1, minlength=len(geology.units) + 1) for row in units])
    mapped = counts[:, 1:]
    return np.array([mapped.argmax(axis=1), mapped.max(axis=1), mapped.sum(axis=1)])
