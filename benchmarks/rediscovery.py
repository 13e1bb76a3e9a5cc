"""Power on real ground: how many mapped patches come back as anomalies once rubbed out.

Usage: python -m benchmarks.rediscovery DATA [--ground mars|moon|us] [--size-km KM]
[--significance]. A target is a connected patch of one unit, from 8 sites to 2% of the study. It is
found if a listed anomaly matches it with a Jaccard index of 0.3. The control is the same count with
nothing rubbed out. One patch hardly changes the null planets, so the whole map's serve for all.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from benchmarks.studies import mars_layers, measured, options, space_for
from terrasift.ground.features.record import Features
from terrasift.ground.options import UnitOptions
from terrasift.ground.space.neighbours import connected_patches
from terrasift.ground.units.assign_units import assign_units
from terrasift.novelty.anomalies.chance import (
    LEAST_MATCH,
    RANKS,
    SEPARATIONS_SD,
    Chance,
    jaccard,
    null_searches,
    planted_p_value,
)
from terrasift.novelty.anomalies.finding import searched_factors
from terrasift.novelty.anomalies.search import Search
from terrasift.novelty.nulls.field_record import NullField
from terrasift.novelty.nulls.fitting import fit_nulls
from terrasift.novelty.nulls.settling import Drawing
from terrasift.runtime.workers import run_seeded, run_tasks

LISTED, REPLICATES, PLANTINGS, WIDEST_EDGE_SITES = 25, 39, 40, 2.5
# The DEM, the map and its legend.
GROUNDS = {
    "mars": ("mars/mola_8ppd.tif", "mars/sim3292_rebuilt.gpkg", None),
    "moon": (
        "moon_fine/gld100_16ppd.tif",
        *("moon_geology/ugm_23_groups.tif", "moon_geology/ugm_23_groups.csv"),
    ),
    "us": ("earth/us_prism_4km.tif", "earth/us_provinces.gpkg", None),
}


def triangulation(points: np.ndarray) -> np.ndarray:
    """The edges of the sites' spherical triangulation."""
    faces = ConvexHull(points).simplices
    return np.unique(np.sort(np.concatenate([faces[:, :2], faces[:, 1:], faces[:, ::2]])), axis=0)


@dataclass(frozen=True)
class MappedGround:
    """Its features, the factors that are searched, and each site's unit."""

    features: Features
    x: np.ndarray
    codes: np.ndarray
    null_field: NullField

    @classmethod
    def of(cls, data: Path, ground: str, **given: object) -> "MappedGround":
        """One of ``GROUNDS``, with these settings."""
        dem, path, legend = (name and data / name for name in GROUNDS[ground])
        features, plan = measured(dem, **given)
        geology = options(UnitOptions, geology={"path": path, "legend": legend})
        space, units = space_for(features), assign_units(plan, features.site, geology)
        field = fit_nulls(features, space, units)
        return cls(features, searched_factors(features, space), units.codes, field)

    def chance(self, replicates: int, cores: int) -> Chance:
        """What the search finds on so many null planets, under the whole map."""
        (search, x, _), drawing = self.search(self.codes), Drawing(0.05, replicates)
        nulls = null_searches(search, x, self.null_field.at(search.searched), drawing, 0)
        return Chance.of(nulls, drawing, cores)

    def targets(self) -> list[np.ndarray]:
        """The rows of each."""
        points, width = self.features.points, np.radians(self.features.dem.scale.grid.size_deg)
        edges = triangulation(points)
        lengths = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)
        patches = connected_patches(edges[lengths < WIDEST_EDGE_SITES * width], self.codes)
        every = (np.flatnonzero(patches == patch) for patch in range(patches.max() + 1))
        most = 0.02 * len(self.codes)
        return [rows for rows in every if 8 <= len(rows) <= most and self.codes[rows[0]] >= 0]

    def without(self, target: np.ndarray) -> np.ndarray:
        """The units, with each of a target's sites given that of the nearest site of another."""
        codes, points = self.codes.copy(), self.features.points
        others = np.flatnonzero((codes >= 0) & (codes != codes[target[0]]))
        codes[target] = codes[others[KDTree(points[others]).query(points[target])[1]]]
        return codes

    def search(self, codes: np.ndarray) -> tuple[Search, np.ndarray, np.ndarray]:
        """The search under these units, and the factors and positions of its sites."""
        features = self.features
        search = Search.of(features.dem.scale.grid, features.dem.ids, features.neighbours, codes)
        return search, self.x[search.searched], features.points[search.searched]


def listed(ground: MappedGround, codes: np.ndarray, chance: Chance) -> tuple[list, np.ndarray]:
    """The regions that a study with this map lists, and their p-values."""
    search, x, _ = ground.search(codes)
    found = search.run(x, 2 * RANKS)
    count = min(LISTED, chance.standing_out(found.scores))
    return found.regions[:count], chance.p_values(found.scores).value[:count]


def matching(regions: list[np.ndarray], target: np.ndarray) -> np.ndarray:
    """Which of the regions match a target."""
    return np.array([jaccard(region, target) >= LEAST_MATCH for region in regions])


def rediscovered(ground: MappedGround, target: np.ndarray, chance: Chance) -> tuple[bool, bool]:
    """Whether a rubbed-out target is listed, and whether its p is also 0.05 or less."""
    regions, p_values = listed(ground, ground.without(target), chance)
    matches = matching(regions, target)
    return bool(matches.any()), bool(p_values[matches].min(initial=1) <= 0.05)


def control(ground: MappedGround, chance: Chance) -> int:
    """How many targets are listed with nothing rubbed out."""
    regions = listed(ground, ground.codes, chance)[0]
    return sum(matching(regions, target).any() for target in ground.targets())


def main() -> None:
    """Print the counts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--ground", choices=GROUNDS, default="mars")
    parser.add_argument("--size-km", type=float)
    parser.add_argument("--layers", action="store_true")
    parser.add_argument("--significance", action="store_true")
    parser.add_argument("--cores", type=int, default=2)
    given = parser.parse_args()
    data, cores = given.data.resolve(), given.cores
    layers = mars_layers(data) * given.layers
    ground = MappedGround.of(data, given.ground, sites__size_km=given.size_km, layers=layers)
    sites = ground.search(ground.codes)
    chance = ground.chance(REPLICATES, cores)
    tasks = [(ground, target, chance) for target in ground.targets()]
    found, significant = np.sum(run_tasks(rediscovered, tasks, cores), axis=0)
    print(
        f"{len(ground.codes)} sites of {ground.features.dem.scale.size_km:g} km: {found} of "
        f"{len(tasks)} found, {significant} with p <= 0.05, control {control(ground, chance)}"
    )
    for separation_sd in SEPARATIONS_SD * given.significance:
        tasks = [(*sites, chance, separation_sd)] * PLANTINGS
        p_values = np.array(run_seeded(planted_p_value, tasks, [2000, separation_sd], cores))
        print(
            f"25 sites shifted by {separation_sd} sd: {(p_values <= 0.05).sum()} of "
            f"{PLANTINGS} with p <= 0.05"
        )


if __name__ == "__main__":
    main()
