"""How coherent, how like the map and how stable Mars's clusters are, by method and segment size.

Usage: python -m benchmarks.coherence DATA, where DATA holds the folder mars.
"""

import sys
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.rediscovery import triangulation
from benchmarks.studies import measured, options, space_for
from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.options import ClusterOptions
from terrasift.clusters.validity.external import external_indexes
from terrasift.ground.features.record import Features
from terrasift.ground.options import UnitOptions
from terrasift.ground.space.neighbours import connected_patches
from terrasift.ground.units.assign_units import assign_units
from terrasift.ground.units.record import Units
from terrasift.novelty.options import VerdictOptions
from terrasift.novelty.verdicts.judging import judge_clusters


@cache
def _mars(data: Path, version: int) -> tuple[Features, Units]:
    features, plan = measured(data / "mars/mola_8ppd.tif", version=version)
    geology = options(UnitOptions, geology=data / "mars/sim3292_rebuilt.gpkg")
    return features, assign_units(plan, features.site, geology)


def of_mars(
    data: Path, k: int, method: str = "kmeans", version: int = 2, **given: object
) -> dict[str, float]:
    """The share of neighbours in one cluster, the patches, NMI, and median stability."""
    features, units = _mars(data, version)
    chosen = options(
        ClusterOptions, version=version, clustering__methods=[method], clustering__k=[k], **given
    )
    clusters, _ = cluster_sites(features, space_for(features, version=version, **given), chosen, 1)
    no_map = Units.whole([], np.full(len(features), -1))
    verdicts = judge_clusters(features, no_map, clusters, options(VerdictOptions), 1)
    pairs, labels = triangulation(features.points), clusters.labels
    return {
        "neighbours": np.mean(labels[pairs[:, 0]] == labels[pairs[:, 1]]),
        "patches": connected_patches(pairs, labels).max() + 1,
        "nmi": external_indexes(labels, units.codes)["nmi"],
        "stability": np.median(verdicts.evidence.stability),
    }


def main(data: Path) -> None:
    """Print a line for each set-up, all at k = 7."""
    setups: dict[str, dict] = {
        "the defaults": {},
        "single sites, gmm": {"method": "gmm", "version": 1},
        "no texture": {"version": 1, "clustering__spatial": True},
        **{method: {"method": method} for method in ("gmm", "bisecting_kmeans", "ward")},
        **{f"segments of {km} km": {"segments__size_km": km} for km in (360, 440, 720, 900)},
    }
    for name, given in setups.items():
        found = of_mars(data, 7, **given).items()
        print(f"{name:<22}{'  '.join(f'{key} {value:.3g}' for key, value in found)}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
