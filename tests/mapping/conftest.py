import shutil

import numpy as np
import pytest
from gis import a_gis, command
from rasterio import Affine
from scipy.ndimage import gaussian_filter
from support import terrasift, write_raster

POINTS = "lon,lat,Unit\n" + "".join(
    f"{lon},{lat},{unit}\n"
    for lon, unit in ((10.6, "Ap"), (12, "Hr"), (13.4, "Nc"))
    for lat in (43.5, 44.5, 45.5, 46.5)
)


@pytest.fixture(scope="session")
def belts_run(tmp_path_factory):
    """Synthetic ground from 10 to 14 E and 43 to 47 N: three belts, and a gap in the last."""
    folder = tmp_path_factory.mktemp("belts")
    noise = gaussian_filter(np.random.default_rng(0).normal(size=(180, 180)), 1)
    heights = noise * np.repeat([20, 150, 900], 60) + np.linspace(0, 900, 180)
    heights[28:43, 150:170] = np.nan
    place = Affine(4 / 180, 0, 10, 0, -4 / 180, 47)
    write_raster(folder / "dem.tif", heights.astype(np.float32), place, nodata=np.nan)
    terrasift(folder, "run", "--dem", "dem.tif", "--until", "features", "--out", "study")
    shutil.rmtree(folder / "study/.terrasift")
    (folder / "points.csv").write_text(POINTS)
    shutil.copytree(folder / "study", folder / "measured")
    command(folder, "draft", "study", "--labels", "points.csv", "--ask", 3)
    return folder


@pytest.fixture
def belts(belts_run, tmp_path, monkeypatch):
    """A copy to edit: ``study`` has a first draft, and ``measured`` none. No page is drawn."""
    monkeypatch.setattr("terrasift.mapping.export.files.write_draft_page", lambda *given: None)
    monkeypatch.setattr("terrasift.pages.gis.geotiff.PIXELS_ACROSS", (64, 64))
    shutil.copytree(belts_run, tmp_path, dirs_exist_ok=True)
    return tmp_path


@pytest.fixture
def gis():
    with a_gis() as program:
        yield program
