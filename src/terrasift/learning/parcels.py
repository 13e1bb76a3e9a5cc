"""The unit of every parcel, learnt from those that are labelled."""

from dataclasses import replace

import numpy as np

from terrasift.ground.parcels.record import Parcels
from terrasift.learning.learner import Learnt, learn


def learn_parcels(
    parcels: Parcels,
    units: np.ndarray,
    is_point: np.ndarray,
    groups: np.ndarray | None = None,
    seed: int = 0,
) -> Learnt:
    """From their descriptors and their nearness to the labelled ones."""
    # A million parcels have 400 MB of descriptors: these are neither cached nor held twice.
    described = dict(replace(parcels).descriptors)
    names, values = list(described), np.empty((len(described), len(parcels)), np.float32)
    for row, name in zip(values, names, strict=True):
        row[:] = described.pop(name)
    return learn(
        values.T,
        parcels.points,
        units,
        names=names,
        areas=parcels.area_km2,
        is_point=is_point,
        groups=groups,
        seed=seed,
    )
