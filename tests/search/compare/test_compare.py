"""Two studies of one ground, and a model on another DEM."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import check_fit, check_holds_its_files, settle
from scipy.ndimage import gaussian_filter
from support import terrasift, uniform_planet, write_part

from benchmarks import new_tiles
from benchmarks.studies import measured, options, space_for
from terrasift import InputError
from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.model_file import write_model
from terrasift.clusters.options import ClusterOptions
from terrasift.ground.features.record import write_features
from terrasift.ground.terrain.fine_texture import TELLING_SHIFT
from terrasift.search.compare.compare_studies import compare_studies, feature_agreement
from terrasift.search.compare.matching import OTHER, SAME, SPLIT, Matching
from terrasift.search.compare.page import write_comparison_page
from terrasift.search.compare.shared_ground import shared_rows
from terrasift.search.compare.transfer import agreement_of
from terrasift.study.saved_study import SavedStudy


def test_renumbered_split_and_moved_clusters_are_told_apart():
    first = np.repeat([1, 1, 2, 2], [60, 30, 50, 5])
    second = np.repeat([3, 1, 2, 3], [60, 30, 50, 5])
    matching = Matching.of(first, second)
    assert matching.best[1:3].tolist() == [3, 2] and matching.jaccard[1, 3] == 60 / 95
    assert matching.standing[first, second][[0, 60, 90, -1]].tolist() == [SAME, SPLIT, SAME, OTHER]


def test_the_map_calls_the_same_only_what_the_table_does():
    for seed in range(50):
        rng = np.random.default_rng(seed)
        first = rng.integers(1, 6, 200)
        second = np.where(rng.random(200) < rng.random(), first % 4 + 1, rng.integers(1, 7, 200))
        matching = Matching.of(first, second)
        tabled = {(n, matching.best[n]) for n in range(1, 6) if matching.jaccard[n].max() >= 0.5}
        assert {*map(tuple, np.argwhere(matching.standing == SAME))} - {(0, 0)} == tabled


def test_a_finding_that_is_lost_or_new_and_a_changed_unit_are_told(demo_run, tmp_path, visit):
    other = shutil.copytree(demo_run, tmp_path / "b", ignore=shutil.ignore_patterns(".*", "report"))
    anomalies, sites = (pd.read_csv(other / f"{n}.csv") for n in ("anomalies", "sites"))
    anomalies.assign(significant=anomalies["anomaly"] == 2).to_csv(other / "anomalies.csv")
    sites.assign(unit=sites["unit"].replace("Ap", "Hr")).to_csv(other / "sites.csv")
    write_comparison_page(
        compare_studies(SavedStudy(demo_run), SavedStudy(other)), tmp_path / "index.html", []
    )
    page = visit(tmp_path / "index.html")
    said = page.inner_text("main")
    assert "Anomaly 1 is significant in the first study, but is no longer significant" in said
    assert "Anomaly 2 is significant in the second study, but" in said
    assert page.locator("#findings a[href^='#map']").count() == 3
    assert f"{(sites['unit'] == 'Ap').sum()} from Ap to Hr" in said
    page.locator("#anomalies a").first.click()
    settle(page)
    assert "Anomaly 1" in page.locator(".pin").all_text_contents()
    assert "Outline of anomaly 1" in page.inner_text(".key")


def test_the_counts_are_the_tables_and_take_in_what_only_the_second_found(
    demo_run, tmp_path, visit
):
    other = shutil.copytree(
        demo_run, tmp_path / "b", ignore=shutil.ignore_patterns(".*", "report", "model.nc")
    )
    sites, novelty = (pd.read_csv(other / f"{n}.csv") for n in ("sites", "novelty"))
    count, last = len(novelty), sites["anomaly"].max()
    # Cluster 1 is cut in three parts that all keep its verdict, and an anomaly is moved.
    rows = sites.index[sites["cluster"] == 1]
    sites.loc[rows, "cluster"] = np.resize([1, count + 1, count + 2], len(rows))
    sites["anomaly"] = sites["anomaly"].replace(last, 0)
    sites.loc[sites.index[sites["anomaly"] == 0][:6], "anomaly"] = last
    parts = [novelty.query("cluster == 1").assign(cluster=count + n) for n in (1, 2)]
    pd.concat([novelty, *parts]).to_csv(other / "novelty.csv")
    sites.to_csv(other / "sites.csv")
    found = compare_studies(SavedStudy(demo_run), SavedStudy(other))
    write_comparison_page(found, tmp_path / "index.html", [])
    page = visit(tmp_path / "index.html")
    said, kept = page.inner_text("#findings"), count - 1
    assert f"Of the {kept} clusters that are in both, {kept} keep their verdict" in said
    assert (
        page.locator("#clusters tbody tr:has(td:first-child .badge):has(td + td .badge)").count()
        == kept
    )
    assert f"its clusters 1, {count + 1} and {count + 2}." in said
    assert page.locator("#clusters td:first-child", has_text="No match").count() == 3
    assert "Only the first lists 1, and only the second 1." in said
    assert page.locator("#anomalies td", has_text="Not listed").count() == 2


def test_agreement_is_the_closed_form():
    x, noise = np.random.default_rng(0).normal(size=(2, 100_000))
    assert agreement_of(x, x + noise + 2) == pytest.approx((0.5**0.5, 2, 2 / 7), abs=0.01)


def test_a_study_agrees_fully_with_itself(demo_run, tmp_path, visit):
    said = terrasift(tmp_path, "compare", demo_run, demo_run, "--out=.").stdout
    assert (
        "100% of the shared ground" in said
        and "is significant in both" in said
        and "Synthetic" in said
    )
    clusters, features = (
        pd.read_csv(tmp_path / f"{n}.csv") for n in ("cluster_matches", "feature_agreement")
    )
    assert clusters["match"].equals(clusters["cluster"]) and set(clusters["jaccard"]) == {1}
    assert clusters["verdict_survives"].all() and list(features)[:3] == [
        "feature",
        "correlation",
        "shift_sd",
    ]
    np.testing.assert_allclose(
        features[["correlation", "shift_sd"]], [[1, 0]] * len(features), atol=1e-9
    )
    page = visit(tmp_path / "comparison-report/index.html")
    check_holds_its_files(tmp_path / "comparison-report")
    assert page.get_by_text("Yes, with its verdict").count() == len(clusters)
    assert not Axe().run(page, options={"preload": False}).violations_count
    check_fit(page)


def saved(folder, features):
    folder.mkdir()
    write_features(features, folder / "features.nc")
    return SavedStudy(folder)


@pytest.fixture(scope="module")
def gale_run(data):
    """The features of two DEMs of Gale crater."""
    return [measured(data / name)[0] for name in new_tiles.GALE]


def test_studies_of_other_ground_or_another_body_are_refused(gale_run, data, tmp_path):
    gale = saved(tmp_path / "gale", gale_run[0])
    korolev = saved(tmp_path / "korolev", measured(data / "mars/regional/korolev_128ppd.tif")[0])
    with pytest.raises(InputError, match="share no sites' worth of ground"):
        compare_studies(gale, korolev)
    moon = saved(tmp_path / "moon", measured(data / "moon/ldem_4.lbl", sites__size_km=600)[0])
    with pytest.raises(InputError, match="Give two studies of one body"):
        compare_studies(gale, moon)
    with pytest.raises(InputError, match="is not a study's results"):
        SavedStudy(tmp_path)


def test_sites_of_two_sizes_agree_on_height_and_a_planted_shift_is_measured(data):
    small, large = (measured(data / "moon/ldem_4.lbl", sites__size_km=km)[0] for km in (150, 400))
    raised = large.values["elevation_m"] + small.values["elevation_m"].std()
    large = replace(large, values=large.values | {"elevation_m": raised})
    found = feature_agreement(small, large, shared_rows(small.footprints(), large.footprints()))
    row = found.set_index("feature").loc["elevation_m"]
    assert row["correlation"] > 0.95 and row["shift_sd"] == pytest.approx(1, abs=0.1)


def test_the_other_gale_dem_is_warned_of_and_keeps_the_models_descriptions(gale_run, tmp_path):
    chosen = options(ClusterOptions, clustering__k=[3], clustering__methods=["kmeans"])
    for own, other in (gale_run, gale_run[::-1]):
        clusters, model = cluster_sites(own, space_for(own), chosen, 1)
        write_model(model, tmp_path / "model.nc")
        applied = replace(chosen, model=str(tmp_path / "model.nc"))
        found = cluster_sites(other, space_for(other), applied, 1)[0]
        assert (
            "texture" in found.alarms[0]
            and not cluster_sites(own, space_for(own), applied, 1)[0].alarms
        )
        assert found.descriptions == tuple(own.describe(clusters.labels == n) for n in (1, 2, 3))
        assert np.abs(new_tiles.shifts_between_halves(own)).max() < TELLING_SHIFT


def test_the_suggested_features_keep_most_held_out_sites_in_their_cluster(gale_run):
    halves = (np.random.default_rng(seed).random(553) < 0.5 for seed in range(200, 205))
    assert np.mean([new_tiles.kept_share(*gale_run, half) for half in halves]) >= 0.7


@pytest.mark.parametrize(("blur", "is_warned"), [(0, False), (1, True)])
def test_overlapping_tiles_are_measured_against_each_other(tmp_path, blur, is_warned):
    heights, rows = uniform_planet(360).astype(np.float32), slice(100, 260)
    write_part(tmp_path / "a.tif", heights, rows, slice(0, 300))
    write_part(tmp_path / "b.tif", gaussian_filter(heights, blur), rows, slice(150, 450))
    features = measured(str(tmp_path / "*.tif"))[0]
    assert (
        bool(re.search(r"differ in texture.*b\.tif is \d+% smoother", "".join(features.alarms)))
        == is_warned
    )
    assert any("agree in fine roughness" in note for note in features.notes) != is_warned
