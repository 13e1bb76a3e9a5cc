"""Whether clusters survive a change of site size, and whether they ring the lunar maria.

Usage: python -m benchmarks.steadiness DATA. Each line sets the product's averaged segmentations
beside a single one, and beside a blur, which does spread the shore.
"""

import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from benchmarks.studies import measured, space_for
from terrasift.clusters.methods import Recipe
from terrasift.clusters.procedure import Procedure
from terrasift.clusters.segments import Segmenter, default_sites_each
from terrasift.clusters.steadying import Steadying
from terrasift.ground.features.record import Features
from terrasift.ground.sites.grid import lattice
from terrasift.ground.space.neighbours import adjacency
from terrasift.inputs.maps.geology import open_map

K, POINTS, BLUR_STEPS = 7, 40_000, 3
MARS, MOON = "mars/mola_8ppd.tif", "moon_fine/gld100_16ppd.tif"
MARS_MAP, MARIA = "mars/sim3292_rebuilt.tif", "moon_geology/ugm_14_groups.tif"
MARIA_IDS = ("8", "9", "Em", "Im")
# The method was chosen with 160 to 210 km, in steps of ten.
MARS_KM, MOON_KM = (165, 175, 185, 195, 205), (80, 90)


def clusters_by_way(features: Features) -> Iterator[tuple[str, np.ndarray]]:
    """Each site's cluster, by each way of segmenting."""
    x, pairs = space_for(features).x, features.neighbours
    touching, blurred = adjacency(pairs, len(x)), x
    for _ in range(BLUR_STEPS):
        blurred = (touching @ blurred + blurred) / (touching.sum(axis=1)[:, None] + 1)
    ways = {"averaged": (x, Steadying()), "single": (x, None), "blurred": (blurred, None)}
    for name, (values, steadying) in ways.items():
        segmenter = Segmenter(pairs, default_sites_each(len(x)), steadying)
        procedure = Procedure(Recipe("kmeans", K), segmenter)
        yield name, procedure.cluster(values, np.full(len(x), -1), np.random.default_rng(0))


def across_sizes(studies: dict[int, Features], geology: Path) -> dict[str, str]:
    """By area: the adjusted Rand between sizes 5% to 15% apart, and NMI with the map."""
    across, up = lattice(POINTS)
    lon, lat = 360 * across, np.degrees(np.arcsin(2 * up - 1))
    units, found = open_map(geology).units_at(lon, lat), {}
    for km, features in studies.items():
        for way, labels in clusters_by_way(features):
            found.setdefault(way, {})[km] = labels[features.footprints().rows_at(lon, lat)]
    pairs, lines = [(a, b) for a, b in combinations(studies, 2) if 1.05 <= b / a <= 1.15], {}
    for way, at in found.items():
        rand = [adjusted_rand_score(at[a], at[b]) for a, b in pairs]
        nmi = [normalized_mutual_info_score(units[units >= 0], v[units >= 0]) for v in at.values()]
        lines[way] = (
            f"adjusted Rand {np.mean(rand):.2f} ({min(rand):.2f} to {max(rand):.2f}, "
            f"{len(rand)} pairs); NMI {np.mean(nmi):.3f}"
        )
    return lines


def rings(features: Features, geology: Path) -> dict[str, str]:
    """The cluster that most nearly is the maria's shore. A ring would score 100% twice."""
    mapped, cells, pairs = open_map(geology), features.footprints(), features.neighbours
    is_mare = np.array([unit.symbol in MARIA_IDS for unit in mapped.units] + [False])
    inside = is_mare[mapped.units_at(*cells.grid.sample_points(cells.sites, 21))].mean(axis=1) > 0.5
    shore, lines = np.zeros(len(features), bool), {}
    shore[pairs[inside[pairs[:, 0]] != inside[pairs[:, 1]]]] = True
    for way, labels in clusters_by_way(features):
        shared, sizes = np.bincount(labels, shore), np.bincount(labels)
        best = (shared / (sizes + shore.sum() - shared)).argmax()
        lines[way] = (
            f"{shared[best] / sizes[best]:.0%} of the cluster is shore, and it holds "
            f"{shared[best] / shore.sum():.0%} of the shore"
        )
    return lines


def main(data: Path) -> None:
    """Print a line for each check and way."""
    mars = {km: measured(data / MARS, sites__size_km=km)[0] for km in MARS_KM}
    moon = {km: measured(data / MOON, sites__size_km=km)[0] for km in MOON_KM}
    for title, lines in {
        "Mars": across_sizes(mars, data / MARS_MAP),
        "The Moon": across_sizes(moon, data / MARIA),
        "Maria, 90 km": rings(moon[90], data / MARIA),
        "Maria, 45 km": rings(measured(data / MOON)[0], data / MARIA),
    }.items():
        for way, line in lines.items():
            print(f"{title:<14}{way:<10}{line}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
