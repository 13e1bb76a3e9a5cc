"""The batch store: the features of the sites that one job measured."""

from dataclasses import dataclass

import numpy as np

from terrasift.ground.terrain.feature import Feature


@dataclass(frozen=True)
class MeasuredBatch:
    """Sites by id, with a row of ``values`` for each of ``features``."""

    features: tuple[Feature, ...]
    sites: np.ndarray
    values: np.ndarray
    valid_share: np.ndarray
    surroundings_share: np.ndarray
