"""The unit of every parcel, learnt from those that are labelled."""

import numpy as np

from terrasift.ground.parcels.descriptors import Descriptors, describe
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.parcels.surroundings import Scale
from terrasift.learning.learner import Learnt, learn


def learn_parcels(
    parcels: Parcels,
    units: np.ndarray,
    is_point: np.ndarray,
    groups: np.ndarray | None = None,
    seed: int = 0,
) -> Learnt:
    """From their descriptors and their nearness to the labelled ones."""
    descriptors = draft_descriptors(parcels)
    return learn(
        descriptors.matrix(),
        parcels.points,
        units,
        weights=descriptors.weights,
        areas=parcels.area_km2,
        is_point=is_point,
        groups=groups,
        seed=seed,
    )


def draft_descriptors(parcels: Parcels) -> Descriptors:
    """The whole table. Sites are wide enough already, so they go without their surroundings."""
    return describe(parcels).where(lambda column: parcels.is_cut or column.scale is Scale.OWN)
