"""The cost of a study whose DEM comes in thousands of tiles, beside that of the same DEM whole.

Usage: python -m benchmarks.many_tiles DEM [--tiles N...] [--until STAGE]

Each study is a whole process, under the usual limit of 1,024 open files.
"""

import argparse
import resource
import subprocess
import sys
from itertools import pairwise, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import rasterio
from rasterio import Affine
from rasterio.windows import Window

OPEN_FILES = 1024


def cut_up(dem: Path, count: int, folder: Path) -> str:
    """Write about ``count`` square tiles, and give their glob."""
    folder.mkdir()
    with rasterio.open(dem) as whole:
        heights, side = whole.read(1), np.sqrt(whole.width * whole.height / count)
        cuts = (np.linspace(0, n, round(n / side) + 1).astype(int) for n in heights.shape)
        for rows, columns in product(*map(pairwise, cuts)):
            window = Window.from_slices(rows, columns)
            about = "GTiff", window.width, window.height, 1, whole.crs
            with rasterio.open(
                folder / f"{rows[0]:05}-{columns[0]:05}.tif",
                "w",
                *about,
                whole.transform @ Affine.translation(columns[0], rows[0]),
                heights.dtype,
                whole.nodata,
            ) as tile:
                tile.write(heights[window.toslices()], 1)
    return str(folder / "*.tif")


def cpu_seconds(dem: str, out: Path, until: str) -> float:
    """Of one study on one core, with all its processes."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = ["run", "--dem", dem, "--out", str(out), "--cores", "1"]
    command += ["--until", until] if until else []
    subprocess.run(
        [sys.executable, "-m", "terrasift", *command], check=True, stdout=subprocess.DEVNULL
    )
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    """Print each cost, and whether the features are those of the one file."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dem", type=Path)
    parser.add_argument("--tiles", type=int, nargs="+", default=[1089, 5000])
    parser.add_argument("--until", default="")
    given = parser.parse_args()
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, most))
    with TemporaryDirectory() as name:
        folder = Path(name)
        whole = cpu_seconds(str(given.dem.resolve()), folder / "whole", given.until)
        print(f"one file: {whole:.1f} s")
        for count in given.tiles:
            tiles, out = folder / f"tiles-{count}", folder / f"out-{count}"
            cost = cpu_seconds(cut_up(given.dem, count, tiles), out, given.until)
            a, b = (pd.read_csv(each / "features.csv") for each in (folder / "whole", out))
            same = a.shape == b.shape and np.allclose(a, b, rtol=1e-6, equal_nan=True)
            print(
                f"{len(list(tiles.iterdir())):,} tiles: {cost:.1f} s, {cost / whole:.2f} times as "
                f"much. The features {'are the same' if same else 'DIFFER'}."
            )


if __name__ == "__main__":
    main()
