"""Areas that are mapped as one unit, and confidently look like one other."""

import numpy as np
from scipy.sparse import csr_array

from terrasift.audit.prediction import Prediction
from terrasift.ground.space.neighbours import connected_patches

LISTED_AREAS, LEAST_PARCELS = 25, 3


def largest_areas(
    found: Prediction, mapped: np.ndarray, pairs: np.ndarray, overlap_km2: csr_array
) -> tuple[np.ndarray, np.ndarray]:
    """The area of each parcel and of each site, from 1 and largest first, or 0.

    An area has the sites that lie mostly in it, and at least the free one that it covers most of.
    """
    both = mapped.astype(np.int64) * (found.unit.max() + 1) + found.unit
    patches = connected_patches(pairs, np.where(found.flagged, both, -1))
    sizes = np.bincount(patches, found.flagged * overlap_km2.sum(axis=1))
    sizes[np.bincount(patches) < LEAST_PARCELS] = 0
    of_parcel, of_site = (np.zeros(count, dtype=int) for count in overlap_km2.shape)
    site_km2 = overlap_km2.sum(axis=0)
    for patch in np.argsort(-sizes, kind="stable")[: min(LISTED_AREAS, (sizes > 0).sum())]:
        covered = overlap_km2[np.flatnonzero(patches == patch)].sum(axis=0) * (of_site == 0)
        if covered.any():
            number = of_site.max() + 1
            of_parcel[patches == patch] = of_site[2 * covered > site_km2] = number
            of_site[covered.argmax()] = number
    return of_parcel, of_site
