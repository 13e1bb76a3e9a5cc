"""Search by example."""

import re
import shutil
from pathlib import Path
from unittest.mock import MagicMock, Mock

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import check_fit, check_holds_its_files, details_at
from shapely import Point, box, buffer, intersects_xy
from support import RADIUS_M, terrasift, write_map

from benchmarks import search
from benchmarks.studies import measured, parcels_for
from terrasift import InputError, open_study
from terrasift.cli.similar import summary_of, write_search
from terrasift.search.similar.examples import read_example
from terrasift.search.similar.find_similar import find_similar
from terrasift.search.similar.likeness import held_out, query_of
from terrasift.search.similar.matches import cut_off, regions_of, share_that_recovers_most
from terrasift.search.similar.record import HeldOut, Part
from terrasift.search.similar.space import Ground
from terrasift.search.similar.words import trust
from terrasift.study.saved_study import SavedStudy

KINDS = np.repeat([0, 1, 2], [2000, 60, 60])
SITE = np.arange(len(KINDS))


def three_kinds():
    centres = np.array([[0, 0, 0, 0], [4, 1.5, 0, 0], [4, -1.5, 0, 0]])
    z = np.random.default_rng(0).normal(size=(len(KINDS), 4)) + centres[KINDS]
    return Ground(z, z[:, :1])


def scores(ground, rows, unlike=()):
    return query_of(ground, SITE, np.array(rows), unlike).scores(ground)


@pytest.mark.parametrize("rows", [[2000], range(2000, 2010)])
def test_ground_more_extreme_than_the_examples_ranks_below_their_kind(rows):
    ground = three_kinds()
    ground.z[0] = 3 * ground.z[2000:2010].mean(axis=0)
    found = scores(ground, rows)
    assert KINDS[found.argmax()] == 1 and found[0] < np.quantile(found[KINDS == 1], 0.25)


def test_a_counter_example_sinks_its_own_kind_and_no_other():
    ground, rows = three_kinds(), range(2000, 2010)
    loss = scores(ground, rows) - scores(ground, rows, [ground[2060:2070]])
    assert np.median(loss[KINDS == 2]) > 10 * np.median(loss[KINDS == 1])


def test_examples_of_one_kind_find_each_other_and_random_ones_do_not():
    ground = three_kinds()
    alike, unlike = (held_out(ground, SITE, SITE[s : s + 30, None]) for s in (2000, 0))
    assert np.median(alike) > 0.95 and np.mean(unlike) == pytest.approx(0.5, abs=0.2)


def test_the_cut_off_recovers_most_examples_and_counts_area():
    assert share_that_recovers_most(np.array([0.5, 0.99, 0.96, 0.97])) == pytest.approx(0.04)
    assert share_that_recovers_most(np.array([0.5, 0.6, 0.99])) == 0.1
    assert cut_off(np.array([1.0, 4, 3, 2]), np.array([5.0, 1, 1, 3]), 0.4) == 2


def test_regions_are_numbered_by_strength_past_the_numbers_that_are_taken():
    chain, strength = np.column_stack([range(6), range(1, 7)]), np.array([1, 1, 0, 5, 0, 0, 1])
    assert regions_of(strength > 0, strength, chain, {2}).tolist() == [3, 3, 0, 1, 0, 0, 4]


def test_examples_at_chance_are_named_and_never_said_to_be_found_well():
    shares = zip("ABCDEF", [0.99, 0.98, 0.97, 0.95, 0.52, 0.4], strict=True)
    said = trust(
        Mock(held_out=[HeldOut(Part(name, SITE), s) for name, s in shares], source=MagicMock())
    )
    assert "well" not in said and "E and F rank little better than chance" in said


@pytest.mark.slow
def test_ten_dune_fields_find_the_others_better_than_geomorphons_do(data):
    features, plan = measured(data / "mars/mola_8ppd.tif")
    parcels = parcels_for(features, plan)
    ways = {"forms": search.by_geomorphons(features), "ours": search.by_search(features, parcels)}
    fields, covered = search.dune_fields(parcels, data), np.abs(features.lat) < search.DUNE_LATITUDE
    found = search.mean_areas(features, ways, fields, covered)
    assert found["forms"] < 0.7 and found["ours"] > 0.78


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
        return read_example(str(what), study).sites.tolist()

    for what, where in (
        ("unit:lHl", "unit == 'lHl'"),
        ("Cluster: 3", "cluster == 3"),
        ("anomaly:2", "anomaly == 2"),
    ):
        assert rows(what) == sites.query(where).index.tolist()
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
        ("region:1", "Search first"),
        ("none.csv", "no such file"),
    ],
)
def test_a_bad_example_is_refused_with_the_fix(mars_run, what, cause):
    with pytest.raises(InputError, match=cause):
        open_study(mars_run).similar(what)


def test_a_name_stands_for_its_features_own_ground(mars_run):
    study = SavedStudy(mars_run)
    parcels, units = study.parcels, study.by_site("unit")
    canyons, maze, volcano = (
        read_example(name, study).rows
        for name in ("Valles Marineris", "Noctis Labyrinthus", "olympus  mons")
    )
    assert parcels.lat[canyons].min() > -19 and parcels.lat[canyons].max() < -2
    assert parcels.rows_at(np.array([287.5]), np.array([-10.5])) in canyons  # Melas Chasma.
    # The lava plains round both slope by a few tenths of a degree.
    assert all(np.quantile(parcels.measures["slope_deg"][r], 0.25) > 0.6 for r in (canyons, maze))
    assert (units[parcels.site[volcano]] == "Ave").mean() > 0.6


def test_a_rejected_region_stays_rejected_and_its_like_ranks_lower(mars_run, tmp_path):
    study, like = SavedStudy(mars_run), search.CHAOS
    first = find_similar(study, like, [], percent=2)
    assert first.regions["area_km2"].sum() == pytest.approx(0.02 * 144.9e6, rel=0.1)
    slope = study.parcels.measures["slope_deg"]
    assert (
        0.6 < np.median(slope[first.region > 0]) / np.median(slope[first.marked(first.like)]) < 1.5
    )
    write_search(first, tmp_path, [])
    number = first.regions.query("example_km2 == 0")["region"].iloc[0]
    second = find_similar(study, like, [f"region:{number}"], percent=2, out=tmp_path)
    rejected = first.region == number
    assert second.marked(second.unlike)[rejected].mean() > 0.9 and number not in second.region
    assert not second.region[second.marked(second.unlike)].any()
    heart = first.hearts[number - 1]
    kin = study.parcels.site[heart]
    kin = find_similar(study, [f"{study.features.lon[kin]},{study.features.lat[kin]}"], []).scores
    kin = (kin > np.quantile(kin, 0.98)) & (first.region > 0) & ~rejected
    assert (second.region[kin] > 0).mean() < (second.region[(first.region > 0) & ~kin] > 0).mean()
    write_search(second, tmp_path, [])
    again = find_similar(study, like, [f"region:{number}"], percent=2, out=tmp_path)
    assert np.array_equal(again.region, second.region)
    assert "Iani Chaos was taken as" in summary_of(again, tmp_path)


def test_the_command_writes_its_files_and_a_page_that_agrees(mars_run, tmp_path, visit):
    like = ["--like", "Olympus Mons", "Arsia Mons", "-112.9,1.5", "--unlike", "unit:lHl"]
    like += ["--share", "1"]
    said = terrasift(tmp_path, "similar", mars_run, *like, "--out", ".").stdout
    assert re.search(r"\d\. .*Ascraeus", said) and "find each other well" in said
    table = pd.read_csv(tmp_path / "similar.csv")
    assert list(table)[:6] == ["site", "lon", "lat", "score", "rank", "example"]
    ranked = table.sort_values("rank")
    assert (
        ranked["rank"].tolist() == list(range(1, 4475)) and ranked["score"].is_monotonic_decreasing
    )
    regions = gpd.read_file(tmp_path / "similar.gpkg", layer="regions")
    assert intersects_xy(buffer(regions.geometry.array, 0.1), regions["lon"], regions["lat"]).all()
    listed = pd.read_csv(tmp_path / "similar_regions.csv")
    drawn_km2 = regions.to_crs(f"+proj=cea +R={RADIUS_M}").area / 1e6
    assert listed["area_km2"].tolist() == pytest.approx(drawn_km2.tolist(), rel=0.01)
    volcano = listed[listed["place"].str.contains("Ascraeus")].iloc[0]
    assert volcano["elevation_m"] > volcano["around_elevation_m"] + 2000
    page = visit(tmp_path / "similar-report/index.html")
    check_holds_its_files(tmp_path / "similar-report")
    assert "Given as Example" in details_at(page, 226.2, 18.6)
    assert "Arsia Mons" in page.locator("#trust tbody th").all_inner_texts()
    assert not Axe().run(page, options={"preload": False}).violations_count
    check_fit(page)


@pytest.mark.parametrize("percent", [0.001, 100])
def test_a_study_without_parcels_gets_its_page_at_any_share(tmp_path, percent):
    study = SavedStudy(Path(__file__).parents[1] / "stored" / "v1_results")
    write_search(found := find_similar(study, ["unit:S"], [], percent=percent), tmp_path, [])
    assert (found.table["region"] > 0).sum() == (1 if percent < 1 else len(study.features))
    assert "Like ground covers" in (tmp_path / "similar-report/index.html").read_text()


def test_an_area_that_is_not_to_be_quoted_is_not_given(demo_run, tmp_path):
    write_search(found := find_similar(SavedStudy(demo_run), ["12,38"], []), tmp_path, [])
    page = (tmp_path / "similar-report/index.html").read_text()
    for said in page, summary_of(found, tmp_path):
        assert "do not quote" in said and "Like ground covers" not in said
    assert "km²" not in re.search(r'(?s)class="headline">.*?</p>', page)[0]


def test_bare_features_of_another_scale_are_searched_with_a_warning(demo_run, tmp_path):
    moved = tmp_path / "moved"
    shutil.copytree(demo_run, moved, ignore=shutil.ignore_patterns("report", ".*", "demo", "*.csv"))
    coarse = ["--dem", demo_run / "demo/synthetic_dem.tif", "--set=sites.size_km=200"]
    terrasift(tmp_path, "run", *coarse, "--until=features")
    said = terrasift(tmp_path, "similar", "results", "--like=12,38", "--in", moved).stdout
    assert "WARNING: The studies differ in site size, 200 km against 70" in said
    assert len(table := pd.read_csv(moved / "similar.csv")) == 2565 and not table["example"].any()
    assert "Synthetic data" in (moved / "similar-report/index.html").read_text()
