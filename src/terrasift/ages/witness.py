"""Craters as a second witness: whether a region is older or younger than the same unit round it.

Craters cluster, and every unit varies in age, so Poisson's intervals are far too narrow for this.
The region and its ring are instead laid down at random, as one shape. Each copy is judged by the
craters under it over those that its mapped units would have, so that one which falls across a known
contact does not count as a difference that chance gave.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from terrasift.ages.counting import CrateredGround, Regions
from terrasift.ages.record import Witness
from terrasift.ground.parcels.finder import Finder
from terrasift.ground.parcels.runs import Runs
from terrasift.ground.sites.grid import SiteGrid
from terrasift.inputs.coordinates import directions
from terrasift.novelty.nulls.moved_copies import Copies

COPIES, FEWEST_COPIES = Copies(most=999, enough=20), 39
# A region and its ring each move as up to so many points. A copy counts if this share of each
# lands on counted ground.
MOST_POINTS, LEAST_LANDED_SHARE = 300, 0.6
# The ring is of the units that hold this share of the region. It has up to so many times the
# region's area, and lies within so many of the region's radii, or of parcels' widths.
LEAST_UNIT_SHARE, RING_AREAS, RING_RADII, RING_PARCELS = 0.1, 3, 2, 4
LEAST_RING_SHARE, FEWEST_CRATERS = 0.2, 10
# Contrasts are scaled by their counting error and by this much real variation, so that copies on
# sparse ground and on crowded ground can be set beside each other.
NATURAL_SD = 0.15


@dataclass(frozen=True)
class Witnesses:
    """The small craters of a study, and what its units lead one to expect of them.

    Units count from 1, and 0 is unmapped ground. ``observed`` and ``expected`` are by cell of
    ``finder``, and end with a 0 for ground that is off the study.
    """

    ground: CrateredGround
    sample_unit: np.ndarray
    crater_unit: np.ndarray
    is_small: np.ndarray
    sample_expected: np.ndarray
    counted_points: np.ndarray
    finder: Finder
    observed: np.ndarray
    expected: np.ndarray

    @classmethod
    def of(cls, ground: CrateredGround, units: Regions, largest_km: float) -> "Witnesses":
        """With the craters under ``largest_km``."""
        sample_unit, crater_unit = units.of_sample + 1, units.of_crater + 1
        is_small = (ground.craters.diameter_km < largest_km) & (ground.crater_parcel >= 0)
        covered, count = ground.is_covered, max(sample_unit.max(), crater_unit.max()) + 1
        samples = np.bincount(sample_unit[covered], minlength=count)
        craters = np.bincount(crater_unit[is_small], minlength=count)
        # One crater more, so that a unit with none is still counted ground.
        due = ((craters + 1) / np.maximum(samples, 1))[sample_unit]
        lon, lat = ground.samples.lon[covered], ground.samples.lat[covered]

        # Where craters are sparse, wider cells let a few hundred points meet most of them.
        grid = ground.samples.grid
        spacing_km = grid.size_km * np.sqrt(len(lon) / max(is_small.sum(), 1))
        if spacing_km > 1.5 * grid.size_km:
            grid = SiteGrid(grid.radius_m, min(spacing_km, ground.parcels.size_km))
        cells, sample_cell = np.unique(grid.site_at(lon, lat), return_inverse=True)
        runs = Runs.of_cells(grid, cells, np.arange(len(cells), dtype=np.int32))
        crater_cell = runs.rows_at(ground.craters.lon[is_small], ground.craters.lat[is_small])
        return cls(
            ground=ground,
            sample_unit=sample_unit,
            crater_unit=crater_unit,
            is_small=is_small,
            sample_expected=due,
            counted_points=directions(lon, lat),
            finder=Finder.of(runs),
            observed=np.bincount(crater_cell[crater_cell >= 0], minlength=len(cells) + 1),
            expected=np.bincount(sample_cell, due[covered], len(cells) + 1),
        )

    def test(
        self, regions: Regions, label: int, rng: np.random.Generator
    ) -> tuple[Witness, np.ndarray] | None:
        """With the samples of the ring. None if it has no ring, or they hold too few craters."""
        ground = self.ground
        is_inside = regions.of_sample == label
        inside = np.flatnonzero(is_inside & ground.is_covered)
        if not len(inside):
            return None
        shares = np.bincount(self.sample_unit[inside]) / len(inside)
        units = np.flatnonzero(shares >= min(LEAST_UNIT_SHARE, shares.max()))
        is_own_unit = np.isin(self.sample_unit, units) & ground.is_covered
        is_ring_parcel = self._ring_parcels(inside, is_own_unit & ~is_inside)
        ring = np.flatnonzero(is_own_unit & ~is_inside & is_ring_parcel[ground.sample_parcel])
        if len(ring) < LEAST_RING_SHARE * len(inside):
            return None

        holds_crater = regions.of_crater == label
        craters = np.count_nonzero(holds_crater & self.is_small)
        near = is_ring_parcel[ground.crater_parcel] & self.is_small & ~holds_crater
        ring_craters = np.count_nonzero(np.isin(self.crater_unit[near], units))
        if craters + ring_craters < FEWEST_CRATERS:
            return None
        due, ring_due = self.sample_expected[inside].sum(), self.sample_expected[ring].sum()
        ratio = craters / due / (ring_craters / ring_due) if ring_craters else np.inf
        p_value, copies = self._against_copies(inside, ring, ratio > 1, rng)
        if copies < FEWEST_COPIES and p_value <= 1 / 2:
            return None
        return Witness(int(craters), int(ring_craters), float(ratio), p_value, copies), ring

    def _ring_parcels(self, inside: np.ndarray, is_eligible: np.ndarray) -> np.ndarray:
        """Whether each parcel is among the nearest that have eligible samples."""
        ground, parcels = self.ground, self.ground.parcels
        eligible = np.bincount(ground.sample_parcel[is_eligible], minlength=len(parcels))
        candidates = np.flatnonzero(eligible)
        radius_km = np.sqrt(len(inside) * ground.sample_km2 / np.pi)
        reach_km = max(RING_RADII * radius_km, RING_PARCELS * parcels.size_km)
        tree = KDTree(parcels.points[np.unique(ground.sample_parcel[inside])])
        reach = 1000 * reach_km / parcels.radius_m
        apart = tree.query(parcels.points[candidates], distance_upper_bound=reach)[0]
        nearest = candidates[np.argsort(apart, kind="stable")[: np.isfinite(apart).sum()]]
        is_ring = np.zeros(len(parcels), bool)
        is_ring[nearest[eligible[nearest].cumsum() <= RING_AREAS * len(inside)]] = True
        return is_ring

    def _against_copies(
        self, inside: np.ndarray, ring: np.ndarray, is_older: bool, rng: np.random.Generator
    ) -> tuple[float, int]:
        """How often a copy differs from its ring as much, either way, and how many were tried."""
        samples = self.ground.samples
        parts = [rng.permutation(part)[:MOST_POINTS] for part in (inside, ring)]
        rows = np.concatenate(parts)
        points = directions(samples.lon[rows], samples.lat[rows])
        starts = [0, len(parts[0])]
        sizes = np.array([len(part) for part in parts])
        # Several points may fall in one cell, whose craters are then no new evidence.
        cells = np.array([len(inside), len(ring)]) * samples.grid.area_km2
        weights = np.minimum(cells / self.finder.runs.grid.area_km2 / sizes, 1)

        def contrasts(moved: np.ndarray) -> np.ndarray:
            under = self.finder.rows_under(moved)
            landed = np.add.reduceat(under >= 0, starts, axis=1, dtype=int) / sizes
            under = under[landed.min(axis=1) >= LEAST_LANDED_SHARE]
            craters = np.add.reduceat(self.observed[under], starts, axis=1) * weights
            due = np.add.reduceat(self.expected[under], starts, axis=1) * weights
            # One crater is shared out between the two, so that neither density is 0.
            craters += due / due.sum(axis=1, keepdims=True)
            own, other = np.log(craters / due).T
            pooled = due * (craters.sum(axis=1) / due.sum(axis=1))[:, None]
            return (own - other) / np.sqrt((1 / pooled).sum(axis=1) + NATURAL_SD**2)

        real = contrasts(points[None])[0] * (1 if is_older else -1)
        turns = COPIES.turns(points[: sizes[0]], self._random_points, rng)
        return COPIES.outcome(np.abs(contrasts(points @ lot)) >= real for lot in turns)

    def _random_points(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self.counted_points[rng.integers(len(self.counted_points), size=count)]
