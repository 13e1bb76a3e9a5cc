"""The public Python names, their examples, and the tutorial."""

import doctest
import re
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from support import uniform_planet, windows, write_raster

import terrasift
from benchmarks.studies import measured

NAMES = ["Assessment", "InputError", "Study", "assess", "open_study", "run", "terrain_features"]
plt.switch_backend("agg")


def test_dir_lists_the_public_names():
    assert dir(terrasift) == NAMES and all(getattr(terrasift, name) for name in NAMES)


@pytest.mark.parametrize("name", NAMES[2:])
def test_the_examples_run(demo_run, monkeypatch, name):
    monkeypatch.chdir(demo_run.parent)
    names = {each: getattr(terrasift, each) for each in NAMES} | {"np": np, "pd": pd}
    runner = doctest.DocTestRunner()
    for example in doctest.DocTestFinder().find(names[name], name, globs=names):
        runner.run(example)
    assert runner.tries and not runner.failures


def test_the_tutorial_runs(demo_run, tmp_path, monkeypatch):
    text = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    shutil.copy(demo_run / "demo/synthetic_dem.tif", "dem.tif")
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), names)
    assert plt.imread("similar.png").std() > 0.05
    best = names["ranked"].nsmallest(50, "rank").index
    assert (pd.read_csv(demo_run / "sites.csv")["anomaly"][best] == 1).mean() > 0.9


def test_a_study_gives_its_files_and_its_scaled_features(demo_run):
    study = terrasift.open_study(demo_run)
    for path in demo_run.glob("*.csv"):
        assert getattr(study, path.stem).shape == pd.read_csv(path).shape
    np.testing.assert_allclose(
        study.scaled_features.agg(["mean", "std"]).T,
        [[0, 1]] * study.scaled_features.shape[1],
        atol=0.01,
    )
    sites = study.to_geodataframe()
    assert sites["relief_m"].equals(study.features["relief_m"]) and "cluster" in sites
    keys = [[t.get_text() for t in study.plot(c).legends[0].get_texts()] for c in (None, "unit")]
    assert keys == [list("12345"), ["Ap", "Hr", "Nc", "Nd"]]
    with pytest.raises(terrasift.InputError, match="is no column"):
        study.plot("age")


def test_one_array_has_the_features_of_the_same_site_in_a_study(tmp_path):
    dem = write_raster(tmp_path / "dem.tif", uniform_planet(240).astype(np.float32))
    features, plan = measured(dem, sites__size_km=900)
    heights = windows([dem], features.lon[[70]], features.lat[[70]], 900, plan.layout.cells)[0]
    found = terrasift.terrain_features(heights, 9e5 / len(heights))
    assert found.to_dict() == pytest.approx(
        {n: features.values[n][70] for n in found.index}, rel=1e-3
    )
    assert len(found) > 30 and "regional_relief_m" not in found


@pytest.mark.parametrize(
    ("heights", "cell_m", "cause"),
    [
        (np.zeros((20, 30)), 1, "Give a square"),
        (np.zeros((20, 20)), 0, "cell_m"),
        (np.ma.masked_all((20, 20)), 1, "mostly gaps"),
    ],
)
def test_a_bad_array_is_refused(heights, cell_m, cause):
    with pytest.raises(terrasift.InputError, match=cause):
        terrasift.terrain_features(heights, cell_m)
