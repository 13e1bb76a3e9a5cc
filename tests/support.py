"""Synthetic inputs, and the command line as a user calls it."""

import subprocess
import sys

import geopandas as gpd
import numpy as np
import rasterio
from rasterio import Affine

from terrasift.inputs.coordinates import directions
from terrasift.inputs.dem import open_tiles
from terrasift.inputs.demo.noise import fractal
from terrasift.inputs.mosaic import open_mosaics
from terrasift.sites.window import Window, cut_windows

MARS = "IAU_2015:49900"
RADIUS_M = 3_396_190.0


def terrasift(folder, *arguments, ok=True):
    done = subprocess.run(
        [sys.executable, "-m", "terrasift", *map(str, arguments)],
        cwd=folder,
        capture_output=True,
        text=True,
        check=False,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    return done


def pixel_centres(rows):
    """Longitude and latitude of a global grid from 0 E and 90 N."""
    centres = (np.arange(2 * rows) + 0.5) * 180 / rows
    return np.meshgrid(centres, 90 - centres[:rows])


def uniform_planet(rows, seed=0, longest_px=48, shortest_px=3, hurst=0.7):
    """Synthetic heights whose statistics are the same everywhere."""
    points = directions(*pixel_centres(rows)) * rows / np.pi
    return 500 * fractal(points, longest_px, shortest_px, hurst, np.random.default_rng(seed))


def write_raster(path, values, transform=None, crs=MARS, driver="GTiff", **options):
    """A raster, by default global from 0 E and 90 N."""
    bands = values.reshape(-1, *values.shape[-2:])
    count, rows, columns = bands.shape
    transform = transform or Affine(360 / columns, 0, 0, 0, -180 / rows, 90)
    with rasterio.open(
        path, "w", driver, columns, rows, count, crs, transform, values.dtype, **options
    ) as raster:
        raster.write(bands)
    return path


def write_part(path, heights, rows, columns, shift=0):
    """Some rows and columns of a global grid, with ``shift`` degrees added to its longitudes."""
    step = 180 / len(heights)
    corner = Affine(step, 0, columns.start * step + shift, 0, -step, 90 - rows.start * step)
    return write_raster(path, heights[rows, columns], corner)


def write_map(path, shapes, crs=MARS, field="Unit", **options):
    """Polygons from pairs of symbol and shape."""
    symbols, geometry = zip(*shapes, strict=True)
    gpd.GeoDataFrame({field: symbols}, geometry=list(geometry), crs=crs).to_file(path, **options)
    return path


def windows(paths, lon, lat, size_km=600, cells=20):
    with open_mosaics(open_tiles(paths)) as mosaics:
        window = Window(RADIUS_M, size_km, cells)
        return cut_windows(mosaics, window, np.array(lon, float), np.array(lat, float))
