"""Search by example."""

import re
import shutil

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import check_fit, details_at
from shapely import Point, box, intersects_xy
from support import terrasift, write_map

from benchmarks import search
from benchmarks.studies import mars_layers, measured
from terrasift import InputError, open_study
from terrasift.queries.search.likeness import held_out, scores
from terrasift.stages.examples import read_example
from terrasift.stores.saved_study import SavedStudy


def three_kinds():
    kinds = np.repeat([0, 1, 2], [2000, 60, 60])
    centres = np.array([[0, 0, 0, 0], [4, 1.5, 0, 0], [4, -1.5, 0, 0]])
    return np.random.default_rng(0).normal(size=(len(kinds), 4)) + centres[kinds], kinds


def test_one_example_is_its_own_best_match_and_more_extreme_ground_gains_nothing():
    z, _ = three_kinds()
    z[0] = 3 * z[2000]
    found = scores(z, z[[2000]])
    assert found.argmax() == 2000 and found[0] < np.median(found[2000:2060])


def test_a_counter_example_sinks_its_own_kind_and_no_other():
    z, kinds = three_kinds()
    loss = scores(z, z[2000:2010]) - scores(z, z[2000:2010], [z[2060:2070]])
    assert np.median(loss[kinds == 2]) > 2 and np.median(loss[kinds == 1]) < 0.2


def test_examples_of_one_kind_find_each_other_and_random_ones_do_not():
    z, _ = three_kinds()
    alike, unlike = (held_out(z, [np.array([row]) for row in range(s, s + 30)]) for s in (2000, 0))
    assert np.median([each.outranks for each in alike]) > 0.95
    assert np.mean([each.outranks for each in unlike]) == pytest.approx(0.5, abs=0.2)


@pytest.mark.slow
def test_ten_dune_fields_find_the_others_better_than_geomorphons_do(data):
    features, _ = measured(data / "mars/mola_8ppd.tif", layers=mars_layers(data))
    found = search.mean_areas(
        features, search.scorers(features), *search.dune_sites(features, data)
    )
    assert found["geomorphons"] < 0.73 <= found["topography"] and found["with layers"] >= 0.8


def test_one_site_of_the_unmapped_terrain_finds_the_rest_first(demo_run):
    study = open_study(demo_run)
    outline = gpd.read_file(demo_run / "demo/synthetic_unmapped_terrain.gpkg").union_all()
    planted = gpd.points_from_xy(study.sites["lon"], study.sites["lat"]).within(outline)
    shares = [
        (study.similar((site.lon, site.lat))["rank"][planted] <= planted.sum()).mean()
        for site in study.sites[planted].sample(9, random_state=0).itertuples()
    ]
    assert np.median(shares) > 0.85


def test_every_form_of_example_gives_its_own_sites(mars_run, tmp_path):
    study, sites = SavedStudy(mars_run), pd.read_csv(mars_run / "sites.csv")

    def rows(what):
        return read_example(str(what), study).rows.tolist()

    for what, where in (
        ("unit:lHl", "unit == 'lHl'"),
        ("Cluster: 3", "cluster == 3"),
        ("anomaly:2", "anomaly == 2"),
    ):
        assert rows(what) == sites.query(where).index.tolist()
    assert (
        set(sites["unit"][rows("olympus  mons")].dropna()) == {"Ave"}
        and len(rows("Olympus Mons")) > 4
    )
    (tmp_path / "places.csv").write_text("lat;lon\n-5,4;137,8\n")
    write_map(tmp_path / "point.gpkg", [("a", Point(137.8, -5.4))])
    write_map(tmp_path / "speck.gpkg", [("a", box(137.79, -5.41, 137.81, -5.39))])
    for what in ("-222.2, -5.4", *tmp_path.iterdir()):
        assert rows(what) == rows("137.8,-5.4") != []
    write_map(tmp_path / "wide.geojson", [("a", box(-20.1, 0.1, 20.1, 20.1))], crs=None)
    inside = sites.query("(lon < 20.1 or lon > 339.9) and 0.1 < lat < 20.1")
    assert rows(tmp_path / "wide.geojson") == inside.index.tolist()


@pytest.mark.parametrize(
    ("what", "cause"),
    [
        ("Olympos Mons", "Did you mean Olympus Mons"),
        ("Hellas Basin", "Did you mean .*Hellas"),
        ("unit:Zz", "Choose from: .*lHl"),
        ("cluster:99", "Choose from: 1, 2"),
        ("10,95", "longitude east, then latitude"),
        ("none.csv", "no such file"),
    ],
)
def test_a_bad_example_is_refused_with_the_fix(mars_run, what, cause):
    with pytest.raises(InputError, match=cause):
        open_study(mars_run).similar(what)


def test_the_command_writes_its_files_and_a_page_that_agrees(mars_run, tmp_path, visit):
    like = ["--like", "Olympus Mons", "Arsia Mons", "-112.9,1.5", "--unlike", "unit:lHl"]
    said = terrasift(tmp_path, "similar", mars_run, *like, "--out", ".").stdout
    assert re.search(r"1\. .*Ascraeus", said) and "find each other well" in said
    table = pd.read_csv(tmp_path / "similar.csv")
    assert list(table)[:6] == ["site", "lon", "lat", "score", "rank", "example"]
    ranked = table.sort_values("rank")
    assert (
        ranked["rank"].tolist() == list(range(1, 4475)) and ranked["score"].is_monotonic_decreasing
    )
    regions = gpd.read_file(tmp_path / "similar.gpkg", layer="regions")
    assert intersects_xy(regions.geometry, (regions["lon"] + 180) % 360 - 180, regions["lat"]).all()
    assert not (table["example"] & (table["region"] > 0)).any()
    page = visit(tmp_path / "similar-report/index.html")
    assert "Given as Example" in details_at(page, 226.2, 18.6)
    assert (
        page.locator("#trust tbody tr").count() == 3
        and page.locator(".gallery image").count() == 12
    )
    assert not Axe().run(page, options={"preload": False}).violations_count
    check_fit(page)


def test_bare_features_of_another_scale_are_searched_with_a_warning(demo_run, tmp_path):
    moved = tmp_path / "moved"
    shutil.copytree(demo_run, moved, ignore=shutil.ignore_patterns("report", ".*", "demo", "*.csv"))
    coarse = ["--dem", demo_run / "demo/synthetic_dem.tif", "--set=sites.size_km=200"]
    terrasift(tmp_path, "run", *coarse, "--until=features")
    said = terrasift(tmp_path, "similar", "results", "--like=12,38", "--in", moved).stdout
    assert "WARNING: The studies differ in site size, 200 km against 70" in said
    assert len(table := pd.read_csv(moved / "similar.csv")) == 2565 and not table["example"].any()
    assert "Synthetic data" in (moved / "similar-report/index.html").read_text()
