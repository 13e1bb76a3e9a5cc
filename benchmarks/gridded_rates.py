"""How often a gridded study with the default settings is right, on synthetic planets.

Usage: python -m benchmarks.gridded_rates [--seeds N] [--first SEED] [--cores N] [PLANET...]
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from benchmarks import planets
from benchmarks.studies import options, space_for
from terrasift.findings.anomalies.chance import jaccard
from terrasift.runtime.workers import run_tasks
from terrasift.stages.cluster_sites import cluster_sites
from terrasift.stages.find_anomalies import find_anomalies
from terrasift.stages.fit_nulls import fit_nulls
from terrasift.stages.judge_clusters import judge_clusters
from terrasift.stages.options import AnomalyOptions, ClusterOptions, VerdictOptions

STRUCTURELESS: dict[str, Callable[[int], planets.Planet]] = {
    "fractal": planets.fractal_planet,
    "swelling": partial(planets.fractal_planet, swell=0.3),
    "cratered": planets.cratered_planet,
    "sparsely_cratered": partial(planets.cratered_planet, craters=7000, widest_sites=3),
    "smooth_fields": planets.smooth_fields,
}
PLANTED: dict[str, Callable[[int], planets.Planet]] = {
    "rough_patch": planets.rough_patch,
    "demo": planets.demo_planet,
    "illustration": planets.illustration,
    "hidden_terrain": partial(planets.illustration, astride=False, separation_sd=5),
    "large_terrain": partial(planets.illustration, share=0.2),
    "subdivides": partial(planets.three_provinces, units=[0, 0, 1], terrains=[0, 1, 2]),
    "merges": partial(planets.three_provinces, units=[0, 1, 2], terrains=[0, 0, 1]),
}
VERDICTS = {
    "subdivides": ["confirms", "subdivides", "subdivides"],
    "merges": ["confirms", "merges"],
}


@dataclass(frozen=True)
class Outcome:
    """The least p of any anomaly and of any cluster, and what became of a planted terrain."""

    anomaly_p: float
    any_significant: bool
    cluster_p: float
    any_distinct: bool
    first_anomaly_is_planted: bool
    planted_is_distinct: bool
    planted_is_novel: bool
    verdicts: list[str]


def outcome(make: Callable[[int], planets.Planet], seed: int, **given: object) -> Outcome:
    """Of the stages that a run takes, without the power statement and the lesser methods."""
    planet, given = (
        make(seed),
        {"seed": seed, "novelty__power": False, "clustering__methods": ["kmeans"]} | given,
    )
    features, units, planted = planet.features, planet.units, np.flatnonzero(planet.planted)
    space = space_for(features, **given)
    clusters, _ = cluster_sites(features, space, options(ClusterOptions, **given), 1)
    field = fit_nulls(features, space, units)
    verdicts = judge_clusters(features, units, clusters, options(VerdictOptions, **given), 1, field)
    anomalies = find_anomalies(features, space, units, options(AnomalyOptions, **given), 1, field)

    def is_planted(which: np.ndarray) -> bool:
        rows = np.flatnonzero(np.isin(clusters.labels, verdicts.numbers[which]))
        return bool(which.any() and jaccard(rows, planted) >= 0.5)

    return Outcome(
        anomalies.regions[0].p_value,
        anomalies.regions[0].significant,
        np.fmin.reduce(verdicts.evidence.p_value),
        bool(verdicts.distinct.any()),
        jaccard(np.flatnonzero(anomalies.labels == 1), planted) >= 0.3,
        is_planted(verdicts.distinct),
        is_planted(verdicts.verdict == "novel") and "confirms" in verdicts.verdict,
        sorted(verdicts.verdict.tolist()),
    )


def counts(name: str, found: list[Outcome]) -> dict[str, float]:
    """What is reported of one kind of planet."""
    if name in VERDICTS:
        return {"right verdicts": sum(each.verdicts == VERDICTS[name] for each in found)}
    if name in PLANTED:
        return {
            "first anomaly, significant": sum(
                o.first_anomaly_is_planted and o.any_significant for o in found
            ),
            "distinct": sum(each.planted_is_distinct for each in found),
            "novel": sum(each.planted_is_novel for each in found),
        }
    return {
        "significant anomaly": sum(each.any_significant for each in found),
        "its mean p": np.mean([each.anomaly_p for each in found]),
        "distinct cluster": sum(each.any_distinct for each in found),
        "its mean least p": np.mean([each.cluster_p for each in found]),
    }


def main() -> None:
    """Print a line for each kind of planet."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    for name, default in (("seeds", 40), ("first", 2000), ("cores", 2)):
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    for name, make in (STRUCTURELESS | PLANTED).items():
        if name in given.names or not given.names:
            tasks = [(make, seed) for seed in range(given.first, given.first + given.seeds)]
            found = counts(name, run_tasks(outcome, tasks, given.cores)).items()
            print(
                f"{name:<18} of {given.seeds}: {'; '.join(f'{k} {v:.2g}' for k, v in found)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
