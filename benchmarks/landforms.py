"""The accuracy, time and memory of `terrasift landforms`.

Usage: python -m benchmarks.landforms synthetic | tile | gale DATA | korolev DATA | craters DATA,
where DATA holds mars/mola_8ppd.tif, mars/craters_30_300km.csv and mars/regional/.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio
from rasterio.features import shapes
from scipy.spatial import KDTree
from shapely.geometry import shape

from benchmarks.studies import options
from terrasift.inputs.coordinates import directions
from terrasift.inputs.demo.noise import fractal
from terrasift.inputs.rasters.dem import SYNTHETIC_TAG
from terrasift.mapping.landforms.mapping import NODATA, LandformOptions, map_landforms, open_inputs

MARS, RADIUS_KM, STEP_DEG = "IAU_2015:49900", 3396.19, 1 / 128
KINDS = ("floor", "plain", "ridge", "wall")
FLOOR, PLAIN, RIDGE, WALL = range(4)


def synthetic_terrain(
    seed: int, shape: tuple[int, int] = (600, 900), north: float = 50
) -> tuple[np.ndarray, np.ndarray, rasterio.Affine]:
    """Heights, each cell's index in KINDS, and their place: craters and ridges on a rough plain.

    A crater's raised rim is wall inside its crest, and ridge outside it.
    """
    rng, grid = np.random.default_rng(seed), rasterio.Affine(STEP_DEG, 0, 10, 0, -STEP_DEG, north)
    row, column = np.indices(shape) + 0.5
    points = RADIUS_KM * directions(*(grid @ (column, row)))
    heights = 60 * fractal(points, 128, 1, 0.7, rng)
    kinds, taken = np.full(shape, PLAIN, np.uint8), np.zeros(shape, bool)
    for attempt in range(heights.size // 4000):
        centre = points[rng.integers(shape[0]), rng.integers(shape[1])]
        offset = points - centre
        if is_crater := attempt % 2:
            radius = rng.uniform(6, 18)
            r, depth = np.linalg.norm(offset, axis=-1) / radius, radius * rng.uniform(40, 80)
            relief = depth * np.interp(r, [0.6, 1, 1.3], [-0.75, 0.25, 0])
            kind, within = np.select([r < 0.6, r < 1], [FLOOR, WALL], RIDGE), r < 1.3
        else:
            axis = np.cross(centre, rng.normal(size=3))
            axis *= rng.uniform(15, 40) / np.linalg.norm(axis)
            along = np.clip(offset @ axis / (axis @ axis), -1, 1)
            r = np.linalg.norm(offset - along[..., None] * axis, axis=-1) / rng.uniform(2, 4)
            relief, kind, within = rng.uniform(100, 300) * (1 - r), np.full(shape, RIDGE), r < 1
        cut = within[[0, -1]].any() or within[:, [0, -1]].any()
        if not (taken & within).any() and not (is_crater and cut):
            heights[within] += relief[within]
            kinds[within], taken[within] = kind[within], True
    return np.rint(heights).astype(np.int16), kinds, grid


def write_dem(path: Path, heights: np.ndarray, grid: rasterio.Affine) -> Path:
    with rasterio.open(path, "w", "GTiff", *heights.shape[::-1], 1, MARS, grid, "int16") as raster:
        raster.write(heights, 1)
        raster.update_tags(**{SYNTHETIC_TAG: "Generated terrain"})
    return path


def write_labels(
    path: Path, kinds: np.ndarray, grid: rasterio.Affine, names: tuple[str, ...] = KINDS
) -> Path:
    """Polygons round the cells of each kind. Cells of NODATA are left unlabelled."""
    found = list(shapes(kinds, kinds != NODATA, transform=grid))
    classes = {"class": [names[int(value)] for _, value in found]}
    gpd.GeoDataFrame(classes, geometry=[shape(ring) for ring, _ in found], crs=MARS).to_file(path)
    return path


def mapped(dem: Path, labels: Path | None = None, **given: object):  # noqa: ANN201
    """The map, made in this process. ``a__b`` is the setting ``a.b``."""
    chosen = options(LandformOptions, dem=dem, **given)
    return map_landforms(open_inputs(chosen, labels), chosen)


def synthetic(folder: Path) -> None:
    """The west half is labelled. The east half checks the accuracy that the command reports."""
    rows = []
    for seed in range(100, 105):
        heights, kinds, grid = synthetic_terrain(seed, (600, 1800))
        west = np.arange(kinds.shape[1]) < kinds.shape[1] // 2
        labels = write_labels(folder / "labels.gpkg", np.where(west, kinds, NODATA), grid)
        found = mapped(write_dem(folder / "dem.tif", heights, grid), labels)
        right, truth = (found.classes == kinds + 1)[:, ~west], kinds[:, ~west]
        rows.append(["held-out labels", found.accuracy.overall[0], *found.legend["accuracy"]])
        rows.append(
            ["unlabelled half", right.mean(), *(right[truth == k].mean() for k in range(4))]
        )
    table = pd.DataFrame(rows, columns=["on", "all", *KINDS]).groupby("on")
    print(table.agg(["mean", "min"]).round(3).to_string())
    print("share of each kind:", np.bincount(kinds.ravel()) / kinds.size)


def korolev_zones(found) -> dict[str, np.ndarray]:  # noqa: ANN001
    """Rings about the crater's centre: model-labelled, from its radial profile."""
    centres = found.grid.placement.centres(*map(range, found.grid.shape))
    km = RADIUS_KM * np.linalg.norm(directions(*centres) - directions(164.58, 72.77), axis=-1)
    rings = {"mound": (0, 24), "wall": (30, 38), "rim": (40, 44), "plain": (70, np.inf)}
    return {
        name: found.classes[(km >= inner) & (km < outer) & (found.classes != NODATA)]
        for name, (inner, outer) in rings.items()
    }


def korolev(_: Path, data: Path) -> None:
    for seed in range(3):
        found = mapped(data / "mars/regional/korolev_128ppd.tif", seed=seed)
        zones = korolev_zones(found).items()
        table = pd.DataFrame({n: pd.Series(z).value_counts(normalize=True) for n, z in zones})
        print(f"seed {seed}\n{table.fillna(0).round(2).T.to_string()}")


def gale(_: Path, data: Path) -> None:
    for name in ("gale_ctx_a", "gale_ctx_b", "arsia_ctx"):
        found = mapped(data / f"mars/regional/{name}.tif")
        print(f"{name}: {(found.classes != NODATA).sum():,} cells, {len(found.polygons)} polygons")


def craters(folder: Path, data: Path) -> None:
    """Every cell from 60 S to 60 N is labelled by whether a catalogued crater's circle holds it."""
    dem, listed = data / "mars/mola_8ppd.tif", pd.read_csv(data / "mars/craters_30_300km.csv")
    with rasterio.open(dem) as raster:
        grid, (row, column) = raster.transform, np.indices(raster.shape) + 0.5
    cells = KDTree(RADIUS_KM * directions(*(grid @ (column, row))).reshape(-1, 3))
    centres = RADIUS_KM * directions(listed["LON_CIRC_IMG"], listed["LAT_CIRC_IMG"])
    kinds = np.ones(row.shape, np.uint8)
    kinds.flat[np.concatenate(cells.query_ball_point(centres, listed["DIAM_CIRC_IMG"] / 2))] = 0
    # Polygons that reach right round the body are cut, so that no edge is 180 degrees long.
    quarters = np.where(column // 720 % 2, kinds + 2, kinds).astype(np.uint8)
    labels = write_labels(folder / "labels.gpkg", quarters, grid, ("crater interior", "other") * 2)
    found = mapped(dem, labels, region=[0, -60, 360, 60], landforms__block_km=1000)
    print(found.legend.set_index("name").loc[:, "labelled_cells":].round(3).to_string())
    print(f"overall and interval: {np.round(found.accuracy.overall, 3)}")
    print(f"mapped shares: {found.legend['share'].round(3).tolist()}")


def tile(folder: Path) -> None:
    """A full MOLA tile from 44 to 88 N, of synthetic terrain repeated, with enclosed gaps."""
    heights, kinds, grid = synthetic_terrain(0, (704, 1440), north=88)
    heights = np.pad(heights, ((0, 5632 - 704), (0, 11520 - 1440)), "symmetric")
    kinds = np.pad(kinds, ((0, 704), (0, 1440)), "symmetric")
    heights[100::500, 100::500] = -32768
    write_dem(folder / "tile.tif", heights, grid)
    write_labels(folder / "labels.gpkg", kinds, grid)
    for extra in ([], ["--labels", "labels.gpkg"]):
        start = time.perf_counter()
        command = [sys.executable, "-m", "terrasift", "landforms", "--dem", "tile.tif", *extra]
        _, status, used = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
        print(
            f"{extra}: status {status}, {time.perf_counter() - start:.0f} s, "
            f"{used.ru_utime + used.ru_stime:.0f} s of processor, "
            f"peak {used.ru_maxrss * 1024 / 1e9:.2f} GB"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure = {each.__name__: each for each in (synthetic, gale, korolev, craters, tile)}[
            sys.argv[1]
        ]
        measure(Path(scratch), *map(Path, sys.argv[2:]))
