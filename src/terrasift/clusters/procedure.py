"""The whole way from sites to clusters, which resamples and null planets go through again."""

from dataclasses import dataclass, replace

import numpy as np

from terrasift.clusters.methods import Recipe, assign
from terrasift.clusters.segments import Segmenter


@dataclass(frozen=True)
class Rows:
    """What a method is fitted on: the sites themselves, or segments that weigh as their sites do.

    ``of_site`` is each site's row. ``classes`` are for a guided search.
    """

    x: np.ndarray
    of_site: np.ndarray
    classes: np.ndarray | None = None
    weights: np.ndarray | None = None

    @classmethod
    def of(
        cls, x: np.ndarray, classes: np.ndarray | None = None, segmenter: Segmenter | None = None
    ) -> "Rows":
        """Segments, if there is a ``segmenter``."""
        if segmenter is None:
            return cls(x, np.arange(len(x)), classes)
        segments = segmenter.cut(x)
        commonest = None if classes is None else segments.commonest(classes)
        return cls(
            segments.means, segments.labels, commonest, segments.sizes / segments.sizes.mean()
        )


@dataclass(frozen=True)
class Procedure:
    """A method at one k, on segments if there is a ``segmenter``."""

    recipe: Recipe
    segmenter: Segmenter | None = None

    def cluster(self, x: np.ndarray, classes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Each site's cluster, from 0."""
        return self.cluster_rows(Rows.of(x, classes, self.segmenter), rng)

    def cluster_rows(self, rows: Rows, rng: np.random.Generator) -> np.ndarray:
        """The same for ground that is already segmented."""
        recipe = replace(self.recipe, k=min(self.recipe.k, len(rows.x)))
        return assign(recipe.fit(rows.x, rng, rows.classes, rows.weights), rows.x)[rows.of_site]

    def among(self, rows: np.ndarray) -> "Procedure":
        """The same for some of the sites, whose ``rows`` are in order."""
        return Procedure(self.recipe, self.segmenter.among(rows) if self.segmenter else None)

    def at(self, k: int) -> "Procedure":
        """The same at another k."""
        return replace(self, recipe=replace(self.recipe, k=k))
