"""The same work done with other packages. Install them with: pip install ".[peers]"."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import numpy as np
import pandas as pd
import pyflwdir
import rasterio
import richdem
import topotoolbox
import whitebox_workflows
from rasterio import Affine
from rasterio.warp import Resampling, reproject

from terrasift.ground.sites.plan import Layout

SCRATCH = TemporaryDirectory()
WHITEBOX = whitebox_workflows.WbEnvironment()


@contextmanager
def quiet() -> Iterator[None]:
    """Hide the progress bars that richdem's compiled code prints."""
    kept = os.dup(2)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)


def _richdem(heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    grid = richdem.rdarray(heights, no_data=-9999, geotransform=(0, 1, 0, 0, 0, -1))
    filled = richdem.FillDepressions(grid, epsilon=True)
    return np.asarray(filled), np.asarray(richdem.FlowAccumulation(filled, method="D8"))


def _topotoolbox(heights: np.ndarray) -> tuple[None, np.ndarray]:
    grid = topotoolbox.GridObject()
    grid.z, grid.cellsize = heights, 1.0
    return None, topotoolbox.FlowObject(grid).flow_accumulation().z


def _pyflwdir(heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    filled, directions = pyflwdir.dem.fill_depressions(heights)
    return filled, pyflwdir.from_array(directions, "d8", check_ftype=False).upstream_area()


# Each gives the filled surface, if it keeps one, and the contributing area.
ROUTERS: dict[str, Callable[[np.ndarray], tuple[np.ndarray | None, np.ndarray]]] = {
    "richdem2": _richdem,
    "topotoolbox": _topotoolbox,
    "pyflwdir": _pyflwdir,
}


def whitebox_raster(heights: np.ndarray, cell_m: float) -> whitebox_workflows.Raster:
    """A grid in whitebox's own memory."""
    grid = {"transform": Affine(cell_m, 0, 0, 0, -cell_m, 0), "crs": "EPSG:3857", "count": 1}
    path = Path(SCRATCH.name, f"{uuid4()}.tif")
    with rasterio.open(path, "w", "GTiff", *heights.shape[::-1], dtype="float32", **grid) as file:
        file.write(heights, 1)
    return whitebox_workflows.Raster.from_numpy(
        heights.astype(float), WHITEBOX.read_raster(str(path))
    )


def straightforward_features(dem: Path, layout: Layout, sites: np.ndarray) -> pd.DataFrame:
    """Some of terrasift's features, as a short script would compute them: a site at a time."""
    cells, size_m, rows = layout.cells, 1000 * layout.size_km, []
    base = whitebox_raster(np.zeros((cells, cells), np.float32), size_m / cells)
    with rasterio.open(dem) as source:
        for lon, lat in zip(*layout.grid.centres(sites), strict=True):
            local = f"+proj=aeqd +lon_0={lon} +lat_0={lat} +R={layout.body.radius_m}"
            z, around = _warp(source, local, size_m, cells), _warp(source, local, 3 * size_m, 36)
            filled, area = _richdem(z)
            slope = np.hypot(*np.gradient(z, size_m / cells))[1:-1, 1:-1]
            flat_deg = float(np.degrees(np.arctan(np.median(slope) / 2)))
            raster = whitebox_workflows.Raster.from_numpy(z.astype(float), base)
            forms = WHITEBOX.geomorphons(raster, cells // 6, flat_deg).to_numpy()
            least = np.geomspace(2, cells, 8).round()
            exceeding = np.log([max((area >= a).sum(), 1) for a in least])
            rows.append(
                {
                    "elevation_m": z.mean(),
                    "relief_m": np.ptp(z),
                    "slope_deg": np.degrees(np.arctan(np.median(slope))),
                    "regional_relief_m": np.ptp(np.quantile(around, [0.25, 0.75])),
                    "flooded_share": (filled > z + 0.01).mean(),
                    "tau": -np.polyfit(np.log(least), exceeding, 1)[0],
                    "slope_share": (forms == 6).sum() / (forms > 0).sum(),
                }
            )
    return pd.DataFrame(rows)


def _warp(source: rasterio.DatasetReader, crs: str, size_m: float, cells: int) -> np.ndarray:
    heights = np.empty((cells, cells), np.float32)
    corner = Affine(size_m / cells, 0, -size_m / 2, 0, -size_m / cells, size_m / 2)
    target = {"dst_transform": corner, "dst_crs": crs, "resampling": Resampling.cubic}
    reproject(rasterio.band(source, 1), heights, **target)
    return heights
