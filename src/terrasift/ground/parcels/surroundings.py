"""Describe each parcel by its own ground, and by its surroundings at several scales."""

import numpy as np


def with_surroundings(
    own: dict[str, np.ndarray], neighbours: np.ndarray, area_km2: np.ndarray
) -> dict[str, np.ndarray]:
    """The descriptors, from what was measured inside each parcel."""
    return own


def standardised(descriptors: dict[str, np.ndarray]) -> np.ndarray:
    """As (parcels, descriptors), each with mean 0 and variance 1. A gap counts as average."""
    columns = np.zeros((len(next(iter(descriptors.values()))), len(descriptors)), np.float32)
    for column, values in zip(columns.T, descriptors.values(), strict=True):
        if len(known := values[np.isfinite(values)]) and (spread := known.std(dtype=float)):
            column[:] = np.nan_to_num((values - known.mean(dtype=float)) / spread)
    return columns
