"""How long a user waits, as a share of release 0.1.0's time in the same run.

Usage: python -m benchmarks.waiting DATA [--planet FOLDER] [WORD...], in a clone.
Words choose the cases. With --planet, the synthetic planet at 128 pixels a degree is one too.
"""

import argparse
import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import planet
from benchmarks.first_release import first_release
from benchmarks.timed_run import Timing, timed_run


def show(work: str, old: float, new: float, target: float) -> None:
    """Print a share beside its target."""
    outcome = "met" if new / old <= target else "MISSED"
    print(f"{work}: {new / old:.2f} (target {target}, {outcome}); {new:.1f} s, was {old:.1f} s")


class Sides:
    """The first release and this one, each with its own results in ``folder``."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._environments = {"old": first_release(folder / "release"), "new": None}

    def run(self, study: dict, *words: str, afresh: bool = True) -> list[Timing]:
        """The old side's timing, then the new one's."""
        (self.folder / "study.yaml").write_text(json.dumps(study))
        timings = []
        for side, environment in self._environments.items():
            if afresh:
                shutil.rmtree(self.folder / side, ignore_errors=True)
            command = ["run", "study.yaml", "--out", side, *words]
            timings.append(timed_run(self.folder, command, environment))
        return timings

    def to_features(self, timings: list[Timing]) -> list[float]:
        """The seconds until each side had written its features."""
        sides = zip(self._environments, timings, strict=True)
        return [timing.seconds_to(self.folder / side / "features.csv") for side, timing in sides]


def main() -> None:
    """Print a line a case."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("words", nargs="*", default=["demo", "mars", "version-1", "moon"])
    parser.add_argument("--planet", type=Path)
    options = parser.parse_intermixed_args()
    data = options.data.resolve()
    mars = {"dem": f"{data}/mars/mola_8ppd.tif", "geology": f"{data}/mars/sim3292_rebuilt.gpkg"}
    with TemporaryDirectory() as scratch:
        sides = Sides(Path(scratch))
        # Each side compiles its kernels on its first run.
        sides.run({"novelty": {"replicates": 2}})
        if "demo" in options.words:
            show("The demo", *(t.seconds for t in sides.run({})), 0.8)
        if "mars" in options.words:
            show("Mars to the report", *(t.seconds for t in sides.run(mars)), 0.8)
            idle = [[t.seconds for t in sides.run(mars, afresh=False)] for _ in range(3)]
            show("Nothing to do", *map(min, *idle), 0.3)
        if "version-1" in options.words:
            timings = sides.run(mars | {"version": 1}, "--until", "novelty")
            show("Mars to the verdicts, version 1", *(t.seconds for t in timings), 0.5)
        if "moon" in options.words:
            timings = sides.run({"dem": f"{data}/moon_fine/gld100_16ppd.tif"})
            show("The Moon to the features", *sides.to_features(timings), 0.7)
            show("The Moon to the report", *(t.seconds for t in timings), 0.7)
        if options.planet:
            timings = sides.run(planet.study(options.planet.resolve()))
            show("The synthetic planet to the report", *(t.seconds for t in timings), 0.7)
            old, new = (max(t.peak_mb.values()) for t in timings)
            print(f"    its largest job: {new:.0f} MB (target 1,200), was {old:.0f} MB")


if __name__ == "__main__":
    main()
