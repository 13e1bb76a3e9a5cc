"""How often the verdicts are right, on synthetic tables whose truth is known.

Usage: python -m benchmarks.error_rates [--seeds N] [--first SEED] [--cores N] [WORD...]
Words choose the cases whose names hold them all.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd

from benchmarks import scenarios
from terrasift import Assessment, assess
from terrasift.runtime.workers import run_tasks

DEFAULT_FEATURES = 16
FEWER_K = {"clustering.k": [2, 3, 4, 5, 6]}
OPTIONS = {
    "mixture_units": ("gmm", FEWER_K | {"novelty.unit_model": "mixture"}),
    "guided_away": ("guided", FEWER_K | {"clustering.guidance": -1}),
    "guided_toward": ("guided", FEWER_K | {"clustering.guidance": 1}),
}


def any_distinct(found: Assessment) -> bool:
    """A discovery, which on structureless data is false."""
    return bool(found.novelty["distinct"].any())


def as_in_the_paper(found: Assessment) -> bool:
    """Two clusters confirm and the third is novel, while Rand's average hides it."""
    rand = found.indexes.query("chosen and `index` == 'rand'")["value"].item()
    return found.novelty["verdict"].tolist() == ["confirms", "confirms", "novel"] and rand > 0.9


def smallest_is_distinct(found: Assessment) -> bool:
    """Of three clusters, the smallest and no other."""
    return found.novelty["distinct"].tolist() == [False, False, True]


def finds_the_unmapped(found: Assessment) -> bool:
    """What is called novel is the demo's unmapped terrain, and some unit is confirmed."""
    verdicts, unmapped = found.novelty.set_index("cluster")["verdict"], found.sites["site"]
    novel = found.sites["cluster"].map(verdicts) == "novel"
    match = (novel & (unmapped == "unmapped")).sum() / (novel | (unmapped == "unmapped")).sum()
    return bool(match >= 0.5 and (verdicts == "confirms").any())


def has_verdicts(verdicts: list[str], found: Assessment) -> bool:
    """These, in any order."""
    return sorted(found.novelty["verdict"]) == sorted(verdicts)


@dataclass(frozen=True)
class Case:
    """Tables by seed, the outcome to count, the method, and any other settings."""

    table: Callable[[int], pd.DataFrame]
    outcome: Callable[[Assessment], bool]
    method: str = "gmm"
    options: dict[str, Any] = field(default_factory=dict)

    def settings(self, seed: int) -> dict[str, Any]:
        """What ``assess`` is given with this seed."""
        common = {"clustering.methods": [self.method], "novelty.power": False, "seed": seed}
        return common | self.options

    def holds(self, seed: int) -> bool:
        """Whether the outcome comes about with this seed."""
        table, settings = self.table(seed), self.settings(seed)
        if self.outcome is any_distinct:
            # Once two null planets match a cluster, 39 cannot bring its p-value down to 0.05.
            early = assess(table, classes="unit", settings=settings | {"novelty.replicates": 5})
            if not (early.novelty["p_value"] < 0.4).any():
                return False
        return self.outcome(assess(table, classes="unit", settings=settings))


def _cases() -> dict[str, Case]:
    cases = {}
    for d in (2, 5, DEFAULT_FEATURES):
        cases[f"true illustration {d}"] = Case(partial(scenarios.illustration, d), as_in_the_paper)
    for d in (5, DEFAULT_FEATURES):
        hidden = partial(scenarios.hidden_terrain, d)
        large = partial(scenarios.illustration, d, share=0.2)
        cases[f"true hidden_terrain {d}"] = Case(hidden, smallest_is_distinct)
        cases[f"true large_terrain {d}"] = Case(large, smallest_is_distinct)
    cases["true demo"] = Case(scenarios.demo_planet, finds_the_unmapped)
    cases["true subdivides"] = Case(
        partial(scenarios.three_groups, [0, 0, 1]),
        partial(has_verdicts, ["subdivides", "subdivides", "confirms"]),
    )
    cases["true merges"] = Case(
        scenarios.twin_classes, partial(has_verdicts, ["merges", "confirms"])
    )
    noises: dict[str, Callable[[int], pd.DataFrame]] = {"uniform_planet": scenarios.uniform_planet}
    for d in (5, DEFAULT_FEATURES):
        noises[f"correlated_field {d}"] = partial(scenarios.correlated_field, d)
        for kind in scenarios.NOISES + scenarios.HARDER_NOISES:
            noises[f"{kind} {d}"] = partial(scenarios.noise, kind, d)
    for name, table in noises.items():
        for method in ("gmm", "kmeans"):
            cases[f"false {name} {method}"] = Case(table, any_distinct, method)
    for name in ("round 5", "skewed 5", "flat 5", "correlated_field 5"):
        for label, (method, options) in OPTIONS.items():
            cases[f"option {name} {label}"] = Case(noises[name], any_distinct, method, options)
    return cases


CASES = _cases()


def main() -> None:
    """Print a line a case."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    for name, default in (("seeds", 40), ("first", 2000), ("cores", 2)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    seeds = [(seed,) for seed in range(options.first, options.first + options.seeds)]
    for name, case in CASES.items():
        if set(options.words) <= set(name.split()):
            count = sum(run_tasks(case.holds, seeds, options.cores))
            print(f"{name:<42}{count:>4} of {len(seeds)}", flush=True)


if __name__ == "__main__":
    main()
