"""Describe each parcel by its own ground, and by its surroundings at several scales."""

import numpy as np


def with_surroundings(
    own: dict[str, np.ndarray], neighbours: np.ndarray, area_km2: np.ndarray
) -> dict[str, np.ndarray]:
    """The descriptors, from what was measured inside each parcel."""
    return own
