"""From releasing the mouse to the redrawn view, in Chromium, and how soon the page opens.

Usage: python -m benchmarks.live_latency DATA [--studies DIR] [--planet FOLDER] [--actions N]

Mars begins with 1,000 random labels, and then with 1,000 strokes. ``--planet`` adds the synthetic
planet of ``benchmarks.planet`` with 1,000 labels; it is made in that folder if it is not there.

The mapper clicks and strokes in turn, each time with another unit than the ground has, and as often
as not while a whole draft is being made. The clock runs in the page, and stops at the first frame
after the draft shows the new unit within two pixels of the mark. ``longest task`` is the most that
the page ever kept the pen waiting; a browser reports none under 50 ms.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from benchmarks import planet
from benchmarks.drafts import FIRST_SEED, STROKES, Mapper
from benchmarks.live_page import HAS_GROUND, Hand, chromium, served
from terrasift import run
from terrasift.inputs.maps.geology import open_map
from terrasift.study.saved_ground import body_of_study
from terrasift.study.saved_study import SavedStudy

LABELS, STROKE_PIXELS, PAUSE_S = 1000, 60, (0.1, 1.2)
WATCH = """async () => {
    const { unitAt } = await import("./static/draft.js");
    const units = await import("./static/units.js");
    const { state } = await import("./static/link.js");
    const map = document.querySelector("#map"), box = map.getBoundingClientRect();
    const unitUnder = (x, y) => {
        const { left, top, pixel } = JSON.parse(map.dataset.frame);
        return unitAt([left + (x - box.x) * pixel, top - (y - box.y) * pixel]);
    };
    window.timed = { waits: [], tasks: [0], path: [] };
    window.otherKey = (path) => {
        const steps = [-2, 0, 2];
        timed.path = path.flatMap(([x, y]) => steps.flatMap((i) => steps.map((j) => [x + i, y + j])));
        const there = timed.path.map(([x, y]) => unitUnder(x, y));
        return String(1 + state.units.findIndex((unit) => !there.includes(unit.symbol)));
    };
    new PerformanceObserver((found) => timed.tasks.push(...found.getEntries().map((t) => t.duration)))
        .observe({ type: "longtask" });
    let released = 0;
    addEventListener("pointerup", (event) => (released = event.timeStamp), true);
    new MutationObserver(() => {
        if (!released || !timed.path.some(([x, y]) => unitUnder(x, y) === units.chosen)) return;
        const since = released;
        released = 0;
        requestAnimationFrame(() => setTimeout(() => timed.waits.push(performance.now() - since)));
    }).observe(document.querySelector("#draft"), { attributeFilter: ["data-painted"] });
}"""  # noqa: E501


def timed(study: SavedStudy, labels: list, actions: int, zooms: int) -> dict[str, float]:
    """On a map that is opened for the second time, so that its labels have been read."""
    with TemporaryDirectory() as out, chromium() as page:
        units, shapes = zip(*labels, strict=True)
        table = gpd.GeoDataFrame(
            {"Unit": units}, geometry=[*shapes], crs=body_of_study(study).crs()
        )
        table.to_file(file := Path(out, "labels.gpkg"))
        with served(study.folder, "--out", out, "--labels", file):
            pass
        hand, started = Hand(page), time.perf_counter()
        with served(study.folder, "--out", out) as (address, _):
            hand.go(address)
            hand.wait(HAS_GROUND)
            found = {"opens, s": time.perf_counter() - started}
            hand.wait()
            found["drafted, s"] = time.perf_counter() - started
            for _ in range(zooms):
                hand.click(".leaflet-control-zoom-in")
                time.sleep(1)
            hand.wait(HAS_GROUND)
            page.evaluate(WATCH)
            draw(hand, actions)
            started = time.perf_counter()
            hand.wait()
            found["settles, s"] = time.perf_counter() - started
            waits, tasks = hand.value("[timed.waits, timed.tasks]")
    ms = {"median": np.median(waits), "95%": np.percentile(waits, 95), "longest task": max(tasks)}
    return {f"{name}, ms": round(value) for name, value in ms.items()} | found


def draw(hand: Hand, actions: int) -> None:
    """In the middle of the view."""
    rng = np.random.default_rng(FIRST_SEED)
    for action in range(actions):
        start, turn = rng.uniform((450, 330), (1150, 560)), rng.uniform(0, 2 * np.pi)
        along = np.linspace(0, STROKE_PIXELS, 12 if action % 2 else 1)[:, None]
        path = (start + along * (np.cos(turn), np.sin(turn))).round()
        hand.press(hand.value(f"otherKey({path.tolist()})"))
        hand.trace(path)
        time.sleep(rng.uniform(*PAUSE_S))
        hand.wait(f"timed.waits.length > {action}")


def on_synthetic_planet(folder: Path) -> tuple[SavedStudy, list]:
    """Its study, and random labels from its map."""
    settings = planet.study(folder)
    if not (folder / "study/features.nc").exists():
        run(dem=settings["dem"], sites=settings["sites"], out=folder / "study", until="features")
    rng, mapped = np.random.default_rng(FIRST_SEED), open_map(Path(settings["geology"]))
    lon, lat = rng.uniform(0, 360, LABELS), np.degrees(np.arcsin(rng.uniform(-0.99, 0.99, LABELS)))
    units = [mapped.units[unit].symbol for unit in mapped.units_at(lon, lat)]
    return SavedStudy(folder / "study"), list(zip(units, shapely.points(lon, lat), strict=True))


def main() -> None:
    """Print a row for each case."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--studies", type=Path, help="Keeps the study of Mars between runs.")
    parser.add_argument("--planet", type=Path)
    parser.add_argument("--actions", type=int, default=60)
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        mars = Mapper.of(given.data, "mars", given.studies or Path(scratch))
        rng = np.random.default_rng(FIRST_SEED)
        strokes = [stroke for _ in range(LABELS // STROKES) for stroke in mars.strokes(rng)]
        cases = {
            "Mars, 1,000 labels": (mars.study, mars.points(LABELS, rng), given.actions, 0),
            "Mars, 1,000 strokes": (mars.study, strokes, given.actions, 0),
        }
        if given.planet:
            cases["Synthetic planet"] = (
                *on_synthetic_planet(given.planet.resolve()),
                given.actions,
                4,
            )
        found = {name: timed(*case) for name, case in cases.items()}
    print(pd.DataFrame(found).T.round(1).to_string())


if __name__ == "__main__":
    main()
