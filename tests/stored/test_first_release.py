"""A results folder that release 0.1.0 itself writes, from this repository's history."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from shapely import box
from support import terrasift, uniform_planet, write_map, write_raster

from benchmarks.first_release import differences, first_release
from terrasift import open_study

STUDY = """
version: 1
dem: '*.tif'
geology: map.gpkg
clustering: {k: [2, 3]}
novelty: {replicates: 5, resamples: 5}
"""
# What the tests against chance and by resampling give.
CORRECTED = {
    "p_value",
    "chance_gap_sd",
    "stability",
    "blocks",
    "noise_floor",
    "distance_low",
    "distance_high",
}


@pytest.fixture(scope="module")
def released_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    try:
        environment = first_release(tmp_path_factory.mktemp("source"))
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("release 0.1.0 is not in this checkout's history")
    heights = uniform_planet(360).astype(np.float32)
    heights[180:] *= 5
    write_raster(folder / "dem.tif", heights)
    write_map(folder / "map.gpkg", [("N", box(-180, 0, 180, 90)), ("S", box(-180, -90, 180, 0))])
    (folder / "study.yaml").write_text(STUDY)
    command = [sys.executable, "-m", "terrasift", "run", "study.yaml"]
    subprocess.run(command, cwd=folder, env=environment, check=True)
    assert not (folder / "results/terrasift-record").exists()
    return folder


def test_it_is_rerun_to_the_same_tables_and_its_owners_files_stay(released_run, tmp_path):
    out = shutil.copytree(released_run / "results", tmp_path / "results")
    (mine := out / "report/terrasift-files/edited.svg").write_text("mine")
    terrasift(released_run, "run", "study.yaml", "--out", out)
    changed = differences(released_run / "results", out)
    assert set(changed.pop("novelty.csv")) <= CORRECTED
    assert not any(columns for name, columns in changed.items() if name != "power.csv")
    assert mine.read_text() == "mine" and not list(out.glob(".terrasift/*.nc"))


def test_it_opens_and_is_searched_and_compared_and_can_still_be_rerun(released_run, tmp_path):
    out = shutil.copytree(released_run / "results", tmp_path / "results")
    study = open_study(out)
    assert len(study.sites) == len(study.scaled_features) and len(study.novelty)
    terrasift(tmp_path, "similar", out, "--like", "100,-40")
    assert (pd.read_csv(out / "similar.csv").nsmallest(30, "rank")["lat"] < 0).all()
    assert "100% of the shared ground" in terrasift(tmp_path, "compare", out, out).stdout
    terrasift(released_run, "run", "study.yaml", "--out", out, "--until=features")
    assert (out / "similar.csv").exists()


def test_it_keeps_its_site_size_even_without_its_hidden_folders(released_run, tmp_path):
    folder = shutil.copytree(released_run, tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
    write_raster(folder / "coarser.tif", uniform_planet(240).astype(np.float32))
    terrasift(folder, "run", "study.yaml", "--until", "features")
    assert json.loads((folder / "results/run.json").read_bytes())["site_size_km"] == 700
    assert not list(folder.glob("results/report/*.html"))
