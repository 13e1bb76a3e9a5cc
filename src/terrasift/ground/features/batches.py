"""The features of the sites that one job measured."""

from dataclasses import dataclass

import numpy as np

from terrasift.ground.terrain.feature import Feature


@dataclass(frozen=True)
class MeasuredBatch:
    """Sites by id, with a row of ``values`` for each of ``features``.

    ``touches`` sums each site's flaws, and ``spoilt_by`` is the one that makes it unfit, or 0.
    Each row of ``offsets`` has two of the batch's tiles, and the second's height above the first.
    """

    features: tuple[Feature, ...]
    sites: np.ndarray
    values: np.ndarray
    valid_share: np.ndarray
    surroundings_share: np.ndarray
    touches: np.ndarray
    spoilt_by: np.ndarray
    offsets: np.ndarray
