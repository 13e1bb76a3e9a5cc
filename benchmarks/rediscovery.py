"""Power on real ground: how many mapped patches of Mars come back as anomalies once rubbed out.

Usage: python -m benchmarks.rediscovery DATA [--size-km KM] [--significance], where DATA holds the
folder mars. A target is a connected patch of one unit, from 8 sites to 2% of the study. It is found
if one of the first 25 anomalies matches it with a Jaccard index of 0.3. The control is the same
count with nothing rubbed out.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from benchmarks.studies import mars_layers, measured, options, space_for
from terrasift.findings.anomalies.chance import (
    LEAST_MATCH,
    SEPARATIONS_SD,
    Chance,
    jaccard,
    planted_p_value,
)
from terrasift.findings.anomalies.search import Found, Search
from terrasift.runtime.workers import run_seeded, run_tasks
from terrasift.space.neighbours import connected_patches
from terrasift.stages.assign_units import assign_units
from terrasift.stages.options import UnitOptions
from terrasift.stores.features import Features

LISTED, REPLICATES, PLANTINGS = 25, 39, 40


def triangulation(points: np.ndarray) -> np.ndarray:
    """The edges of the sites' spherical triangulation."""
    faces = ConvexHull(points).simplices
    return np.unique(np.sort(np.concatenate([faces[:, :2], faces[:, 1:], faces[:, ::2]])), axis=0)


@dataclass(frozen=True)
class Mars:
    """Its features, the factors that are searched, and each site's unit."""

    features: Features
    x: np.ndarray
    codes: np.ndarray

    @classmethod
    def of(cls, data: Path, size_km: float, **given: object) -> "Mars":
        """From the derived DEM at 8 pixels a degree, and the rebuilt map."""
        features, plan = measured(data / "mars/mola_8ppd.tif", sites__size_km=size_km, **given)
        geology = options(UnitOptions, geology=data / "mars/sim3292_rebuilt.gpkg")
        x = space_for(features).persistent
        return cls(features, x, assign_units(plan, features.site, geology).codes)

    def targets(self) -> list[np.ndarray]:
        """The rows of each."""
        patches = connected_patches(triangulation(self.features.points), self.codes)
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


def matching(found: Found, target: np.ndarray) -> np.ndarray:
    """Which of the regions match a target."""
    return np.array([jaccard(region, target) >= LEAST_MATCH for region in found.regions])


def rediscovered(mars: Mars, target: np.ndarray, with_p: bool = False) -> tuple[bool, bool]:
    """Whether a rubbed-out target is listed, and whether it is also significant."""
    search, x, points = mars.search(mars.without(target))
    matches = matching(found := search.run(x, LISTED), target)
    if not (with_p and matches.any()):
        return bool(matches.any()), False
    p_values = Chance.of(search, x, points, REPLICATES, 0, 1).p_values(found.scores)
    return True, bool(p_values[matches].min() <= 0.05)


def control(mars: Mars) -> int:
    """How many targets are listed with nothing rubbed out."""
    search, x, _ = mars.search(mars.codes)
    found = search.run(x, LISTED)
    return sum(matching(found, target).any() for target in mars.targets())


def main() -> None:
    """Print the counts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--size-km", type=float, default=180)
    parser.add_argument("--no-texture", action="store_true")
    parser.add_argument("--layers", action="store_true")
    parser.add_argument("--significance", action="store_true")
    given = parser.parse_args()
    data, version = given.data.resolve(), 1 if given.no_texture else 2
    mars = Mars.of(data, given.size_km, version=version, layers=mars_layers(data) * given.layers)
    tasks = [(mars, target, given.significance) for target in mars.targets()]
    listed, significant = np.sum(run_tasks(rediscovered, tasks, 2), axis=0)
    print(f"{given.size_km:g} km: {listed} of {len(tasks)} found, control {control(mars)}")
    if given.significance:
        print(f"{significant} of those are significant")
        sites = mars.search(mars.codes)
        chance = Chance.of(*sites, REPLICATES, 0, 2)
        for separation_sd in SEPARATIONS_SD:
            tasks = [(*sites, chance, separation_sd)] * PLANTINGS
            p_values = np.array(run_seeded(planted_p_value, tasks, [2000, separation_sd], 2))
            print(
                f"25 sites shifted by {separation_sd} sd: {(p_values <= 0.05).sum()} of "
                f"{PLANTINGS} significant"
            )


if __name__ == "__main__":
    main()
