"""The command, its files and its page."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import rasterio
from axe_playwright_python.sync_playwright import Axe
from browsing import check_fit, details_at
from rasterio import Affine
from shapely import Point
from support import terrasift, uniform_planet, write_map, write_raster

from terrasift.cli import landforms
from terrasift.errors import InputError
from terrasift.runtime.folder import ResultsFolder
from terrasift.settings import load

ODD = "=1+1 <script>{{ 7 }}"


@pytest.fixture
def dem(tmp_path):
    heights = uniform_planet(60).astype(np.float32)
    return write_raster(tmp_path / "dem.tif", heights, Affine(0.1, 0, 0, 0, -0.1, 6))


@pytest.fixture
def labels(tmp_path):
    plains = [("plain", Point(x + 0.55, y + 0.55)) for x in range(12) for y in (0, 5)]
    return write_map(tmp_path / "labels.gpkg", [*plains, (ODD, Point(5.05, 3.05))], field="class")


def run(dem, out, labels=None):
    landforms.map_region(load(overrides=[("dem", dem), ("out", out)]), labels, 1)


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_labelled_map_keeps_names_as_text_and_admits_what_it_cannot_test(tmp_path, dem, labels):
    said = terrasift(tmp_path, "landforms", "--dem", dem, "--labels", labels).stdout
    out = tmp_path / "results"
    assert f"Too few blocks could be held out to measure the accuracy of {ODD} (1)" in said
    table = pd.read_csv(out / "landforms.csv")
    assert table["name"].tolist() == [f"'{ODD}", "plain"]
    assert table["accuracy"].isna().tolist() == [True, False]
    page = (out / "landforms-report/index.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    assert "&lt;script&gt;{{ 7 }}" in page
    figure = ElementTree.parse(out / "landforms-report/terrasift-files/landforms-map.svg")
    assert ODD in "".join(figure.getroot().itertext())
    assert ElementTree.parse(out / "landforms.qml").find(".//paletteEntry").get("label") == ODD
    with rasterio.open(out / "landforms-confidence.tif") as confidence:
        assert 0 <= confidence.read(1).min() < confidence.read(1).max() <= 100
    record = json.loads((out / "landforms.json").read_bytes())
    assert [entry["path"] for entry in record["inputs"]] == [str(dem), str(labels)]


def test_the_labelled_page_works_when_its_folder_is_sent_alone(tmp_path, dem, labels, visit):
    run(dem, tmp_path / "out", labels)
    folder = (tmp_path / "out/landforms-report").replace(tmp_path / "sent")
    page = visit(folder / "index.html")
    assert ODD in page.inner_text(".key") and "Class plain" in details_at(page, 3.55, 0.55)
    for link in page.evaluate("[...document.links].map((a) => a.getAttribute('href'))"):
        assert link.startswith("#") or (folder / link).is_file()
    assert not Axe().run(page, options={"preload": False}).violations_count
    check_fit(page)


def test_synthetic_terrain_is_called_so(terrain, tmp_path, capsys):
    run(terrain[0], tmp_path)
    assert "Synthetic" in capsys.readouterr().out
    files = contents(tmp_path)
    for name in ("index.html", "terrasift-files/landforms-map.svg"):
        assert b"Synthetic data" in files[f"landforms-report/{name}"]
    assert b"SYNTHETIC" in files["landforms.tif"] and b"SYNTHETIC" in files["landforms.gpkg"]


def test_a_new_map_leaves_nothing_of_the_last_and_all_else_alone(tmp_path, dem, labels, capsys):
    used, fresh = tmp_path / "used", tmp_path / "fresh"
    for out in (used, fresh):
        (out / "report").mkdir(parents=True)
        for name in ("run.json", "clusters.tif", "report/index.html", "notes.txt"):
            (out / name).write_text("kept")
    run(dem, used, labels)
    (used / "landforms.tif.ovr").write_text("a GIS's overview of the old map")
    for out in (used, fresh):
        run(dem, out)
    assert f"a GIS made {used}/landforms.tif.ovr" in capsys.readouterr().out
    (used / "landforms.tif.ovr").unlink()
    assert contents(used) == contents(fresh)
    assert list(contents(used).values()).count(b"kept") == 4
    # Nor does it make the folder look like a run's own.
    with pytest.raises(InputError, match="a result would replace"):
        ResultsFolder(used).check_free(["run.json"])


def test_an_input_or_a_strangers_file_is_never_replaced(tmp_path, dem):
    (tmp_path / "landforms.csv").write_text("mine")
    with pytest.raises(InputError, match=r"landforms\.csv: a result would replace"):
        run(dem, tmp_path)
    assert (tmp_path / "landforms.csv").read_text() == "mine"
    run(dem, tmp_path / "out")
    moved = dem.replace(tmp_path / "out/landforms.tif")
    with pytest.raises(InputError, match=r"landforms\.tif: a result would replace"):
        run(moved, tmp_path / "out")


def test_a_failure_keeps_the_last_map_whole(tmp_path, dem, labels, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    run(dem, out := tmp_path / "out")
    before = contents(out)
    monkeypatch.setattr(landforms, "write_json", stop)
    with pytest.raises(KeyboardInterrupt):
        run(dem, out, labels)
    assert contents(out) == before


def test_two_maps_cannot_share_a_folder_at_once(tmp_path, dem):
    with (
        ResultsFolder(tmp_path / "out").locked("landforms.lock"),
        pytest.raises(InputError, match="another run is using"),
    ):
        run(dem, tmp_path / "out")


def test_other_commands_import_none_of_it():
    code = "import sys, terrasift.cli.main, terrasift.cli.run; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "terrasift.cli.run" in loaded
    assert not {"terrasift.mapping.landforms", "terrasift.cli.landforms"} & set(loaded)
