"""The sites on which a study's clusters are put to the test."""

from dataclasses import dataclass

import numpy as np

from terrasift.clustering.methods import Recipe, assign
from terrasift.novelty.null import NullModel, residuals
from terrasift.novelty.separation import Separation, separation
from terrasift.validity.blocks import Blocks, make_blocks
from terrasift.validity.grouping import stratified_sample

MAX_SITES = 20_000
MIN_PER_GROUP = 200


@dataclass(frozen=True)
class JudgedSites:
    """Scaled features, with clusters and compared units counted from 0 (-1: none).

    With mixture units, ``units`` are their components. ``classes`` are the map's own units, for a
    guided search. ``least`` is the size below which a cluster is not modelled.
    """

    x: np.ndarray
    clusters: np.ndarray
    units: np.ndarray
    classes: np.ndarray
    blocks: Blocks
    null: NullModel
    least: int

    @classmethod
    def of(
        cls,
        x: np.ndarray,
        clusters: np.ndarray,
        units: np.ndarray,
        classes: np.ndarray,
        points: np.ndarray | None,
        least: int,
        rng: np.random.Generator,
    ) -> "JudgedSites":
        """All sites, or a sample of a large study that keeps its small clusters and units whole."""
        rows = np.flatnonzero(clusters >= 0)
        if len(rows) > MAX_SITES:
            keep = max(MIN_PER_GROUP, least)
            rows = rows[stratified_sample(clusters[rows], MAX_SITES, keep, rng)]
            for unit in np.unique(units[units >= 0]):
                if (short := keep - (units[rows] == unit).sum()) > 0:
                    spare = np.setdiff1d(np.flatnonzero((units == unit) & (clusters >= 0)), rows)
                    rows = np.union1d(rows, rng.permutation(spare)[:short])
        x, clusters, units, classes = x[rows], clusters[rows], units[rows], classes[rows]
        points = None if points is None else points[rows]
        blocks = make_blocks(points, residuals(x, units if units.max() >= 0 else clusters), rng)
        null = NullModel(x, units, points if blocks.correlation_length else None, rng)
        return cls(x, clusters, units, classes, blocks, null, least)

    def separation(self, x: np.ndarray, clusters: np.ndarray) -> Separation:
        """How clear of the units each cluster stands."""
        return separation(x, clusters, self.units, self.least)

    def on_units(self, clusters: np.ndarray) -> np.ndarray:
        """Whether at least half of each cluster's sites belong to compared units."""
        return 2 * np.bincount(clusters, self.units >= 0) >= np.bincount(clusters)

    def recluster(
        self, x: np.ndarray, recipe: Recipe, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Cluster other features of these sites: the labels, and each cluster's statistic."""
        labels = assign(recipe.fit(x, rng, self.classes), x)
        return labels, self.separation(x, labels).statistic
