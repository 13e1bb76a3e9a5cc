"""Counting a large catalogue, beside pandas reading the same file whole.

    python -m benchmarks.catalogue [--points 4000000 20000000]

The Mars crater database has 384,345 rows, so the first size is ten times the usual. The catalogue
is synthetic, and its counts are checked against those of the numbers that were written.
"""

import argparse
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import rasterio

from benchmarks.studies import options
from terrasift.ground.layers.measure_layers import measure_layers
from terrasift.ground.options import LayerOptions, PlanOptions
from terrasift.ground.sites.plan_sites import plan_sites

BINS, ROWS_PER_WRITE = [1, 2, 5, 16], 500_000


def write_catalogue(path: Path, count: int) -> list[int]:
    """Craters spread evenly over a body. Returns how many fall in each bin."""
    rng, counts = np.random.default_rng(0), np.zeros(len(BINS), dtype=int)
    with path.open("w") as stream:
        stream.write("lon,lat,diam_km\n")
        for start in range(0, count, ROWS_PER_WRITE):
            n = min(ROWS_PER_WRITE, count - start)
            lon, lat = rng.uniform(0, 360, n), np.degrees(np.arcsin(rng.uniform(-1, 1, n)))
            sizes = (1 + rng.pareto(1.8, n)).round(2)
            counts += np.histogram(sizes, [*BINS, np.inf])[0]
            cells = np.column_stack([lon, lat, sizes]).ravel().tolist()
            stream.write("%.4f,%.4f,%.2f\n" * n % tuple(cells))
    return counts.tolist()


def count(path: Path) -> list[int]:
    """The catalogue's features on Mars's 18,000 sites of 90 km, summed."""
    dem, corner = path.with_name("dem.tif"), rasterio.Affine(1 / 8, 0, 0, 0, -1 / 8, 90)
    with rasterio.open(dem, "w", "GTiff", 2880, 1440, 1, "IAU_2015:49900", corner, "int16"):
        pass  # Only its grid matters.
    layer = {"name": "craters", "path": path, "size_field": "diam_km", "bins": BINS}
    plan = plan_sites(options(PlanOptions, dem=dem, sites__size_km=90))
    found = measure_layers(plan, options(LayerOptions, layers=[layer]))
    return found.values.sum(axis=1).astype(int).tolist()


def read_with_pandas(path: Path) -> int:
    """The peer: no checks, and no counting."""
    return len(pd.read_csv(path))


def _costed(work: Callable[[Path], object], path: Path) -> tuple[object, float, float]:
    start = time.process_time()
    result = work(path)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return result, time.process_time() - start, peak_mb


def alone(work: Callable[[Path], object], path: Path) -> tuple[object, float, float]:
    """The result, seconds of CPU and peak MB, in a process of its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_costed, work, path).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, nargs="+", default=[4_000_000, 20_000_000])
    print("| Points | CPU, s | Times pandas's reading | Peak memory, MB |\n|---|---|---|---|")
    for points in parser.parse_args().points:
        with TemporaryDirectory() as folder:
            expected = write_catalogue(path := Path(folder, "craters.csv"), points)
            (found, seconds, peak_mb), peer = alone(count, path), alone(read_with_pandas, path)
        if found != expected:
            raise SystemExit(f"Counted {found}, and not {expected}.")
        print(f"| {points:,} | {seconds:.1f} | {seconds / peer[1]:.1f} | {peak_mb:,.0f} |")


if __name__ == "__main__":
    main()
