"""What is refused before any work, and what gets a note and a result."""

import numpy as np
import pandas as pd
import pytest
from rasterio import Affine
from shapely import box
from support import features_of_study, terrasift, uniform_planet, write_map, write_raster

from terrasift import assess
from terrasift.cli.main import main

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

CORNER, MOON = Affine(0.25, 0, 0, 0, -0.25, 25), "IAU_2015:30100"
QUICK = {"novelty.replicates": 1, "novelty.power": False, "novelty.resamples": 5}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, heights = tmp_path_factory.mktemp("inputs"), uniform_planet(100).astype(np.float32)
    dem = write_raster(folder / "dem.tif", heights, CORNER)
    (folder / "cut.tif").write_bytes(dem.read_bytes()[:-5000])
    (folder / "empty.tif").touch()
    write_raster(folder / "bare.tif", heights, Affine.identity(), crs=None)
    write_raster(folder / "nocrs.tif", heights, CORNER, crs=None)
    write_raster(folder / "shade.tif", heights.astype(np.uint8), CORNER)
    write_raster(folder / "moon.tif", heights, CORNER, crs=MOON)
    write_map(folder / "map.gpkg", [("A", box(0, 0, 50, 25))])
    write_map(folder / "moon.gpkg", [("A", box(0, 0, 50, 25))], crs=MOON)
    write_map(folder / "far.gpkg", [("A", box(100, 0, 110, 10))])
    sources = (
        '<SimpleSource><SourceFilename relativeToVRT="1">gone.tif</SourceFilename></SimpleSource>'
    )
    for name, content in {"huge.vrt": "", "broken.vrt": sources}.items():
        (folder / name).write_text(
            f'<VRTDataset rasterXSize="360000" rasterYSize="180000"><SRS>{MOON}</SRS>'
            "<GeoTransform>0, 0.001, 0, 90, 0, -0.001</GeoTransform>"
            f'<VRTRasterBand dataType="Int16" band="1">{content}</VRTRasterBand></VRTDataset>'
        )
    return folder


@pytest.mark.parametrize(
    ("arguments", "cause", "fix"),
    [
        ("--dem none.tif", "none.tif: no such file", "Check"),
        ("--dem cut.tif", "cut.tif: its data are truncated", "Download"),
        ("--dem empty.tif", "empty.tif: cannot be read", "Give a whole"),
        ("--dem broken.vrt", "gone.tif: no such file", "Check"),
        ("--dem bare.tif", "bare.tif: has no georeferencing", "dem_crs"),
        ("--dem nocrs.tif", "nocrs.tif: has no coordinate system", "dem_crs"),
        ("--dem nocrs.tif --set dem_crs=Marz", "'Marz' is not a coordinate", "IAU_2015:49900"),
        ("--dem shade.tif", "shade.tif: looks like an image", "one-band DEM"),
        ("--dem dem.tif moon.tif", "moon.tif: is on Moon", "one body"),
        ("--geology map.gpkg", "a map needs a DEM", "--dem"),
        ("--dem dem.tif --geology moon.gpkg", "moon.gpkg: is a map of Moon", "same body"),
        ("--dem dem.tif --geology far.gpkg", "far.gpkg: does not overlap", "same ground"),
        ("--dem dem.tif --geology dem.tif", "dem.tif: holds", "whole numbers"),
        ("--dem dem.tif --geology map.gpkg --set geology.unit_field=X", "no field", "of: Unit"),
        ("--dem dem.tif --geology map.gpkg --set geology.legend=l.csv", "l.csv: no such", "Check"),
        ("--dem dem.tif --set mask=far.gpkg", "masks none of the DEM", "Check"),
        ("--dem dem.tif --set region=[90,0,99,9]", "misses the DEM", "0 to 50 E"),
        ("--dem dem.tif --set sites.size_km=20", "too small for its", "about 350"),
        ("--dem dem.tif --set sites.size_km=2000", "too few to cluster", "Lower sites.size_km"),
        ("--dem huge.vrt", "more than 2,000,000", "set a region"),
        ("--dem dem.tif --set features.use=[slop]", "'slop' is not a feature", "Choose from"),
        ("--dem dem.tif --out map.gpkg", "map.gpkg: is a file", "--out"),
        ("--set clustering.k=[2,51]", "cannot be 51", "from 1 to 50"),
        ("--set novelty.replicates=10000", "cannot be 10000", "from 1 to 9999"),
        ("--set clustering.kk=[2]", "unknown setting", "Did you mean 'clustering.k'"),
        ("none.yaml", "none.yaml: cannot be read", "Check"),
    ],
)
def test_bad_input_is_refused_in_a_line_before_any_work(folder, monkeypatch, arguments, cause, fix):
    monkeypatch.chdir(folder)
    monkeypatch.setattr("sys.argv", ["terrasift", "run", *arguments.split()])
    monkeypatch.setattr("signal.signal", lambda *_: None)
    with pytest.raises(SystemExit) as stop:
        main()
    (line,) = stop.value.code.splitlines()
    assert cause in line and fix in line
    assert not (folder / "results").exists()


def test_gdal_adds_nothing_to_the_message(folder):
    refused = terrasift(folder, "run", "--dem", "cut.tif", ok=False, fresh=True)
    (line,) = refused.stderr.splitlines()
    assert line.startswith("error: ")


def test_flat_ground_gives_a_note_and_one_cluster(tmp_path):
    write_raster(tmp_path / "flat.tif", np.zeros((100, 200), np.int16), CORNER)
    table = features_of_study(tmp_path / "flat.tif").assign(unit="A")
    found = assess(table, classes="unit", settings=QUICK)
    assert "do not vary" in " ".join(found.notes)
    assert set(found.sites["cluster"]) == {1} and not found.novelty["distinct"].any()


def test_constant_and_duplicate_features_and_too_large_a_k_give_notes(tmp_path):
    values = np.tile([0.0, 5, 9], 20)
    columns = {"rise m/km": values, "twin": 2 * values, "same": 1.5, "unit": values.astype(str)}
    settings = QUICK | {"clustering.k": [3, 40]}
    found = assess(pd.DataFrame(columns), classes="unit", settings=settings, out=tmp_path)
    for note in (
        "twin duplicates rise m/km",
        "do not vary and were not clustered: same",
        "No more than 3 clusters",
    ):
        assert note in " ".join(found.notes)
    assert list(found.sites["cluster"].value_counts()) == [20, 20, 20]
