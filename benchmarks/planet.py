"""Time and memory of a whole study: a synthetic planet in MOLA's 16 tiles at 128 pixels a degree.

Usage: python -m benchmarks.planet FOLDER
"""

import json
import shutil
import sys
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio
from rasterio import Affine
from rasterio.features import shapes
from scipy.ndimage import zoom
from shapely.geometry import shape

from benchmarks.scenarios import MARS
from benchmarks.timed_run import timed_run
from terrasift.inputs.coordinates import directions
from terrasift.inputs.demo.noise import fractal
from terrasift.inputs.rasters.dem import SYNTHETIC_TAG

ROWS, COLUMNS, PER_DEGREE, UNITS = 5632, 11520, 128, 40
# A tenth of the area between 88 S and 88 N.
TENTH = [0, -23.56, 90, 23.56]


def generate(folder: Path) -> None:
    """Broad relief, plus a repeating patch of fine relief whose height varies, and a map of it."""
    rng = np.random.default_rng(0)
    lon, lat = np.meshgrid(np.arange(1440) / 4, 88 - np.arange(704) / 4)
    broad, rough, patches = (fractal(directions(lon, lat), 1, 0.03, 0.9, rng) for _ in range(3))
    waves = np.hypot(*np.meshgrid(np.fft.rfftfreq(COLUMNS // 4), np.fft.fftfreq(ROWS // 2)))
    spectrum = np.exp(2j * np.pi * rng.random(waves.shape)) * np.maximum(waves, 0.01) ** -1.7
    fine = np.tile(np.fft.irfft2(spectrum).astype(np.float32), (2, 4))
    fine /= fine.std()
    for row, column in np.ndindex(4, 4):
        part = np.s_[176 * row : 176 * (row + 1), 360 * column : 360 * (column + 1)]
        base, height = (
            zoom(values[part].astype(np.float32), 32, order=1)
            for values in (2000 * broad, 60 * np.exp(0.8 * rough))
        )
        corner = Affine(1 / PER_DEGREE, 0, 90 * column, 0, -1 / PER_DEGREE, 88 - 44 * row)
        path = folder / f"synthetic_{row}{column}.tif"
        with rasterio.open(path, "w", "GTiff", COLUMNS, ROWS, 1, MARS, corner, "int16") as tile:
            tile.write((base + height * np.roll(fine, 977 * (row + column))).astype(np.int16), 1)
            tile.update_tags(**{SYNTHETIC_TAG: "Generated; not a real planet"})
    rank = np.argsort(np.argsort((rough + 0.3 * patches).ravel())).reshape(rough.shape)
    kinds = 5 * (rank * (UNITS // 5) // rank.size) + np.digitize(broad, [-1, -0.3, 0.3, 1])
    found = list(shapes(kinds.astype(np.uint8), transform=Affine(0.25, 0, 0, 0, -0.25, 88)))
    units = {"Unit": [f"U{value:.0f}" for _, value in found]}
    frame = gpd.GeoDataFrame(units, geometry=[shape(ring) for ring, _ in found], crs=MARS)
    frame.to_file(folder / "synthetic_map.gpkg")


def study(folder: Path) -> dict:
    """The planet's settings. It is generated if ``folder`` lacks it."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "synthetic_map.gpkg").exists():
        generate(folder)
    files = {"dem": f"{folder}/synthetic_??.tif", "geology": f"{folder}/synthetic_map.gpkg"}
    return files | {"sites": {"size_km": 30}}


def measure(folder: Path) -> None:
    """Print each step's seconds and megabytes for a tenth of the planet, and for all of it."""
    steps = {}
    for name, settings in (("tenth", {"region": TENTH}), ("whole", {})):
        settings |= study(folder)
        (folder / "study.yaml").write_text(json.dumps(settings))
        shutil.rmtree(folder / name, ignore_errors=True)
        timing = timed_run(folder, ["run", "study.yaml", "--out", name])
        features = timing.seconds_to(folder / name / "features.csv")
        sites = len((folder / name / "sites.csv").read_text().splitlines()) - 1
        print(f"{name}: {sites:,} sites, features in {features:.0f} s, all {timing.seconds:.0f} s")
        steps |= {(name, "s"): timing.rule_seconds, (name, "MB"): timing.peak_mb}
    table = pd.DataFrame(steps)
    table["growth", ""] = table["whole", "s"] / table["tenth", "s"]
    print(table.round(1).to_string())


if __name__ == "__main__":
    measure(Path(sys.argv[1]).resolve())
