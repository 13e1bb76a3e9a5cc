"""Carry labels of sites over to parcels."""

import numpy as np
from scipy.sparse import csr_array

NO_LABEL = -1


def commonest(overlap_km2: csr_array, area_km2: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The label under most of each parcel. Ground off the sites counts as ``NO_LABEL``."""
    kinds, codes = np.unique(np.append(labels, NO_LABEL), return_inverse=True)
    by_site = csr_array((np.ones(len(labels)), (np.arange(len(labels)), codes[:-1])))
    by_site.resize(len(labels), len(kinds))
    rows, off = np.arange(len(area_km2)), area_km2 - overlap_km2.sum(axis=1)
    shares = overlap_km2 @ by_site + csr_array(
        (off, (rows, np.full(len(rows), codes[-1]))), (len(rows), len(kinds))
    )
    return kinds[shares.argmax(axis=1)]
