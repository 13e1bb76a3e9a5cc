"""Whether other seeds give the same significant findings on real ground.

Usage: python -m benchmarks.seeds DATA [--ground mars] [--seeds N] [--first SEED] [--cores N]
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.rediscovery import GROUNDS
from benchmarks.studies import measured, options, space_for
from terrasift.audit.options import KindOptions
from terrasift.audit.units import find_kinds
from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.options import ClusterOptions
from terrasift.ground.features.record import Features
from terrasift.ground.options import UnitOptions
from terrasift.ground.units.assign_units import assign_units
from terrasift.ground.units.record import Units
from terrasift.novelty.anomalies.finding import find_anomalies
from terrasift.novelty.nulls.fitting import fit_nulls
from terrasift.novelty.options import AnomalyOptions, VerdictOptions
from terrasift.novelty.verdicts.judging import judge_clusters


def findings(features: Features, units: Units, seed: int, cores: int) -> tuple[str, str]:
    """What is significant with this seed, and each test's least p-value and its null planets."""
    given = {"seed": seed, "novelty__power": False, "clustering__methods": ["kmeans"]}
    field = fit_nulls(features, space := space_for(features), units)
    clusters, _ = cluster_sites(features, space, options(ClusterOptions, **given), cores)
    judging, searching = options(VerdictOptions, **given), options(AnomalyOptions, **given)
    verdicts = judge_clusters(features, units, clusters, judging, cores, field)
    regions = find_anomalies(features, space, units, searching, cores, field).regions
    kinds = find_kinds(features, space, units, options(KindOptions, **given), cores, field)
    distinct = units.symbols(verdicts.comparison.nearest[verdicts.distinct])
    significant = [n for n, each in enumerate(regions, 1) if each.significant]
    split = units.symbols(np.unique(units.codes[kinds.kind > 1]))
    tests = (
        (verdicts.evidence.p_value, verdicts.evidence.null_planets),
        ([regions[0].p_value], [regions[0].null_planets]),
        (kinds.p_among_all, kinds.null_planets),
    )
    return (
        f"clusters like [{' '.join(distinct)}], anomalies {significant}, split [{' '.join(split)}]",
        ", ".join(f"{np.nanmin(p):.3f} of {np.nanmax(count):.0f}" for p, count in tests),
    )


def main() -> None:
    """Print a line a seed, and how many gave the commonest findings."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--ground", choices=GROUNDS, default="mars")
    for name, default in (("seeds", 10), ("first", 100), ("cores", 2)):
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    dem, path, legend = (name and given.data.resolve() / name for name in GROUNDS[given.ground])
    features, plan = measured(dem)
    geology = options(UnitOptions, geology={"path": path, "legend": legend})
    units, seen = assign_units(plan, features.site, geology), Counter()
    for seed in range(given.first, given.first + given.seeds):
        found, p_values = findings(features, units, seed, given.cores)
        seen[found] += 1
        print(f"seed {seed}: {found}; least p {p_values}", flush=True)
    print(f"{max(seen.values())} of {given.seeds} agree")


if __name__ == "__main__":
    main()
