"""Catalogues on ground. All is synthetic, except in the tests that take ``data``."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely

from benchmarks.ages import p_values, planted_diameters, turned
from terrasift.ages import words
from terrasift.ages.catalogue import complete_catalogue
from terrasift.ages.chronology import MARS, MOON
from terrasift.ages.completeness import least_complete_km, searched_ground
from terrasift.ages.counting import CrateredGround
from terrasift.ages.dating import Dating
from terrasift.ages.outcrops import odd_outcrops
from terrasift.ages.pages.counts import shown_count
from terrasift.ages.tables import ages_table
from terrasift.ages.witness import Witnesses
from terrasift.errors import InputError
from terrasift.ground.features.record import Features
from terrasift.ground.parcels.record import parcels_of_sites
from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.sites.survey import Coverage, Scale, Survey
from terrasift.ground.terrain.feature import Feature
from terrasift.inputs.body import Body
from terrasift.inputs.layers.crater_source import CraterSource
from terrasift.inputs.maps.geology import open_map
from terrasift.pages.folder import Folder

RADII_M = {"Mars": 3_396_190.0, "Moon": 1_737_400.0, "Ceres": 470_000.0}
MARS_BODY = Body.of_radius("Mars", RADII_M["Mars"])


def source_of(path, least_km=None, covers=None, units=None):
    return CraterSource(str(path), least_km, covers, None, units)


def dating_on(name, source, slope_deg=lambda lon, lat: 0.5 + 0 * lon):
    """On all of a body, cut into about 5,000 sites."""
    radius_m = RADII_M[name]
    grid = SiteGrid(radius_m, radius_m / 20_000)
    sites = np.arange(grid.starts[-1])
    whole, (lon, lat) = np.ones(len(sites)), grid.centres(sites)
    scale = Scale(radius_m, grid.size_km, 24, grid.size_km / 0.024)
    survey = Survey(scale, Coverage(whole, whole, whole, whole), sites, False, 0)
    values = {"slope_deg": slope_deg(lon, lat), "x": lat}
    about = {each: Feature(each, "1", "", core=True) for each in values}
    features = Features("dem", name, sites, values, about, lon, lat, survey, True)
    catalogue = complete_catalogue(source, Body.of_radius(name, radius_m))
    return Dating.of(features, parcels_of_sites(features), catalogue, source)


def box_km2(west, south, east, north):
    height = np.sin(np.radians(north)) - np.sin(np.radians(south))
    return np.radians(east - west) * height * (RADII_M["Mars"] / 1000) ** 2


def write_surfaces(path, *surfaces, least_km=1):
    """The craters of Mars on each box of each age. Where boxes overlap, the later covers all."""
    rng, table = np.random.default_rng(0), np.empty((0, 3))
    for box, age_ga in surfaces:
        sizes = planted_diameters(MARS, age_ga, box_km2(*box), least_km, rng)
        lon = rng.uniform(*box[::2], len(sizes))
        lat = np.degrees(np.arcsin(rng.uniform(*np.sin(np.radians(box[1::2])), len(sizes))))
        table = table[~shapely.intersects_xy(shapely.box(*box), *table[:, :2].T)]
        table = np.vstack([table, np.column_stack([lon, lat, sizes])])
    pd.DataFrame(table, columns=["lon", "lat", "diameter_km"]).to_csv(path, index=False)
    return path


def outlined(dating, *boxes):
    return dating.ground.outlined(shapely.box(*np.transpose(boxes)), np.arange(len(boxes)))


def dated_boxes(dating, *boxes):
    regions = outlined(dating, *boxes)
    return dating.ages(
        "c.csv", [dating.date(regions, "unit", n, str(n)) for n in regions.whole_km2]
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_complete_diameter_is_the_cut_or_is_above_the_fall_off(seed):
    rng = np.random.default_rng(seed)
    sizes = planted_diameters(MARS, 3.5, 3e7, 1, rng)
    assert least_complete_km(sizes) == least_complete_km(sizes.round(2)) == 1
    assert least_complete_km(np.append(sizes[sizes >= 5], [1.2, 3.0])) == 5
    # Half of the craters of 2 km are missed, and under a tenth of those of 2.9 km.
    found = sizes[rng.random(len(sizes)) < 1 / (1 + (2 / sizes) ** 6)]
    assert 2.4 <= least_complete_km(found) <= 4


def test_a_slanting_strip_across_the_meridian_is_not_taken_for_its_box():
    along, across = np.random.default_rng(0).uniform(-1, 1, (2, 2000)) * [[10], [1]]
    searched = searched_ground((along + across) % 360, along - across)
    assert searched.holds(np.array([355.0, 5, 5]), np.array([-5.0, 5, -5])).tolist() == [1, 1, 0]


@pytest.mark.parametrize("covers", [None, (0, -20, 40, 20)])
def test_only_covered_ground_is_counted(tmp_path, covers):
    path = write_surfaces(tmp_path / "c.csv", ((0, -20, 40, 20), 2.0))
    dating = dating_on("Mars", source_of(path, covers=covers))
    ages = dated_boxes(dating, (20, -20, 60, 20), (100, 0, 120, 20))
    half, beyond = ages.dated
    assert half.area_km2 == pytest.approx(box_km2(20, -20, 40, 20), rel=0.02)
    assert half.fit.age_ga == pytest.approx(2.0, rel=0.06)
    assert "that the catalogue covers" in words.fit_statement(half, ages)
    assert "does not cover it" in words.age_statement(beyond, ages)
    assert ages_table(ages, {}).loc[1, ["n1", "age_ga", "age_high"]].isna().all()
    assert "an estimate" in ages.notes[0]


def test_diameters_under_the_complete_one_have_no_density(tmp_path):
    path = write_surfaces(tmp_path / "c.csv", ((0, -20, 40, 20), 3.6))
    ages = dated_boxes(dating_on("Mars", source_of(path, 2, (0, -20, 40, 20))), (0, -20, 40, 20))
    row, sizes = ages_table(ages, {}).iloc[0], pd.read_csv(path)["diameter_km"]
    assert np.isnan(row["n1"])
    assert row["craters"] == (sizes >= 2).sum()
    assert row["n5"] == pytest.approx(1e6 * (sizes >= 5).sum() / box_km2(0, -20, 40, 20), rel=0.02)


def test_a_catalogue_that_leaves_out_large_craters_does_not_make_ground_young(tmp_path):
    box = 0, -20, 60, 20
    table = pd.read_csv(path := write_surfaces(tmp_path / "c.csv", (box, 3.9), least_km=8))
    assert np.isinf(complete_catalogue(source_of(path), MARS_BODY).most_km)
    table[table["diameter_km"] < 14].to_csv(path, index=False)
    fit = dated_boxes(dating_on("Mars", source_of(path, 8, box)), box).dated[0].fit
    assert fit.to_km == 14
    assert fit.age_ga == pytest.approx(3.9, abs=0.015)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"least_km": 0.2}, "ages would be too young"),
        ({"least_km": 900}, "its largest crater"),
        ({"covers": (100, 0, 120, 20)}, "no crater on the ground"),
    ],
)
def test_limits_that_the_catalogue_belies_are_refused(tmp_path, given, cause):
    path = write_surfaces(tmp_path / "c.csv", ((0, -20, 40, 20), 1.0))
    with pytest.raises(InputError, match=cause):
        complete_catalogue(source_of(path, **given), MARS_BODY)


def test_several_ages_bounds_slopes_and_ice_are_said(tmp_path):
    surfaces = ((0, -20, 60, 80), 3.3), ((20, -20, 40, 20), 0.4), ((50, 0, 58, 8), 1e-6)
    source = source_of(write_surfaces(tmp_path / "c.csv", *surfaces), 1, (0, -20, 60, 80))
    dating = dating_on("Mars", source, lambda lon, lat: np.where((lon < 20) & (lat < 0), 8.0, 0.5))
    boxes = (10, 0, 30, 20), (0, -20, 20, 0), (0, 55, 60, 80), (50, 0, 58, 8)
    ages = dated_boxes(dating, *boxes)
    mixed, steep, polar, bare = ages.dated
    young, old = (each.age_ga for each in mixed.extremes)
    assert young == pytest.approx(0.4, rel=0.35) and old == pytest.approx(3.3, rel=0.1)
    assert words.doubts(mixed) == "It is of several ages."
    assert words.doubts(steep) == "Steep slopes may have erased craters here."
    assert words.doubts(polar) == "Ice may have erased craters here."
    assert "no older than" in words.age_statement(bare, ages)
    assert list(ages_table(ages, {}).loc[3, ["epoch", "order"]]) == ["Late Amazonian", 4]


def test_another_body_gets_densities_and_an_order_but_no_age(tmp_path):
    surfaces = ((0, -90, 360, 90), 0.05), ((0, -30, 90, 30), 0.3)
    dating = dating_on("Ceres", source_of(write_surfaces(tmp_path / "c.csv", *surfaces)))
    ages = dated_boxes(dating, (180, -30, 270, 30), (0, -30, 90, 30))
    table = ages_table(ages, {})
    assert table["order"].tolist() == [2, 1]
    assert table["n1_high"][0] < table["n1_low"][1]
    assert table[["epoch", "age_ga", "age_high"]].isna().all(axis=None)
    assert " Ga" not in shown_count(ages.dated[0], ages, Folder(tmp_path, True))


def test_an_outcrop_of_another_age_is_listed_and_its_fellows_are_not(tmp_path):
    boxes = [(west, -10, west + 15, 10) for west in range(0, 150, 25)]
    path = write_surfaces(tmp_path / "c.csv", ((0, -10, 140, 10), 2.5), (boxes[2], 0.5))
    dating = dating_on("Mars", source_of(path, 1, (0, -10, 140, 10)))
    outcrops = shapely.multipolygons(shapely.box(*np.transpose(boxes)))
    unit = dating.ground.mapped(lambda lon, lat: shapely.intersects_xy(outcrops, lon, lat) - 1)
    (found,), tested = odd_outcrops(dating, unit, [dating.date(unit, "unit", 0, "A")], 0.05, None)
    assert tested == 6
    assert shapely.intersects_xy(shapely.box(*boxes[2]), found.lon, found.lat)
    assert [found.fit.age_ga, found.rest.age_ga] == pytest.approx([0.5, 2.5], rel=0.2)


def test_the_witness_tells_a_young_patch_and_seldom_one_that_craters_are_blind_to(tmp_path):
    boxes = [(west, -8, west + 16, 8) for west in range(0, 360, 36)]
    path = write_surfaces(tmp_path / "c.csv", ((0, -90, 360, 90), 0.6), (boxes[0], 0.1))
    dating, rng = dating_on("Mars", source_of(path)), np.random.default_rng(0)
    witnesses = Witnesses.of(dating.ground, dating.ground.whole, 5)
    young = witnesses.test(outlined(dating, *boxes), 0, rng)[0]
    assert young.p_value < 0.01
    assert young.ratio == pytest.approx(1 / 6, rel=0.4)
    found = []
    for _ in range(6):
        craters = turned(dating.catalogue.craters, rng)
        ground = CrateredGround.of(dating.ground.parcels, craters, lambda lon, _: lon > -1)
        regions = outlined(replace(dating, ground=ground), *boxes)
        found += p_values(Witnesses.of(ground, ground.whole, 5), regions, rng).tolist()
    assert np.isfinite(found).all() and np.mean(np.less_equal(found, 0.05)) <= 0.1


def test_the_moons_maria_are_younger_than_its_highlands_on_the_ground_that_is_covered(data):
    folder = data / "moon_geology"
    dating = dating_on("Moon", source_of(folder / "craters_5km.csv.gz"))
    assert dating.chronology is MOON and dating.catalogue.least_km == 5
    box = dating.catalogue.searched.box
    assert (box.south, box.north) == pytest.approx((-60, 60), abs=0.5)
    geology = open_map(str(folder / "ugm_14_groups.tif"), legend=str(folder / "ugm_14_groups.csv"))
    units = dating.ground.mapped(geology.units_at)
    symbols = [unit.symbol for unit in geology.units]
    table = ages_table(dating.ages("", dating.date_units(units, symbols)), {}).set_index("name")
    maria, highlands = table.loc[["Em", "Im"]], table.loc[["N_other", "pN_other"]]
    assert maria["age_high"].max() < highlands["age_low"].min()
    assert (highlands["covered_share"] < 0.95).all() and table["n2"].isna().all()
    # Each Copernican crater is its own outcrop, and so does not show that outcrop to be old.
    assert np.isnan(table.loc["Cc", "age_ga"]) and table.loc["Cc", "warnings"] == "own_craters"
    assert pd.isna(table.loc["Cc", "order"])
    assert set(highlands["epoch"]) <= {"Nectarian", "Pre-Nectarian"}
