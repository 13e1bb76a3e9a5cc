"""The layers' features of every planned site, before they join the terrain's."""

from dataclasses import dataclass

import numpy as np

from terrasift.ground.terrain.feature import Feature


@dataclass(frozen=True)
class LayerValues:
    """``values`` has a row for each feature and a column for each of ``sites``: ids, in order."""

    features: tuple[Feature, ...]
    sites: np.ndarray
    values: np.ndarray
    notes: tuple[str, ...]
