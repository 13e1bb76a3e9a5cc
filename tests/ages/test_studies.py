"""The ages of whole studies: the synthetic demo, and Mars."""

import json
import re
import shutil

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from browsing import check_fit
from gis import command, layer_of
from pyproj import Geod
from support import terrasift, uniform_planet, write_raster

from benchmarks.ages import one_epoch_units
from terrasift import InputError, Study
from terrasift.ages.chronology import MARS
from terrasift.ages.demo import AGES_GA, KNOB_FIELD_GA


def ages_of(run, of):
    table = Study(run).ages
    return table[table["of"] == of].set_index("name")


def assert_equal_to_overlay(rows, polygons, key, craters):
    """By GeoPandas's join, and by geodesic areas."""
    west = polygons.total_bounds[0].round()
    lon = (craters["lon"] - west) % 360 + west
    points = gpd.GeoDataFrame(craters, geometry=gpd.points_from_xy(lon, craters["lat"]))
    polygons = polygons[[key, "geometry"]].astype({key: str}).explode()
    joined = polygons.sjoin(points.set_crs(polygons.crs), predicate="intersects")
    # A crater that is centred exactly on a contact joins both polygons.
    joined["is_shared"] = joined["index_right"].duplicated(keep=False)
    sphere = Geod(a=polygons.crs.ellipsoid.semi_major_metre, f=0)
    for name, row in rows.iterrows():
        held = joined[joined[key] == name]
        large = held[held[craters.columns[-1]] >= 5]
        for count, some in (row["craters"], held), (row["n5"] * row["area_km2"] / 1e6, large):
            assert (~some["is_shared"]).sum() <= round(count) <= len(some), name
        assert held["is_shared"].sum() <= 2 + len(held) / 200
        if row["area_km2"] < 3e6:
            own = shapely.segmentize(polygons[polygons[key] == name].geometry.to_numpy(), 0.2)
            area_m2 = sum(
                sphere.geometry_area_perimeter(p)[0] for p in shapely.orient_polygons(own)
            )
            assert row["area_km2"] == pytest.approx(area_m2 / 1e6, rel=0.04), name


def test_the_demos_counts_equal_an_overlay(demo_run):
    craters = pd.read_csv(demo_run / "demo/synthetic_craters.csv")
    for of, layer in (("cluster", "clusters"), ("anomaly", "anomalies")):
        polygons = gpd.read_file(demo_run / "clusters.gpkg", layer=layer)
        assert len(polygons) == len(ages_of(demo_run, of))
        assert_equal_to_overlay(ages_of(demo_run, of), polygons, of, craters)
    units = gpd.read_file(demo_run / "demo/synthetic_map.gpkg")
    assert_equal_to_overlay(ages_of(demo_run, "unit"), units, "Unit", craters)


def test_the_demos_planted_ages_are_found_and_its_knob_field_is_borne_out(demo_run):
    clusters, novelty = ages_of(demo_run, "cluster"), Study(demo_run).novelty
    for row in novelty.itertuples():
        found = clusters.loc[str(row.cluster)]
        if row.verdict == "novel":
            assert found["age_ga"] == pytest.approx(KNOB_FIELD_GA, rel=0.4)
            assert found["against_ring"] == "younger"
        else:
            assert found["age_ga"] == pytest.approx(AGES_GA[row.lies_on], abs=0.12)
            assert pd.isna(found["p_value"])


def test_a_page_states_its_age_and_offers_the_count_that_gave_it(demo_run, visit):
    row, page = ages_of(demo_run, "anomaly").loc["1"], visit(demo_run / "report/anomaly-1.html")
    assert row["epoch"] in page.inner_text("#age")
    assert "younger than the same unit round it" in page.inner_text("#witness")
    assert page.locator("#craters svg[aria-label*=size-frequency]").count() == 2
    address = page.get_attribute("#craters a[download]", "href")
    text = (demo_run / "report" / address).read_text()
    assert "Synthetic data" in text
    assert float(re.search(r"^area = (.*)", text, re.M)[1]) == pytest.approx(row["area_km2"], 1e-5)
    assert len(re.findall(r"^[\d.]+$", text, re.M)) == row["craters"]


def test_a_draft_suggests_ages_beside_the_mappers_own(demo_run, tmp_path):
    shutil.copytree(demo_run / "demo", tmp_path / "demo")
    for name in ("features.nc", "parcels.nc", "run.json"):
        shutil.copy(demo_run / name, tmp_path)
    (tmp_path / "legend.csv").write_text("Unit,age\nAp,Early Noachian\n")
    command(tmp_path, "draft", ".", "--legend", "legend.csv", "--ask", 0)
    units = layer_of(tmp_path / "draft.gpkg", "DescriptionOfMapUnits").set_index("MapUnit")
    assert units.loc["Ap", "Age"] == "Early Noachian"
    assert units.loc["Ap", "SuggestedAge"].startswith("Middle Amazonian")
    assert "Six epochs younger" in (tmp_path / "draft-report/index.html").read_text("utf-8")
    rows = pd.read_csv(tmp_path / "draft_ages.csv").set_index("name")
    craters = pd.read_csv(demo_run / "demo/synthetic_craters.csv")
    polygons = layer_of(tmp_path / "draft.gpkg", "MapUnitPolys")
    assert_equal_to_overlay(rows, polygons, "MapUnit", craters)


def test_marss_counts_equal_an_overlay(mars_run, data):
    craters = pd.read_csv(data / "mars_layers/robbins2012_craters.csv.gz")
    craters = craters[["lon", "lat", "diam_km"]]
    assert ages_of(mars_run, "cluster")["craters"].sum() == len(craters)
    units = gpd.read_file(data / "mars/sim3292_rebuilt.gpkg")
    assert_equal_to_overlay(ages_of(mars_run, "unit"), units, "Unit", craters)


def test_marss_units_of_one_epoch_are_dated_within_one(mars_run):
    units = one_epoch_units(Study(mars_run).ages, MARS)
    assert len(units) == 22
    assert ((units["dated"] - units["mapped"]).abs() <= 1).sum() >= 20
    assert "ice" in ages_of(mars_run, "unit").loc["lApc", "warnings"]


def test_olympus_mons_is_younger_than_the_other_great_volcanoes(mars_run):
    outcrops = Study(mars_run).outcrop_ages
    olympus = outcrops[outcrops["place"].str.contains("Olympus") & (outcrops["unit"] == "Ave")]
    assert olympus[["against_unit", "epoch"]].to_numpy().tolist() == [["younger", "Late Amazonian"]]


@pytest.mark.slow
def test_a_new_catalogue_redoes_only_the_ages_and_one_that_is_a_layer_is_no_witness(tmp_path):
    heights = uniform_planet(360).astype(np.float32)
    heights[180:] *= 5
    write_raster(tmp_path / "dem.tif", heights)
    rng = np.random.default_rng(0)
    craters = {
        "lon": rng.uniform(0, 360, 3000),
        "lat": np.degrees(np.arcsin(rng.uniform(-1, 1, 3000))),
        "diameter_km": 5 * (1 + rng.pareto(2, 3000)),
    }
    pd.DataFrame(craters).to_csv(tmp_path / "layer.csv", index=False)
    study = {
        "dem": "dem.tif",
        "sites": {"size_km": 700},
        "layers": [{"name": "craters", "path": "layer.csv"}],
        "clustering": {"k": [2], "methods": ["kmeans"]},
        "novelty": {"replicates": 7, "power": False},
    }
    (tmp_path / "study.yaml").write_text(json.dumps(study))
    terrasift(tmp_path, "run", "study.yaml", "--until=novelty")
    with pytest.raises(InputError, match=r"craters\.path"):
        _ = Study(tmp_path / "results").ages
    said = terrasift(
        tmp_path, "run", "study.yaml", "--until=novelty", "--set=craters.path=layer.csv"
    )
    steps = set(said.stderr.splitlines()) - {"Drawing the outlines ..."}
    assert steps == {"Reading the craters ...", "Dating the terrains ..."}
    assert "The catalogue was also a layer" in said.stdout
    assert ages_of(tmp_path / "results", "cluster")["craters"].sum() > 2900
    assert Study(tmp_path / "results").ages["p_value"].isna().all()


def test_the_pages_of_ages_fit_a_phone_and_paper(mars_run, visit):
    check_fit(visit(mars_run / "report/ages.html"))
