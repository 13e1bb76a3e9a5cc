"""Tests that stop early, against tests on all 999 planets, with the null planets of real ground.

Usage: python -m benchmarks.stopping DATA [--ground mars] [--planets N] [--cores N]
A long run of the anomalies' null planets stands for the truth, and each test draws from it. A
finding is a null planet's best score, times a strength. So a strength of 1 gives false alarms.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binom

from benchmarks.rediscovery import GROUNDS, MappedGround
from terrasift.novelty.nulls.settling import Drawing
from terrasift.runtime.replicates import MOST_REPLICATES

LEVEL, TESTS, STRENGTHS = 0.05, 4000, (1, 1.1, 1.2, 1.4)
# On all the planets, a test passes if this upper tail of its interval is under the threshold.
FIXED_TAIL = 0.005


def rates(best: np.ndarray, strength: float, rng: np.random.Generator) -> dict[str, float]:
    """Both kinds of test meet the same findings and planets."""
    findings = strength * rng.choice(best, TESTS)
    reaches = rng.choice(best, (MOST_REPLICATES, TESTS)) >= findings
    true_p = (best[:, None] >= findings).mean(axis=0)
    p = Drawing(LEVEL).p_values(reaches)
    fixed = binom.cdf(reaches.sum(axis=0), MOST_REPLICATES, LEVEL) <= FIXED_TAIL
    return {
        "passes": ((p.value <= LEVEL) & ~p.borderline).mean(),
        "passes on all": fixed.mean(),
        "borderline": p.borderline.mean(),
        "interval holds": ((p.low <= true_p) & (true_p <= p.high)).mean(),
        "mean planets": p.null_planets.mean(),
    }


def main() -> None:
    """Print a line for each strength."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--ground", choices=GROUNDS, default="mars")
    parser.add_argument("--planets", type=int, default=2000)
    parser.add_argument("--cores", type=int, default=2)
    given = parser.parse_args()
    ground = MappedGround.of(given.data.resolve(), given.ground)
    best = ground.chance(given.planets, given.cores).best
    rng = np.random.default_rng(0)
    table = pd.DataFrame({strength: rates(best, strength, rng) for strength in STRENGTHS})
    print(table.T.round(3).to_string())


if __name__ == "__main__":
    main()
