"""Drafts of real ground: by the rules of GeMS, and in QGIS itself."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pyogrio
import pytest
from gems_rules import broken_rules, left_to_the_mapper
from gis import command, layer_of, polygon_at
from PIL import Image
from support import terrasift

from terrasift.study.saved_study import SavedStudy

SYSTEM_PYTHON = "/usr/bin/python3"


@pytest.fixture(scope="module")
def qgis():
    plain = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "PROJ", "GDAL"))}
    options = {
        "env": plain | {"QT_QPA_PLATFORM": "offscreen"},
        "capture_output": True,
        "text": True,
        "timeout": 120,
    }
    is_there = Path(SYSTEM_PYTHON).exists()
    if not is_there or subprocess.run([SYSTEM_PYTHON, "-c", "import qgis"], **options).returncode:
        pytest.skip("QGIS is not installed for the system's Python")

    def ask(**given):
        script = Path(__file__).with_name("in_qgis.py")
        done = subprocess.run([SYSTEM_PYTHON, script, json.dumps(given, default=str)], **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    return ask


@pytest.fixture(scope="module")
def gale_run(data, tmp_path_factory):
    """A draft of a CTX DEM, from labels that go by height alone."""
    folder, dem = tmp_path_factory.mktemp("gale"), data / "mars/regional/gale_ctx_a.tif"
    coarse = "--set=parcels.size_km=0.5", "--set=sites.size_km=2"
    terrasift(folder, "run", "--dem", dem, "--until", "features", "--out", "gale", *coarse)
    parcels = SavedStudy(folder / "gale").parcels
    rows = np.random.default_rng(0).choice(len(parcels), 40, replace=False)
    units = pd.qcut(parcels.measures["elevation_m"][rows], 3, ["floor", "fan", "mound"])
    labels = pd.DataFrame({"lon": parcels.lon[rows], "lat": parcels.lat[rows], "Unit": units})
    labels.to_csv(folder / "points.csv", index=False)
    command(folder, "draft", "gale", "--labels", "points.csv", "--ask", 3)
    return folder


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB")).astype(int)


def test_a_draft_of_gale_meets_gems(gale_run):
    assert broken_rules(gale_run / "gale/draft.gpkg") == []
    assert "unmapped" in set(layer_of(gale_run / "gale/draft.gpkg", "MapUnitPolys")["MapUnit"])


def test_a_draft_of_mars_meets_gems_and_has_the_published_ages(mars_run, data, tmp_path):
    geology = pyogrio.read_dataframe(data / "mars/sim3292_rebuilt.gpkg")
    points = geology.sample(300, random_state=0)
    points.set_geometry(points.representative_point()).to_file(tmp_path / "points.gpkg")
    given = "--labels", "points.gpkg", "--ask", 0, "--out", "out"
    said = command(tmp_path, "draft", mars_run, *given)
    path = tmp_path / "out/draft.gpkg"
    assert broken_rules(path) == []
    units = layer_of(path, "DescriptionOfMapUnits").set_index("MapUnit")
    assert units.loc["mNh", "Age"] == "Middle Noachian"
    theirs = [line.partition(":")[0] for line in left_to_the_mapper(path)]
    (listed,) = (line for line in said.splitlines() if line.startswith("Yours to fill"))
    assert "GeoMaterial" in theirs and "GeoMaterial" in listed and "Age" not in listed


def test_the_project_opens_over_gale_and_an_edit_in_it_comes_back(qgis, gale_run, data, tmp_path):
    shutil.copytree(gale_run, tmp_path, dirs_exist_ok=True)
    study, label = tmp_path / "gale", pd.read_csv(tmp_path / "points.csv").iloc[0]
    given = {"project": study / "draft.qgs", "pictures": tmp_path}
    found = qgis(**given, dem=data / "mars/regional/gale_ctx_a.tif")
    assert len(found["layers"]) == 15 and all(each["valid"] for each in found["layers"].values())
    assert found["units"] == ["fan", "floor", "mound"]
    dem, over = pixels(tmp_path / "dem.png"), pixels(tmp_path / "over.png")
    is_ground = dem[..., 0] < 250
    assert (np.ptp(over, axis=2) > 20)[is_ground].mean() > 0.8
    # The fills are see-through, so the DEM's greys still show.
    assert len(np.unique(over[is_ground], axis=0)) > 200
    assert "Kept" not in command(tmp_path, "draft", "gale")

    before = pixels(tmp_path / "project.png")
    fault = "MULTILINESTRING ((137.35 -4.8, 137.42 -4.5))"
    qgis(**given, edit=[label["lon"], label["lat"]], fault=fault)
    red, green, blue = pixels(tmp_path / "project.png").transpose(2, 0, 1)
    is_new = (
        (np.abs(red - blue) < 5)
        & (red - green > 100)
        & (np.abs(red - before[..., 0]) + np.abs(green - before[..., 1]) > 20)
    )
    assert is_new.sum() > 100
    command(tmp_path, "draft", "gale")
    assert polygon_at(study / "draft.gpkg", label["lon"], label["lat"])["MapUnit"] == "dunes"
    lines = layer_of(study / "draft.gpkg", "ContactsAndFaults")
    assert set(lines[lines["Type"] == "fault"]["Symbol"]) == {"02.01.02"}
    assert broken_rules(study / "draft.gpkg") == []


def test_every_layer_of_a_study_opens_valid_and_styled(qgis, mars_run):
    path = mars_run / "clusters.gpkg"
    layers = [f"{path}|layername={name}" for name, kind in pyogrio.list_layers(path) if kind]
    found = qgis(open=[*layers, mars_run / "clusters.tif"])
    assert len(layers) == 10
    assert [name for name, each in found.items() if not (each["valid"] and each["styled"])] == []
