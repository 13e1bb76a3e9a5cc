"""Drafts of the synthetic demo planet, whose true map is known."""

import re
import shutil
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio
import pytest
import rasterio
import shapely
from gems_rules import broken_rules
from gis import command
from support import write_map

from terrasift import InputError, Study
from terrasift.inputs.maps.geology import open_map
from terrasift.mapping.draft.words import disputes
from terrasift.mapping.redraft import preview
from terrasift.mapping.work.given_files import Named
from terrasift.study.saved_study import SavedStudy

MANUAL = (Path(__file__).parents[3] / "docs/draft.md").read_text(encoding="utf-8")
POINTS = re.search(r"```csv\n(.*?)```", MANUAL, re.S)[1]
STRANGE = "<b>knobs</b>"


def true_units(demo, lon, lat):
    mapped = open_map(demo / "demo/synthetic_map.gpkg")
    planted = gpd.read_file(demo / "demo/synthetic_unmapped_terrain.gpkg").union_all()
    names = np.array([unit.symbol for unit in mapped.units], dtype=object)[
        mapped.units_at(lon, lat)
    ]
    is_planted = np.any(
        [shapely.contains_xy(planted, lon + t, lat) for t in (-360, 0, 360)], axis=0
    )
    return np.where(is_planted, STRANGE, names)


@pytest.fixture(scope="module")
def tutorial_run(demo_run, tmp_path_factory):
    """The manual's drafts, with the true map as the mapper. The first is kept in ``first``."""
    folder = tmp_path_factory.mktemp("tutorial")
    run, first, second = (line.split()[1:] for line in re.findall(r"```sh\n(.*)\n```", MANUAL))
    assert run == ["run", "--until", "features", "--out", "demo"]
    shutil.copytree(demo_run / "demo", folder / "demo/demo")
    for name in ("features.nc", "parcels.nc", "run.json"):
        shutil.copy(demo_run / name, folder / "demo")
    (folder / "points.csv").write_text(POINTS)
    (folder / "said.txt").write_text(command(folder, *first), "utf-8")
    shutil.copytree(folder / "demo", folder / "first")
    asked = pd.read_csv(path := folder / "demo/label_next.csv")
    asked["Unit"] = true_units(demo_run, asked["lon"].values, asked["lat"].values)
    asked.loc[len(asked) - 1, "Unit"] = "?"
    asked.to_csv(path, index=False)
    command(folder, *second)
    return folder


@pytest.fixture(scope="module")
def study_run(demo_run):
    return SavedStudy(demo_run)


def sampled(folder, demo):
    """The drafted unit, its probability and the true unit, at places spread evenly by area."""
    rng = np.random.default_rng(0)
    lon, lat = rng.uniform(-180, 180, 20_000), np.degrees(np.arcsin(rng.uniform(-1, 1, 20_000)))
    values = []
    for name in ("draft.tif", "draft-probability.tif"):
        with rasterio.open(folder / name) as raster:
            values.append(raster.read(1)[rasterio.transform.rowcol(raster.transform, lon, lat)])
    names = np.array(["unassigned", *pd.read_csv(folder / "draft_units.csv")["unit"]])
    on = values[0] < 255
    return names[values[0][on]], values[1][on] / 100, true_units(demo, lon[on], lat[on])


def test_twenty_points_give_a_map_that_leaves_strange_ground_unassigned(tutorial_run, demo_run):
    drafted, probability, truth = sampled(tutorial_run / "first", demo_run)
    is_strange = truth == STRANGE
    assert (drafted == truth)[~is_strange].mean() > 0.9
    assert (drafted[is_strange] == "unassigned").mean() > 0.8
    assert probability[drafted == truth].mean() > probability[drafted != truth].mean() + 0.3
    stated = re.search(r"About (\d+)%", (tutorial_run / "said.txt").read_text("utf-8"))[1]
    assert int(stated) / 100 == pytest.approx(probability.mean(), abs=0.02)


def test_answers_are_kept_and_teach_a_new_unit(tutorial_run, demo_run):
    before, after = (pd.read_csv(tutorial_run / n / "label_next.csv") for n in ("first", "demo"))
    assert list(before) == ["rank", "lon", "lat", "likeliest", "probability", "Unit"]
    assert after[["lon", "lat"]][:25].equals(before[["lon", "lat"]])
    assert after["Unit"].notna().tolist() == [True] * 25 + [False] * 25
    assert not after.duplicated(["lon", "lat"]).any()
    drafted, probability, truth = sampled(tutorial_run / "demo", demo_run)
    assert (drafted[truth == STRANGE] == STRANGE).mean() > 0.8
    assert (drafted == truth).mean() > 0.93
    # This planet is far easier than Mars, and 44 labels only partly prove it.
    assert 0.8 < probability.mean() < (drafted == truth).mean()


def test_the_geopackage_keeps_the_rules_of_gems(tutorial_run):
    path = tutorial_run / "first/draft.gpkg"
    layers = {name: pyogrio.read_dataframe(path, name) for name, _ in pyogrio.list_layers(path)}
    polygons, lines = layers["MapUnitPolys"], layers["ContactsAndFaults"]
    shapes, units = polygons.geometry.values, layers["DescriptionOfMapUnits"].set_index("MapUnit")
    assert shapely.is_valid(shapes).all() and shapely.coverage_is_valid(shapes)
    assert shapely.area(shapes).sum() == pytest.approx(360 * 180)
    edges = shapely.union_all(shapely.boundary(shapes))
    assert shapely.length(lines.geometry.values).sum() == pytest.approx(edges.length)
    assert set(units.index) == set(polygons["MapUnit"])
    assert units.loc["Ap", "AreaFillRGB"] == "143,191,127"
    assert "Slopes are typically" in units.loc["Ap", "Description"]
    terms = {*lines["Type"], *lines["ExistenceConfidence"], *polygons["IdentityConfidence"]}
    terms |= {*units["ParagraphStyle"], *units["GeoMaterialConfidence"].dropna()}
    assert terms == set(layers["Glossary"]["Term"])
    sources = layers["DataSources"].set_index("DataSources_ID")["Source"]
    assert {*polygons["DataSourceID"], *lines["DataSourceID"]} == set(sources.index)
    assert "model's draft" in sources.iloc[0]
    assert {"01.01.01", "01.01.04"} <= set(lines["Symbol"])
    assert broken_rules(path) == []


def test_a_draft_is_a_map_with_a_note_and_no_unit_where_unassigned(tutorial_run):
    folder = tutorial_run / "first"
    for geology in (
        open_map(folder / "draft.gpkg"),
        open_map(folder / "draft.tif", legend=folder / "draft_units.csv"),
    ):
        assert [unit.symbol for unit in geology.units] == ["Ap", "Hr", "Nc", "Nd"]
        assert geology.units[0].colour == "#8fbf7f"
        assert geology.units_at(np.array([13.0]), np.array([38.0])) == -1
        assert "not independent evidence" in geology.source.note


def test_the_page_draws_the_draft_and_shows_each_question(tutorial_run, visit):
    page = visit(tutorial_run / "demo/draft-report/index.html")
    assert page.locator("#next figure svg").count() == 25
    assert STRANGE in page.inner_text("#units") and STRANGE in page.inner_text(".key")
    assert page.locator(".map .pin").count() > 15
    links = [link.get_attribute("href") for link in page.locator("#steps a").all()]
    assert "../draft.qgs" in links
    assert all((tutorial_run / "demo/draft-report" / link).is_file() for link in links)


def test_points_lines_and_polygons_all_come_back(demo_run, tmp_path):
    speck, wide = shapely.Point(100, 10).buffer(0.05), shapely.box(170, -40, 195, -20)
    line, crs = shapely.LineString([(-60, 5), (-40, 5)]), Study(demo_run).to_geodataframe().crs
    shapes = [("speck", speck), ("wide", wide), ("line", line), ("dot", shapely.Point(50, -5))]
    write_map(path := tmp_path / "mine.gpkg", shapes, crs)
    (tmp_path / "points.csv").write_text(POINTS)
    with pytest.warns(UserWarning):
        found = Study(demo_run).draft(
            [path, pd.read_csv(tmp_path / "points.csv")], min_area_km2=1e5
        )
    drawn = found[found["DataSourceID"] == "mine.gpkg"].dissolve("MapUnit")
    across_the_seam = shapely.box(170, -40, 180, -20) | shapely.box(-180, -40, -165, -20)
    assert drawn.geometry["speck"].equals(speck) and drawn.geometry["wide"].equals(across_the_seam)
    assert set(drawn["probability"]) == {1} and shapely.coverage_is_valid(found.geometry.values)
    by_unit = found.dissolve("MapUnit").geometry
    assert (by_unit["line"] & line).length > 0.8 * line.length
    assert by_unit["dot"].distance(shapely.Point(50, -5)) < 0.2


def test_slips_conflicts_and_contradictions_are_pointed_out(study_run, demo_run, tmp_path):
    lon, lat = study_run.parcels.lon[::60], study_run.parcels.lat[::60]
    table = pd.DataFrame({"lon": lon, "lat": lat, "Unit": true_units(demo_run, lon, lat)})
    table = table[table["Unit"] != STRANGE].reset_index(drop=True)
    wrong, misspelt = (table.index[table["Unit"] == name][10] for name in ("Nc", "Hr"))
    table.loc[[wrong, misspelt], "Unit"] = "Ap", "hr"
    table.loc[len(table)] = table.loc[0]
    table.loc[0, "Unit"] = "Ap" if table.loc[0, "Unit"] == "Nc" else "Nc"
    table.to_csv(path := tmp_path / "a.csv", index=False)
    draft = preview(study_run, Named(labels=[path]), 25).draft
    said = [words for _, words in disputes(draft)]
    assert "'hr' (1 label) may be a misspelling of 'Hr'" in draft.labels.alarms[0]
    assert "(line 2 of a.csv) was not used" in said[0]
    assert any(f"'Ap' (line {wrong + 2} of a.csv) is contradicted" in words for words in said)
    assert len(said) <= 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lon,lat,Unit\n10,10,a\n", "only one unit, 'a'"),
        ("lon,lat,Unit\n10,10,a\n50,10,a\n60,10,\n", "only one unit, 'a'"),
        ("lon,lat,Unit\n10,10,\n", "no label has a unit"),
        ("lon,lat,Unit\n10,10,a\n10,10,b\n", "all but one unit lose"),
        ("lon,lat,Kind\n10,10,a\n", "Set --field to one of: lon, lat, Kind"),
    ],
)
def test_labels_that_cannot_make_a_map_are_refused(study_run, tmp_path, text, message):
    (path := tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        preview(study_run, Named(labels=[path]), 25)


def test_labels_of_another_body_are_refused(study_run, tmp_path):
    write_map(path := tmp_path / "a.gpkg", [("a", shapely.Point(1, 1))], "EPSG:4326")
    with pytest.raises(InputError, match="Earth"):
        preview(study_run, Named(labels=[path]), 25)
