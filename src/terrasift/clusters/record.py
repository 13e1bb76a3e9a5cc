"""The chosen partition, and all that it was chosen from."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from terrasift.clusters.methods import Recipe
from terrasift.clusters.procedure import Procedure
from terrasift.clusters.segments import Segmenter

SUPPLIED, SAVED_MODEL = "supplied", "the saved model"


@dataclass(frozen=True)
class Segmentation:
    """The (features, factors) matrix, how segments were cut in it, and each site's, from 0."""

    factors: np.ndarray
    segmenter: Segmenter
    labels: np.ndarray


@dataclass(frozen=True)
class Clusters:
    """``labels`` count from 1, and are 0 for a site that is unlike all that a saved model saw.

    ``tried`` has the method and k of each row of ``tried_labels``. ``scores`` has rows of method,
    k, index and value. ``open_k`` are those that the choice was free to take. ``given`` is
    what a table calls each of its own clusters. ``descriptions`` and ``percentiles`` are a saved
    model's.
    """

    feature_names: tuple[str, ...]
    scaled: np.ndarray
    labels: np.ndarray
    silhouettes: np.ndarray
    recipe: Recipe
    chosen_by: str
    refit_method: str
    tried: pd.DataFrame
    tried_labels: np.ndarray
    scores: pd.DataFrame
    notes: tuple[str, ...]
    membership: np.ndarray
    open_k: tuple[int, ...] = ()
    given: np.ndarray | None = None
    segmentation: Segmentation | None = None
    descriptions: tuple[str, ...] = ()
    alarms: tuple[str, ...] = ()
    percentiles: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def x(self) -> np.ndarray:
        """The sites where they were clustered, and are compared: on factors, or else as scaled."""
        return self.scaled @ self.segmentation.factors if self.segmentation else self.scaled

    @property
    def procedure(self) -> Procedure | None:
        """How to cluster other data the same way, if that can be done."""
        if not (self.refit_method and self.feature_names):
            return None
        segmenter = self.segmentation.segmenter if self.segmentation else None
        return Procedure(replace(self.recipe, method=self.refit_method), segmenter)
