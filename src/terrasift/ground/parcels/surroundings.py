"""Describe each parcel by its own ground, and by its surroundings at several scales."""

from itertools import product

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

# Each step averages a parcel with its neighbours. These reach about 1, 2 and 4 parcels each way.
STEPS = {"near": 1, "mid": 5, "far": 20}
MEASURES_PER_PASS = 4


def with_surroundings(own: dict[str, np.ndarray], step: csr_array) -> dict[str, np.ndarray]:
    """The descriptors, from what was measured inside each parcel. A gap stays a gap.

    ``step`` is the parcels' ``averaging``.
    """
    found = dict(own)
    for group in in_groups(list(own)):
        spread = _spread(step, np.column_stack([own[name] for name in group]))
        for (column, name), scale in product(enumerate(group), STEPS):
            around = spread[scale][column]
            if name == "height":
                found[f"relative_height_{scale}"] = _signed_log(own[name] - around)
            else:
                found[f"{name}_{scale}"] = around
    return found


def in_groups(names: list[str]) -> list[list[str]]:
    """As many measures as are worth averaging in one pass."""
    return [names[i : i + MEASURES_PER_PASS] for i in range(0, len(names), MEASURES_PER_PASS)]


def averaging(neighbours: np.ndarray, area_km2: np.ndarray) -> csr_array:
    """The matrix that averages each parcel with those that it touches, by area."""
    count = len(area_km2)
    touch = csr_array((np.ones(len(neighbours)), tuple(neighbours.T)), (count, count))
    weights = (touch + touch.T + eye_array(count)) @ diags_array(area_km2.astype(float))
    return (diags_array(1 / weights.sum(axis=1)) @ weights).tocsr().astype(np.float32)


def standardised(descriptors: dict[str, np.ndarray]) -> np.ndarray:
    """As (parcels, descriptors), each with mean 0 and variance 1. A gap counts as average."""
    columns = np.zeros((len(next(iter(descriptors.values()))), len(descriptors)), np.float32)
    for column, values in zip(columns.T, descriptors.values(), strict=True):
        if len(known := values[np.isfinite(values)]) and (spread := known.std(dtype=float)):
            column[:] = np.nan_to_num((values - known.mean(dtype=float)) / spread)
    return columns


def _spread(step: csr_array, values: np.ndarray) -> dict[str, np.ndarray]:
    """From (parcels, measures), to (measures, parcels) at each scale."""
    is_known, found, done = np.isfinite(values), {}, 0
    total, weight = np.where(is_known, values, 0), is_known.astype(np.float32)
    for scale, steps in STEPS.items():
        for _ in range(steps - done):
            total, weight = step @ total, weight if is_known.all() else step @ weight
        found[scale], done = (total / np.where(is_known, weight, np.nan)).T.copy(), steps
    return found


def _signed_log(values: np.ndarray) -> np.ndarray:
    """So that a few canyons do not set the scale for all the ground."""
    return np.arcsinh(values / (np.nanmedian(np.abs(values)) or 1))
