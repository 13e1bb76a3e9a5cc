"""The sites on which a study's clusters are put to the test."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from terrasift.clusters.validity.blocks import Blocks, make_blocks
from terrasift.clusters.validity.grouping import stratified_sample
from terrasift.ground.space.covariance import residuals
from terrasift.novelty.nulls.field import Field
from terrasift.novelty.nulls.planets import NullPlanets
from terrasift.novelty.verdicts.separation import Separation, separation

MAX_SITES = 20_000
MIN_PER_GROUP = 200
# Places nearer than this many site widths share much of their ground.
LEAST_APART = 0.75


@dataclass(frozen=True)
class LabelledSites:
    """Sites in the space where they were clustered, with clusters and compared units from 0.

    ``units`` is -1 for none, and with mixture units holds their components. ``classes`` are the
    map's own units, for a guided search. ``least`` is the size below which a cluster is not
    modelled.
    """

    x: np.ndarray
    clusters: np.ndarray
    units: np.ndarray
    classes: np.ndarray
    points: np.ndarray | None
    least: int
    from_dem: bool

    def among(self, rows: np.ndarray) -> "LabelledSites":
        """Only these rows."""
        arrays = (self.x, self.clusters, self.units, self.classes)
        x, clusters, units, classes = (array[rows] for array in arrays)
        points = None if self.points is None else self.points[rows]
        return LabelledSites(x, clusters, units, classes, points, self.least, self.from_dem)


@dataclass(frozen=True)
class JudgedSites(LabelledSites):
    """Sites with their blocks for resampling, and their null planets."""

    blocks: Blocks
    null: NullPlanets

    @classmethod
    def of(
        cls, sites: LabelledSites, field: Field | None, rng: np.random.Generator
    ) -> "JudgedSites":
        """Fit both to the scatter within the units, unless the planets' ``field`` is given."""
        blocks = make_blocks(sites.points, residuals(sites.x, sites.units), rng)
        points = sites.points if blocks.correlation_length else None
        # A table whose neighbouring rows are alike describes ground, and has a DEM's long tails.
        long_tailed = sites.from_dem or points is not None
        null = NullPlanets(sites.x, sites.units, points, long_tailed, field)
        return cls(**vars(sites), blocks=blocks, null=null)

    def separation(self, x: np.ndarray, clusters: np.ndarray) -> Separation:
        """How clear of the units each cluster stands."""
        return separation(x, clusters, self.units, self.least)

    def on_units(self, clusters: np.ndarray) -> np.ndarray:
        """Whether at least half of each cluster's sites belong to compared units."""
        return 2 * np.bincount(clusters, self.units >= 0) >= np.bincount(clusters)


def sampled_rows(
    clusters: np.ndarray, units: np.ndarray | None, least: int, rng: np.random.Generator
) -> np.ndarray:
    """The rows in a cluster (not -1), or a sample that keeps small clusters and units whole."""
    rows = np.flatnonzero(clusters >= 0)
    if len(rows) <= MAX_SITES:
        return rows
    keep = max(MIN_PER_GROUP, least)
    rows = rows[stratified_sample(clusters[rows], MAX_SITES, keep, rng)]
    if units is None:
        return rows
    for unit in np.unique(units[units >= 0]):
        if (short := keep - (units[rows] == unit).sum()) > 0:
            spare = np.setdiff1d(np.flatnonzero((units == unit) & (clusters >= 0)), rows)
            rows = np.union1d(rows, rng.permutation(spare)[:short])
    return rows


def independent_places(points: np.ndarray, width: float) -> np.ndarray:
    """Which listed places count as evidence: each that overlaps no earlier one that counts."""
    tree, counts = KDTree(points), np.ones(len(points), dtype=bool)
    crowded = tree.query(points, 2)[0][:, 1] < LEAST_APART * width
    for row in np.flatnonzero(crowded):
        if counts[row]:
            counts[tree.query_ball_point(points[row], LEAST_APART * width)] = False
            counts[row] = True
    return counts
