"""Reports on other kinds of study: hostile names, tables, listed sites, and very many sites."""

import csv
import re
from dataclasses import replace
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from browsing import check_fit, details_at, point_at

from terrasift import assess
from terrasift.ground.flaws.kinds import Flaw, Flaws, LeftOut
from terrasift.ground.sites.grid import SiteGrid
from terrasift.report.gis_files import write_gis

HOSTILE = ["<script>alert(1)</script>", "=1+1", "\"'></style>$x^{$ {0} sites " + "W" * 60]
QUICK = {
    "clustering.k": [2, 3],
    "clustering.methods": ["kmeans"],
    "clustering.choose.k": 3,
    "novelty.replicates": 1,
    "novelty.resamples": 5,
    "novelty.power": False,
}


def blobs(classes):
    rng, group = np.random.default_rng(0), np.arange(150) % 3
    x = rng.normal(size=(150, 2)) + 9 * np.eye(3, 2)[group]
    return pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "kind": np.array(classes)[group]})


def region_of(demo_run):
    sites = pd.read_csv(demo_run / "sites.csv")
    return np.flatnonzero(sites["lat"].between(0, 55) & ((sites["lon"] + 40) % 360 < 90))


def test_hostile_names_stay_text(tmp_path, visit):
    table = blobs(HOSTILE).rename(columns={"a": "<img src=x>"})
    table = table.assign(
        lon=np.arange(150) % 15 + 175, lat=np.arange(150) // 15, site=table["kind"]
    )
    assess(table, classes="kind", out=tmp_path, settings=QUICK)
    for path in sorted((tmp_path / "report").glob("*.html")):
        page = visit(path)
        shown = {"methods": ["<img src=x>"], "tests": HOSTILE, "index": HOSTILE}
        names = shown.get(path.stem, [*HOSTILE, "<img src=x>"])
        assert all(name in page.text_content("main") for name in names), path.name
        assert not page.locator("main script, main img").count()
        check_fit(page)
    page = visit(tmp_path / "report/index.html")
    assert f"Class {HOSTILE[0]}" in details_at(page, table["lon"][36], table["lat"][36])
    figures = {path.name: ElementTree.parse(path) for path in tmp_path.glob("report/*/*.svg")}
    assert HOSTILE[0] in figures["distances.svg"].getroot().itertext()
    cells = {c for p in tmp_path.rglob("*.csv") for row in csv.reader(p.open()) for c in row}
    assert "'=1+1" in cells and not any(cell.startswith("=") for cell in cells)


@pytest.mark.parametrize(
    "columns", [{"classes": "kind"}, {"clusters": "kind"}, {"classes": "kind", "clusters": "one"}]
)
def test_a_plain_table_is_told_in_rows_and_classes(tmp_path, visit, columns):
    table = blobs(["x", "y", "z"]).assign(one="all")
    assess(table, features=["a", "b"], out=tmp_path, settings=QUICK, **columns)
    for name in ("cluster-1.html", "index.html", "tests.html"):
        page = visit(tmp_path / "report" / name)
        for note in page.locator("#missed li").all()[::-1]:
            note.evaluate("(note) => note.remove()")
        text = page.inner_text("body")
        assert "row" in text and not re.search(r"(?i)\b(sites?|units?|terrains?|map|nan)\b", text)
        check_fit(page)
    assert not list(tmp_path.glob("clusters.*"))


def test_clusters_too_small_to_judge_say_so(tmp_path):
    assess(blobs(["x", "y", "z"])[:12], classes="kind", out=tmp_path, settings=QUICK)
    assert "It has only 4 rows, and 20 are" in (tmp_path / "report/cluster-1.html").read_text()
    left_out = re.sub("<.*?>", "", (tmp_path / "report/tests.html").read_text())
    assert "x (4); y (4); z (4)" in left_out


def test_a_mixture_unit_is_shown_by_the_kind_that_the_cluster_is_like(tmp_path, visit):
    settings = QUICK | {"novelty.unit_model": "mixture"}
    found = assess(blobs(["two", "two", "one"]), classes="kind", out=tmp_path, settings=settings)
    row = found.novelty.query("nearest_unit == 'two'").iloc[0]
    page = visit(tmp_path / f"report/cluster-{row.cluster}.html")
    assert f"two, kind {row.nearest_component}" in page.text_content("#separation svg")
    assert "from the other rows" in page.inner_text("#differences h2")


@pytest.mark.parametrize("kept", [[2, 4], []])
def test_a_saved_model_may_leave_clusters_without_a_site(demo_run, variant, visit, kept):
    def thinned(found):
        labels = found.clusters.labels
        labels[~np.isin(labels, kept)] = 0
        return replace(found, clusters=replace(found.clusters, chosen_by="the saved model"))

    found, plan, folder = variant(region_of(demo_run), thinned)
    page = visit(folder / "tests.html")
    assert sorted(path.name for path in folder.glob("cl*")) == [f"cluster-{n}.html" for n in kept]
    assert page.locator("#overlaps thead .badge").all_inner_texts() == list(map(str, kept))
    assert "a model fitted earlier" in (folder / "methods.html").read_text()
    paths = [folder / f"clusters.{suffix}" for suffix in ("gpkg", "tif", "qml")]
    write_gis(found, plan.layout.body, *paths)
    assert gpd.read_file(paths[0], layer="clusters")["cluster"].tolist() == kept


def test_a_region_has_a_true_scale_bar_and_is_the_same_on_two_cores(demo_run, variant, visit):
    found, _, one = variant(region_of(demo_run))
    two = variant(region_of(demo_run), cores=2, name="two")[2]
    for path in one.rglob("*.*"):
        assert path.read_bytes() == (two / path.relative_to(one)).read_bytes(), path.name
    page = visit(one / "index.html")
    page.get_by_role("button", name="Zoom in").click()
    (_, south), (_, north) = (point_at(page, 5, lat) for lat in (27, 28))
    km_per_pixel = np.radians(1) * found.study.scale.radius_m / 1000 / (south - north)
    stated_km = float(page.text_content(".scale").removesuffix(" km"))
    drawn_km = float(page.get_attribute(".scale rect", "width")) * km_per_pixel
    assert drawn_km == pytest.approx(stated_km, rel=0.02)


def test_listed_sites_are_squares_and_unassigned_ones_are_grey(demo_run, variant, visit):
    def listed(found):
        names = [f"place {i}" for i in range(len(found.features))]
        found.clusters.labels[:5] = 0
        # Places do not touch, so no unit has parts.
        found.audit.kinds.kind[:] = found.audit.kinds.halves[:] = 0
        survey = replace(found.features.survey, listed=True)
        return replace(found, features=replace(found.features, site=np.array(names), survey=survey))

    found, plan, folder = variant(region_of(demo_run)[::2], listed)
    page, first = (
        visit(folder / "index.html"),
        (found.study.features.lon[0], found.study.features.lat[0]),
    )
    assert re.search(
        r"5 sites\s+In no cluster", visit(folder / "tests.html").inner_text("#left-out")
    )
    assert "km²" not in page.inner_text("main") and not (folder / "cluster-0.html").exists()
    told = details_at(page, *first)
    assert told.startswith("Site place 0,") and "Unlike any cluster" in told
    paths = [folder / f"clusters.{suffix}" for suffix in ("gpkg", "tif", "qml")]
    write_gis(found, plan.layout.body, *paths)
    squares = gpd.read_file(paths[0], layer="sites")
    areas = squares.to_crs(f"+proj=cea +R={found.study.scale.radius_m}").area / 1e6
    assert areas.tolist() == pytest.approx([found.study.scale.size_km**2] * len(areas), rel=0.01)


@pytest.mark.slow
def test_fifty_thousand_sites_make_a_small_page_that_still_answers(
    demo_run, stored, variant, visit
):
    about = stored(demo_run)[0].features.dem.scale
    coarse = SiteGrid(about.radius_m, about.size_km)
    fine = SiteGrid(about.radius_m, about.size_km * np.sqrt(coarse.starts[-1] / 50_500))
    sites = np.arange(fine.starts[-1])
    lon, lat = fine.centres(sites)

    def refined(found):
        found.clusters.labels[:] = np.random.default_rng(0).integers(1, 15, len(sites))
        survey = replace(found.features.dem, ids=sites, scale=replace(about, size_km=fine.size_km))
        features = replace(found.features, site=sites, lon=lon, lat=lat, survey=survey)
        return replace(found, features=features)

    folder = variant(coarse.site_at(lon, lat), refined)[2]
    page = visit(folder / "index.html")
    assert len(sites) > 50_000 and (folder / "index.html").stat().st_size < 1e6
    assert page.locator("*").count() < 8000
    site = int(fine.site_at(np.array(30.0), np.array(10.0)))
    page.evaluate("location.hash = '#map&at=30,10,20'")
    assert f"Site {site}," in details_at(page, lon[site], lat[site])
    assert "some colours are hard to tell apart" in page.inner_text("#clusters")
    assert "too large for this report" in page.inner_text("#clusters")
    assert not page.locator("a[href$='sites.csv'], a[href$='gis.zip']").count()
    check_fit(page)


def test_numbered_classes_do_not_read_as_clusters_and_an_equal_one_is_not_charted(tmp_path, visit):
    assess(blobs([1, 2, 3]), classes="kind", out=tmp_path, settings=QUICK)
    page = visit(tmp_path / "report/cluster-1.html")
    assert re.search(r"class [123]", page.inner_text("#why"))
    assert "needs more than" not in page.text_content("#tested")
    assert not re.search(r"\de-\d", page.text_content("main"))


def test_flawed_ground_is_on_the_map_and_in_the_record(demo_run, variant, visit):
    def with_a_lake(found):
        survey = found.features.dem
        ids = np.setdiff1d(survey.ids + 1, survey.ids)[:5]
        out = LeftOut(ids, *survey.scale.grid.centres(ids), np.full(5, Flaw.FLAT))
        survey = replace(survey, flaws=Flaws(np.zeros(len(survey.ids), np.uint8), out))
        return replace(found, features=replace(found.features, survey=survey))

    _, _, folder = variant(region_of(demo_run), with_a_lake)
    layers = visit(folder / "index.html").evaluate("load('about')")["layers"]
    (layer,) = (each for each in layers if each["id"] == "flaws")
    assert [entry["label"] for entry in layer["key"]] == ["Dead flat, such as a lake: left out"]
    assert "5 sites</dt><dd>Not analysed: on dead-flat" in (folder / "tests.html").read_text()
