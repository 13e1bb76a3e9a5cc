"""The ground round each parcel, at several scales."""

from collections.abc import Collection
from enum import IntEnum

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array


class Scale(IntEnum):
    """How many times a parcel is averaged with its neighbours, to reach 0, 1, 2 and 4 each way."""

    OWN = 0
    NEAR = 1
    MID = 5
    FAR = 20


def averaging(neighbours: np.ndarray, area_km2: np.ndarray) -> csr_array:
    """The matrix that averages each parcel with those that it touches, by area."""
    count = len(area_km2)
    touch = csr_array((np.ones(len(neighbours)), tuple(neighbours.T)), (count, count))
    weights = (touch + touch.T + eye_array(count)) @ diags_array(area_km2.astype(float))
    return (diags_array(1 / weights.sum(axis=1)) @ weights).tocsr().astype(np.float32)


def means_around(
    values: np.ndarray, step: csr_array, scales: Collection[Scale]
) -> dict[Scale, np.ndarray]:
    """The means of (measures, parcels) at each scale, by ``averaging``. A gap stays a gap."""
    is_known = np.isfinite(values.T)
    has_gaps = not is_known.all()
    total = np.ascontiguousarray(np.where(is_known, values.T, 0))
    weight = is_known.astype(np.float32, order="C")
    means = {}
    steps_taken = 0
    for scale in sorted(scales):
        for _ in range(scale - steps_taken):
            total = step @ total
            if has_gaps:
                weight = step @ weight
        steps_taken = scale
        means[scale] = (total / np.where(is_known, weight, np.nan)).T.copy()
    return means


def relative_height(height: np.ndarray, around: np.ndarray) -> np.ndarray:
    """On a signed logarithmic scale, so that a few canyons do not set it for all the ground."""
    above = height - around
    return np.arcsinh(above / (np.nanmedian(np.abs(above)) or 1))
