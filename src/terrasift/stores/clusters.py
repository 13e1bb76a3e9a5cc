"""The cluster store: the chosen partition, and all that it was chosen from."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from terrasift.clustering.methods import Recipe

SUPPLIED, SAVED_MODEL = "supplied", "the saved model"


@dataclass(frozen=True)
class Clusters:
    """``labels`` count from 1, and are 0 for a site that is unlike all that a saved model saw.

    ``tried`` has the method and k of each row of ``tried_labels``. ``scores`` has rows of method,
    k, index and value. ``given`` is what a table calls each of its own clusters.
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
    given: np.ndarray | None = None

    @property
    def refit(self) -> Recipe | None:
        """How to cluster other data the same way, if that can be done."""
        can = self.refit_method and self.feature_names
        return replace(self.recipe, method=self.refit_method) if can else None
