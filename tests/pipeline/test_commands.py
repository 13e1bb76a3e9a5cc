import json

import numpy as np
import pytest
from rasterio import Affine
from shapely import box
from support import terrasift, uniform_planet, write_map, write_raster

from terrasift.cli.main import _spread_dems
from terrasift.settings import load


def test_inspect_shows_how_mola_is_understood(data, tmp_path):
    facts = json.loads(
        terrasift(tmp_path, "inspect", data / "mars/megt90n000cb.lbl", "--json").stdout
    )
    expected = {"west": 0, "east": 360, "south": -90, "north": 90, "min_m": -8068, "max_m": 21134}
    expected |= {"radius_m": 3_396_190, "pixel_m": 14_818.7, "valid_share": 1}
    assert {name: facts[name] for name in expected} == pytest.approx(expected, abs=0.1)


def test_inspect_lists_a_maps_units(data, tmp_path):
    assert " Ave " in terrasift(tmp_path, "inspect", data / "mars/sim3292_rebuilt.gpkg").stdout


def test_init_writes_the_defaults_and_never_overwrites(tmp_path, monkeypatch):
    terrasift(tmp_path, "init")
    monkeypatch.chdir(tmp_path)
    assert load(tmp_path / "study.yaml") == load()
    (tmp_path / "study.yaml").write_text("seed: 5")
    assert "already exists" in terrasift(tmp_path, "init", ok=False).stderr
    assert (tmp_path / "study.yaml").read_text() == "seed: 5"


def test_a_glob_that_the_shell_expanded_is_all_dem():
    words = ["run", "--dem", "a.tif", "b.tif", "s.yaml", "--out", "x"]
    assert _spread_dems(words) == ["run", "--dem", "a.tif", "--dem", "b.tif", *words[4:]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--dem none.tif", "none.tif: no such file"),
        ("--geology far.gpkg", "a map needs a DEM"),
        ("--dem dem.tif --geology far.gpkg", "far.gpkg: does not overlap"),
        ("--dem dem.tif --set sites.size_km=20", "too small for its"),
        ("--dem dem.tif --set sites.size_km=2000", "too few to cluster"),
        ("--dem dem.tif --set features.use=[slop]", "'slop' is not a feature"),
        ("--set clustering.kk=[2]", "Did you mean 'clustering.k'"),
    ],
)
def test_bad_input_is_refused_in_a_line_before_any_work(tmp_path, arguments, message):
    heights = uniform_planet(100).astype(np.float32)
    write_raster(tmp_path / "dem.tif", heights, Affine(0.25, 0, 0, 0, -0.25, 25))
    write_map(tmp_path / "far.gpkg", [("A", box(100, 0, 110, 10))])
    error = terrasift(tmp_path, "run", *arguments.split(), ok=False).stderr
    assert message in error and len(error.splitlines()) == 1
    assert not (tmp_path / "results").exists()
