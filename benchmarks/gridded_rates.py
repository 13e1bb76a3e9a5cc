"""How often a gridded study with the default settings is right, on synthetic planets.

Usage: python -m benchmarks.gridded_rates [--seeds N] [--first SEED] [--cores N] [--no-clusters]
[PLANET...]
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from benchmarks import planets
from benchmarks.studies import options, space_for
from terrasift.audit.options import KindOptions
from terrasift.audit.units import find_kinds
from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.options import ClusterOptions
from terrasift.novelty.anomalies.chance import jaccard
from terrasift.novelty.anomalies.finding import find_anomalies
from terrasift.novelty.nulls.fitting import fit_nulls
from terrasift.novelty.options import AnomalyOptions, VerdictOptions
from terrasift.novelty.verdicts.judging import judge_clusters
from terrasift.runtime.workers import run_tasks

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
    first_anomaly_is_planted: bool
    cluster_p: float = np.nan
    any_distinct: bool = False
    any_split: bool = False
    planted_is_distinct: bool = False
    planted_is_novel: bool = False
    verdicts: list[str] | None = None


def outcome(
    make: Callable[[int], planets.Planet], seed: int, with_clusters: bool = True, **given: object
) -> Outcome:
    """Of the stages that a run takes, without the power statement and the lesser methods."""
    planet, given = (
        make(seed),
        {"seed": seed, "novelty__power": False, "clustering__methods": ["kmeans"]} | given,
    )
    features, units, planted = planet.features, planet.units, np.flatnonzero(planet.planted)
    field = fit_nulls(features, space := space_for(features, **given), units)
    anomalies = find_anomalies(features, space, units, options(AnomalyOptions, **given), 1, field)
    found = Outcome(
        anomaly_p=anomalies.regions[0].p_value,
        any_significant=any(each.significant for each in anomalies.regions),
        first_anomaly_is_planted=jaccard(np.flatnonzero(anomalies.labels == 1), planted) >= 0.3,
    )
    if not with_clusters:
        return found
    clusters, _ = cluster_sites(features, space, options(ClusterOptions, **given), 1)
    verdicts = judge_clusters(features, units, clusters, options(VerdictOptions, **given), 1, field)
    kinds = find_kinds(features, space, units, options(KindOptions, **given), 1, field)

    def is_planted(which: np.ndarray) -> bool:
        rows = np.flatnonzero(np.isin(clusters.labels, verdicts.numbers[which]))
        return bool(which.any() and jaccard(rows, planted) >= 0.5)

    return replace(
        found,
        cluster_p=np.fmin.reduce(verdicts.evidence.p_value),
        any_distinct=bool(verdicts.distinct.any()),
        any_split=bool(kinds.kind.max() > 1),
        planted_is_distinct=is_planted(verdicts.distinct),
        planted_is_novel=is_planted(verdicts.verdict == "novel") and "confirms" in verdicts.verdict,
        verdicts=sorted(verdicts.verdict.tolist()),
    )


def counts(name: str, found: list[Outcome]) -> dict[str, float]:
    """What is reported of one kind of planet."""
    if name in VERDICTS:
        return {"right verdicts": sum(each.verdicts == VERDICTS[name] for each in found)}
    if name in PLANTED:
        first = sum(o.first_anomaly_is_planted and o.any_significant for o in found)
        of_anomalies = {"first anomaly, significant": first}
        of_clusters = {
            "distinct": sum(each.planted_is_distinct for each in found),
            "novel": sum(each.planted_is_novel for each in found),
        }
    else:
        of_anomalies = {
            "significant anomaly": sum(each.any_significant for each in found),
            "its mean p": np.mean([each.anomaly_p for each in found]),
        }
        of_clusters = {
            "distinct cluster": sum(each.any_distinct for each in found),
            "its mean least p": np.mean([each.cluster_p for each in found]),
            "a split unit": sum(each.any_split for each in found),
        }
    return of_anomalies | (of_clusters if found[0].verdicts else {})


def main() -> None:
    """Print a line for each kind of planet."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    for name, default in (("seeds", 40), ("first", 7000), ("cores", 2)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--no-clusters", action="store_true")
    given = parser.parse_args()
    for name, make in (STRUCTURELESS | PLANTED).items():
        if name in given.names or not given.names:
            seeds = range(given.first, given.first + given.seeds)
            tasks = [(make, seed, name in VERDICTS or not given.no_clusters) for seed in seeds]
            found = counts(name, run_tasks(outcome, tasks, given.cores)).items()
            print(
                f"{name:<18} of {given.seeds}: {'; '.join(f'{k} {v:.2g}' for k, v in found)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
