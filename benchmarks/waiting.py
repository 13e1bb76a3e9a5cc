"""How long a user waits, as a share of another checkout's time in the same run.

Usage: python -m benchmarks.waiting DATA OTHER_CHECKOUT [--planet FOLDER] [--cores N] [--repeats N]
                                    [CASE...]
The cases are demo, mars, paper and moon. With --planet, the synthetic planet is one too, and the
case borderline then adds its anomalies with one planted. Each checkout runs its own workflow, in
its own .venv if it has one.
"""

import argparse
import json
import os
import shutil
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import geopandas as gpd
import pandas as pd

from benchmarks import borderline, planet
from benchmarks.timed_run import Timing, timed_run

PAPER = {
    "features": {"families": ["drainage", "relief", "roughness", "depressions", "landforms"]},
    "clustering": {"spatial": False},
}
# What a faster checkout must leave as it was: a file, and its columns or else all of them.
RESULTS = {
    "features": ("features.csv", None),
    "clusters": ("sites.csv", ["site", "cluster"]),
    "distances": ("distances.csv", ["cluster", "unit", "distance"]),
    "verdicts": ("novelty.csv", ["cluster", "verdict"]),
}


class Checkouts:
    """Another checkout and this one, each with its own results and compiled code in ``folder``."""

    def __init__(self, folder: Path, other: Path, cores: int) -> None:
        self._folder = folder
        self._cores = cores
        self._roots = {"other": other, "this": Path(__file__).parents[1]}
        self._seconds: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def time(
        self, work: str, study: dict, *words: str, afresh: bool = True, memory: bool = False
    ) -> list[Timing]:
        """Run the study with each, and print the share."""
        (self._folder / "study.yaml").write_text(json.dumps(study))
        timings = []
        for side in self._roots:
            if afresh:
                shutil.rmtree(self._folder / side, ignore_errors=True)
            command = ["run", "study.yaml", "--out", side, *words]
            python, environment = self._interpreter(side)
            timings.append(
                timed_run(self._folder, command, environment, self._cores, memory, python)
            )
        self._note(work, *((each.seconds, each.cpu_seconds) for each in timings))
        return timings

    def time_borderline(self) -> None:
        """The anomalies of the last study, on one core, with one planted so as to be borderline."""
        folder = self._folder / "borderline"
        folder.mkdir()
        borderline.plant(self._folder / "this", folder)
        timings = (borderline.timed(root, folder) for root in self._roots.values())
        self._note("Its anomalies, with one borderline", *timings)

    def compare(self) -> None:
        """Print which of the last study's results are the same in both, to the last digit."""
        said = []
        for name, (file, columns) in RESULTS.items():
            other, this = (
                pd.read_csv(self._folder / side / file, dtype=str) for side in self._roots
            )
            # The order of the rows of verdicts follows their p-values, which may move.
            columns = columns or list(other)
            other, this = (
                t[columns].sort_values(columns).to_csv(index=False) for t in (other, this)
            )
            said.append(f"{name} {'equal' if other == this else 'DIFFER'}")
        print(f"    {', '.join(said)}", flush=True)

    def table(self) -> str:
        """For each work, the median share and the median times."""
        lines = ["| Work | Share | This, s | Other, s |", "|---|---|---|---|"]
        for work, pairs in self._seconds.items():
            share = median(this / other for other, this in pairs)
            other, this = map(median, zip(*pairs, strict=True))
            lines.append(f"| {work} | {share:.2f} | {this:.1f} | {other:.1f} |")
        return "\n".join(lines)

    def _interpreter(self, side: str) -> tuple[str, dict[str, str]]:
        own = self._roots[side] / ".venv/bin/python"
        variables = {
            "PYTHONPATH": str(self._roots[side] / "src"),
            "NUMBA_CACHE_DIR": f"{self._folder}/{side}-compiled",
        }
        return str(own) if own.exists() else sys.executable, os.environ | variables

    def _note(self, work: str, other: tuple[float, float], this: tuple[float, float]) -> None:
        """Each side's seconds are by the clock, and of CPU."""
        self._seconds[work].append((other[0], this[0]))
        print(
            f"{work}: {this[0] / other[0]:.2f}, {this[0]:.1f} s against {other[0]:.1f}; "
            f"of CPU {this[1]:.1f} s against {other[1]:.1f}",
            flush=True,
        )


def time_cases(checkouts: Checkouts, cases: list[str], data: Path, scratch: Path) -> None:
    """Each once."""
    mars = {"dem": f"{data}/mars/mola_8ppd.tif", "geology": f"{data}/mars/sim3292_rebuilt.gpkg"}
    if "demo" in cases:
        checkouts.time("The demo", {})
        checkouts.compare()
    if "mars" in cases:
        checkouts.time("Mars, to the report", mars)
        checkouts.compare()
        checkouts.time("The same with nothing to do", mars, afresh=False)
        edited = scratch / "edited.gpkg"
        gpd.read_file(mars["geology"]).replace({"Unit": {"eNh": "mNh"}}).to_file(edited)
        checkouts.time(
            "The same after a change of map", mars | {"geology": str(edited)}, afresh=False
        )
    if "paper" in cases:
        checkouts.time("Single sites, to the verdicts", mars | PAPER, "--until", "novelty")
    if "moon" in cases:
        units = data / "moon_geology/ugm_23_groups"
        geology = {"path": f"{units}.tif", "legend": f"{units}.csv"}
        moon = {"dem": f"{data}/moon_fine/gld100_16ppd.tif", "geology": geology}
        checkouts.time("The Moon, to the report", moon)


def time_planet(checkouts: Checkouts, folder: Path) -> None:
    """The synthetic planet, with its largest job."""
    timings = checkouts.time("The synthetic planet", planet.study(folder), memory=True)
    for side, timing in zip(("other", "this"), timings, strict=True):
        rule = max(timing.peak_mb, key=timing.peak_mb.__getitem__)
        print(f"    the largest job of {side}: {rule}, {timing.peak_mb[rule]:.0f} MB")
    checkouts.compare()


def main() -> None:
    """Print a line a run, and then the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("other", type=Path)
    parser.add_argument("cases", nargs="*", default=["demo", "mars", "paper", "moon"])
    parser.add_argument("--planet", type=Path)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=1, help="Of all but the planet.")
    given = parser.parse_intermixed_args()
    with TemporaryDirectory() as scratch:
        checkouts = Checkouts(Path(scratch), given.other.resolve(), given.cores)
        # Every later case finds the kernels that this one compiles.
        checkouts.time("The first demo, compiling included", {})
        for _ in range(given.repeats):
            time_cases(checkouts, given.cases, given.data.resolve(), Path(scratch))
        if given.planet:
            time_planet(checkouts, given.planet.resolve())
            if "borderline" in given.cases:
                checkouts.time_borderline()
        print(checkouts.table())


if __name__ == "__main__":
    main()
