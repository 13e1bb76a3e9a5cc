"""Synthetic inputs, and what else the tests of several packages need."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import geopandas as gpd
import numpy as np
import rasterio
from commands import terrasift as terrasift
from rasterio import Affine

from benchmarks.studies import measured
from terrasift.ground.features.table import features_table
from terrasift.ground.sites.window import Window, cut_windows
from terrasift.inputs.coordinates import directions
from terrasift.inputs.demo.noise import fractal
from terrasift.inputs.rasters.dem import open_tiles
from terrasift.inputs.rasters.mosaic import open_mosaics
from terrasift.inputs.rasters.raster import open_raster
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.record import RUN, WORK

MARS = "IAU_2015:49900"
RADIUS_M = 3_396_190.0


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


def write_part(path, heights, rows, columns, shift=0, **options):
    """Some rows and columns of a global grid, with ``shift`` degrees added to its longitudes."""
    step = 180 / len(heights)
    corner = Affine(step, 0, columns.start * step + shift, 0, -step, 90 - rows.start * step)
    return write_raster(path, heights[rows, columns], corner, **options)


def write_map(path, shapes, crs=MARS, field="Unit", **options):
    """Polygons from pairs of symbol and shape."""
    symbols, geometry = zip(*shapes, strict=True)
    gpd.GeoDataFrame({field: symbols}, geometry=list(geometry), crs=crs).to_file(path, **options)
    return path


def windows(paths, lon, lat, size_km=600, cells=20, crs=None):
    with open_mosaics(open_tiles(paths, crs)) as mosaics:
        window = Window(RADIUS_M, size_km, cells)
        return cut_windows(mosaics, window, np.array(lon, float), np.array(lat, float))


def all_heights(tile):
    with open_raster(Path(tile.path)) as dataset:
        return tile.heights_m(dataset, range(dataset.height), range(dataset.width))


def symbols_at(geology, *points):
    lon, lat = np.array(points, float).T
    return [geology.units[i].symbol if i >= 0 else None for i in geology.units_at(lon, lat)]


def features_of_study(dem, **given):
    """features.csv as a run would compute it, in this process. ``a__b`` is the setting ``a.b``."""
    return features_table(measured(dem, **given)[0]).set_index("site")


@contextmanager
def open_in_a_gis(path):
    """Another process holds a GeoPackage open, and keeps the edits that it is given in its log."""
    script = (
        "import sqlite3, sys\n"
        "gis = sqlite3.connect(sys.argv[1], isolation_level=None)\n"
        "for line in sys.stdin: print(gis.execute(line).fetchall(), flush=True)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, path], **pipes) as gis:

        def edit(statement):
            print(statement, file=gis.stdin, flush=True)
            assert gis.stdout.readline()

        edit("PRAGMA journal_mode=WAL")
        edit("SELECT count(*) FROM gpkg_contents")
        yield edit


def work_of(out, step):
    """The working folder that a step's published results came from."""
    names = ResultsFolder(out).entry(RUN).work
    return next(out / WORK / name for name in names if name.startswith(f"{step}-"))


def published(out):
    """The content of every file that a reader of a results folder sees."""
    files = (path for path in out.rglob("*") if path.is_file())
    names = (path.relative_to(out).as_posix() for path in files)
    hidden = (".", "logs/", "terrasift-previous/", "terrasift-record/")
    return {name: (out / name).read_bytes() for name in names if not name.startswith(hidden)}


def outlined_anomalies(found, features, units, names=None):
    """Drawn on the sites themselves."""
    from terrasift.audit.overlaps import whole_parcels
    from terrasift.ground.parcels.record import parcels_of_sites
    from terrasift.report.draw_outlines import Outliner

    shares = whole_parcels(units.codes, len(units.legend))
    return Outliner(features, parcels_of_sites(features), shares, names).anomalies(found)


def with_outlines(found):
    """Findings with the outlines of their sites."""
    from dataclasses import replace

    from terrasift.ground.parcels.record import parcels_of_sites
    from terrasift.report.draw_outlines import draw_outlines

    stores = found.units, found.clusters, found.anomalies, found.audit
    outlines = draw_outlines(found.features, parcels_of_sites(found.features), *stores)
    return replace(found, outlines=outlines)
