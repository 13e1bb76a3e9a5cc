"""How long a user waits, as a share of another checkout's time in the same run.

Usage: python -m benchmarks.waiting DATA OTHER_CHECKOUT [--planet FOLDER] [--cores N] [CASE...]
The cases are demo, mars, paper and moon. With --planet, the synthetic planet is one too.
"""

import argparse
import json
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import geopandas as gpd

from benchmarks import planet
from benchmarks.timed_run import Timing, timed_run

PAPER = {
    "features": {"families": ["drainage", "relief", "roughness", "depressions", "landforms"]},
    "clustering": {"spatial": False},
}


class Checkouts:
    """Another checkout and this one, each with its own results and compiled code in ``folder``."""

    def __init__(self, folder: Path, other: Path, cores: int) -> None:
        self._folder, self._cores = folder, cores
        self._sources = {"other": other / "src", "this": Path(__file__).parents[1] / "src"}

    def time(
        self, work: str, study: dict, *words: str, afresh: bool = True, memory: bool = False
    ) -> list[Timing]:
        """Run the study with each, and print the share."""
        (self._folder / "study.yaml").write_text(json.dumps(study))
        timings = []
        for side, source in self._sources.items():
            if afresh:
                shutil.rmtree(self._folder / side, ignore_errors=True)
            own = {"PYTHONPATH": str(source), "NUMBA_CACHE_DIR": f"{self._folder}/{side}-compiled"}
            command = ["run", "study.yaml", "--out", side, *words]
            timings.append(timed_run(self._folder, command, os.environ | own, self._cores, memory))
        other, this = timings
        print(
            f"{work}: {this.seconds / other.seconds:.2f}, {this.seconds:.1f} s against "
            f"{other.seconds:.1f}; of CPU {this.cpu_seconds:.1f} s against {other.cpu_seconds:.1f}",
            flush=True,
        )
        return timings


def main() -> None:
    """Print a line a case."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("other", type=Path)
    parser.add_argument("cases", nargs="*", default=["demo", "mars", "paper", "moon"])
    parser.add_argument("--planet", type=Path)
    parser.add_argument("--cores", type=int, default=2)
    given = parser.parse_intermixed_args()
    data = given.data.resolve()
    mars = {"dem": f"{data}/mars/mola_8ppd.tif", "geology": f"{data}/mars/sim3292_rebuilt.gpkg"}
    with TemporaryDirectory() as scratch:
        checkouts = Checkouts(Path(scratch), given.other.resolve(), given.cores)
        # Every later case finds the kernels that this one compiles.
        checkouts.time("The first demo, compiling included", {})
        if "demo" in given.cases:
            checkouts.time("The demo", {})
        if "mars" in given.cases:
            checkouts.time("Mars, to the report", mars)
            checkouts.time("The same, with nothing to do", mars, afresh=False)
            edited = gpd.read_file(mars["geology"]).replace({"Unit": {"eNh": "mNh"}})
            edited.to_file(path := f"{scratch}/edited.gpkg")
            checkouts.time(
                "The same, with two units merged", mars | {"geology": path}, afresh=False
            )
        if "paper" in given.cases:
            checkouts.time("Single sites, to the verdicts", mars | PAPER, "--until", "novelty")
        if "moon" in given.cases:
            units = data / "moon_geology/ugm_23_groups"
            geology = {"path": f"{units}.tif", "legend": f"{units}.csv"}
            moon = {"dem": f"{data}/moon_fine/gld100_16ppd.tif", "geology": geology}
            checkouts.time("The Moon, to the report", moon)
        if given.planet:
            timings = checkouts.time(
                "The synthetic planet", planet.study(given.planet.resolve()), memory=True
            )
            other, this = (max(timing.peak_mb.values()) for timing in timings)
            print(f"    its largest job: {this:.0f} MB against {other:.0f}")


if __name__ == "__main__":
    main()
