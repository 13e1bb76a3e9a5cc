"""terrasift's speed beside its peers', on one core, once their answers are seen to agree.

Usage: python -m benchmarks.speed MOLA_DEM [--planet FOLDER]
The DEM is a global grid of at least 8 pixels a degree. With --planet, a synthetic planet at 128
pixels a degree is also generated in that folder (2 GB) and analysed on two cores.
"""

import argparse
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import rasterio
from sklearn.metrics import silhouette_score
from threadpoolctl import threadpool_limits

from benchmarks import peers, planet
from benchmarks.studies import options
from terrasift.clusters.kmeans import k_means
from terrasift.clusters.validity.internal import score, score_together
from terrasift.clusters.validity.pairs import sharing_a_pass
from terrasift.ground.features.compute_features import compute_features
from terrasift.ground.options import FeatureOptions
from terrasift.ground.sites.plan import Batch, Plan, choose_layout
from terrasift.ground.terrain.landforms import geomorphons
from terrasift.ground.terrain.routing import route
from terrasift.inputs.rasters.dem import open_tiles

SIDE, CELL_M = 256, 7400.0


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The least processor time of several runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def show(work: str, ours: float, theirs: dict[str, float]) -> None:
    """Print the ratio to the fastest peer."""
    ratio, each = min(theirs.values()) / ours, (f"{n} {t:.3g} s" for n, t in theirs.items())
    print(f"{work}: {ratio:.1f} times")
    print(f"    terrasift {ours:.3g} s, {', '.join(each)}", flush=True)


def agree(what: str, value: float, least: float) -> None:
    """Stop if two answers are less alike than they should be."""
    print(f"    agreement on {what}: {value:.3f}")
    if not value >= least:
        raise SystemExit(f"The answers differ: {what} should be at least {least}.")


def routing(grids: np.ndarray) -> None:
    """Each peer has its own way across lakes, so areas differ in them and downstream of them."""
    flow = route(grids)
    dry, theirs = flow.filled_m == grids, {}
    for name, peer in peers.ROUTERS.items():
        filled, areas = zip(*map(peer, grids), strict=True)
        theirs[name] = seconds(lambda peer=peer: list(map(peer, grids)))
        if filled[0] is not None:
            agree(f"{name}'s filling", (np.abs(filled - flow.filled_m) < 0.5).mean(), 1)
        else:
            agree(f"{name}'s areas", (np.array(areas) == flow.area_cells)[dry].mean(), 0.8)
    show("Fill, D8 and accumulation", seconds(partial(route, grids)), theirs)


def landforms(grids: np.ndarray) -> None:
    """With no flatness threshold, which whitebox applies in its own way."""
    rasters = [peers.whitebox_raster(grid, CELL_M) for grid in grids]
    ours = partial(geomorphons, grids, CELL_M, 10, np.full(len(grids), 1e-9))

    def theirs() -> np.ndarray:
        return np.array([peers.WHITEBOX.geomorphons(r, 10, 1e-7).to_numpy() for r in rasters])

    agree("forms", (ours() + 1 == theirs())[:, 12:-12, 12:-12].mean(), 0.9)
    show("Geomorphons", seconds(ours), {"whitebox-workflows": seconds(theirs, 2)})


def indexes() -> None:
    """On synthetic rows in six overlapping groups."""
    rng, names = np.random.default_rng(0), ["silhouette", "dunn"]
    x = rng.normal(size=(20_000, 12)) + rng.normal(size=(6, 12))[rng.integers(6, size=20_000)]
    sweep = [k_means(x, k, 3, rng)[1] for k in range(2, 12)]

    def ours() -> list[dict[str, float]]:
        runs = sharing_a_pass(sweep)
        return [s for run in runs for s in score_together(x, [sweep[i] for i in run], names)]

    found, theirs = [], []
    for labels in sweep:
        theirs.append(seconds(lambda n=labels: found.append(silhouette_score(x, n)), 1))
    error = np.abs([s["silhouette"] - peer for s, peer in zip(ours(), found, strict=True)]).max()
    agree("silhouettes", 1 - error, 1 - 1e-9)
    one = seconds(partial(score, x, sweep[4], names), 3)
    show("Silhouette and Dunn", one, {"scikit-learn's silhouette": min(theirs)})
    show("The same for ten partitions", seconds(ours, 2), {"scikit-learn": sum(theirs)})


def features(dem: Path) -> None:
    """terrasift computes all of its features, and the script only seven."""
    tiles = open_tiles([dem])
    layout = choose_layout(tiles, None)
    sites = layout.grid.starts[len(layout.grid.starts) // 2] + np.arange(500)
    lon, _ = layout.grid.centres(sites)
    sites = sites[(lon > 10) & (lon < 350)]
    batch = Batch([[site, site + 1] for site in sites], [0])
    ours = partial(compute_features, Plan(layout, tiles, {}), batch, options(FeatureOptions))
    theirs = partial(peers.straightforward_features, dem, layout, sites)
    table, found = theirs(), ours()
    own = pd.DataFrame(found.values.T, columns=[feature.name for feature in found.features])
    alike = table.corrwith(own[table.columns], method="spearman")
    for name, value in alike.items():
        # The peers have their own rules for crossing lakes and for what is flat.
        agree(f"the ranks of {name}", value, 0.4 if name in ("tau", "slope_share") else 0.9)
    show("DEM to features", seconds(ours), {"a script": seconds(theirs, 2)})


def main() -> None:
    """Print every ratio."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dem", type=Path)
    parser.add_argument("--planet", type=Path)
    options = parser.parse_args()
    with rasterio.open(options.dem) as dem:
        heights = dem.read(1).astype(np.float32)
    rows, columns = np.array(heights.shape) - SIDE
    corners = [(rows * i // 4, columns * j // 3) for i in (1, 2, 3) for j in (0, 1, 2)]
    grids = np.array([heights[r : r + SIDE, c : c + SIDE] for r, c in corners])
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    with threadpool_limits(1), peers.quiet():
        routing(grids)
        landforms(grids)
        indexes()
        features(options.dem)
    os.sched_setaffinity(0, cores)
    if options.planet:
        planet.measure(options.planet)


if __name__ == "__main__":
    main()
