from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist
from support import outlined_anomalies

from benchmarks import planets, rediscovery
from benchmarks.studies import options, space_for
from terrasift.ground.space.neighbours import connected_patches
from terrasift.ground.terrain import families
from terrasift.ground.terrain.surface import Surfaces
from terrasift.ground.units.record import Units
from terrasift.inputs.coordinates import directions
from terrasift.inputs.tables.names import read_names
from terrasift.novelty.anomalies.chance import Chance, jaccard
from terrasift.novelty.anomalies.finding import find_anomalies
from terrasift.novelty.anomalies.likeness import distance_between, reference_of, resembled_unit
from terrasift.novelty.anomalies.same_ground import clusters_on_same_ground
from terrasift.novelty.anomalies.tables import anomalies_table
from terrasift.novelty.anomalies.tilt import FOLLOW_TILT, tilt_counted_once
from terrasift.novelty.anomalies.unusualness import unusualness
from terrasift.novelty.nulls.settling import Drawing
from terrasift.novelty.options import AnomalyOptions

POINTS = planets.POINTS
EAST = (POINTS[:, 1] > 0).astype(int)


def searched(planet, cores=1, **given):
    given = {"novelty__replicates": 19, "novelty__power": False} | given
    return find_anomalies(
        planet.features,
        space_for(planet.features),
        planet.units,
        options(AnomalyOptions, **given),
        cores,
    )


def table_of(found, planet, names=None):
    features, units, none = planet.features, planet.units, np.zeros(len(found.regions), int)
    outlined = outlined_anomalies(found, features, units, names)
    return anomalies_table(found, outlined, features, units, none).set_index("anomaly")


def round_patch(lon, lat, sites):
    return POINTS @ directions(np.array(lon), np.array(lat)) > 1 - 2 * sites / len(POINTS)


def two_units(*shifts):
    """Two hemispheres five standard deviations apart, with patches shifted in some features."""
    x = np.random.default_rng(0).normal(size=(len(POINTS), 6)) + 5 * np.outer(EAST, np.eye(6)[0])
    for patch, shift in shifts:
        x[patch, : len(shift)] += shift
    return planets.of_values(x, EAST)


def test_a_patch_of_one_unit_in_another_looks_like_it_and_a_new_terrain_like_none():
    stray, new = round_patch(270, 20, 30), round_patch(90, -30, 20)
    planet = two_units((stray, [5]), (new, [0, -5]))
    found = searched(planet, novelty__power=True)
    table = table_of(found, planet)
    for patch, expected in ((stray, ["A", "B", "x0 +"]), (new, ["B", "", "x1 -"])):
        row = table.loc[number := np.bincount(found.labels[patch]).argmax()]
        assert jaccard(np.flatnonzero(found.labels == number), np.flatnonzero(patch)) > 0.8
        assert [row.lies_on, row.looks_like, row.set_apart_by[:4]] == expected
        assert row.p_value == 0.05 and row.distance == pytest.approx(25 / 2, rel=0.35)
        assert patch[planets.GRID.site_at(np.array(row.lon), np.array(row.lat))]
    assert (table["p_value"][2:] > 0.05).all() and table["score"].is_monotonic_decreasing
    assert table["p_value"].is_monotonic_increasing and len(table) < 10
    assert table["sites"].tolist() == np.bincount(found.labels)[1:].tolist()
    patches = connected_patches(planet.features.neighbours, found.labels)
    assert len(set(patches[found.labels > 0])) == len(table)
    sticks = found.yardsticks
    assert sticks.between_units[1] == pytest.approx(25 / 2, rel=0.35)
    assert 0.2 < sticks.by_chance[1] < 4 and sticks.faintest_sd <= 3


@pytest.mark.parametrize(("lon", "lat"), [(0, 0), (0, 90)])
def test_with_no_map_a_patch_is_unlike_its_surroundings_and_a_trend_is_not(lon, lat):
    patch, x = round_patch(lon, lat, 20), np.random.default_rng(0).normal(size=(len(POINTS), 6))
    x[:, :3] += 4 * POINTS
    x[patch, 3] += 4
    planet = replace(planets.of_values(x, EAST), units=Units.whole([], np.full(len(x), -1)))
    found = searched(planet)
    assert jaccard(np.flatnonzero(found.labels == 1), np.flatnonzero(patch)) > 0.7
    assert [a.p_value for a in found.regions if a.p_value <= 0.05] == [0.05]
    assert table_of(found, planet).loc[1, ["lies_on", "looks_like"]].tolist() == ["", ""]


def test_the_list_is_the_same_on_two_cores_and_a_shorter_one_is_its_start():
    planet = two_units(*((round_patch(lon, 0, 20), [0, 5]) for lon in (45, 135, 270)))
    whole, short = searched(planet), searched(planet, cores=2, anomalies__count=2)
    assert len(whole.regions) > 2 and [a.p_value for a in short.regions] == [
        a.p_value for a in whole.regions[:2]
    ]
    np.testing.assert_array_equal(short.labels, np.where(whole.labels <= 2, whole.labels, 0))


def test_an_anomaly_that_is_one_named_crater_is_called_so(tmp_path):
    (tmp_path / "names.csv").write_text(
        "name,lon,lat,diameter,feature type\n"
        'Bowl,270,20,300,"Crater, craters"\nPit,90,-30,20,"Crater, craters"\nHill,90,-30,300,Mons\n'
    )
    planet = two_units((round_patch(270, 20, 14), [0, 7]), (round_patch(90, -30, 14), [0, 0, 7]))
    table = table_of(searched(planet), planet, read_names(tmp_path / "names.csv"))[:2]
    named = dict(zip(table["place"], table["crater"], strict=True))
    assert named == {"around Bowl crater": "Bowl", "around Hill": ""}


def test_flat_ground_and_listed_places_get_a_note_and_no_anomaly():
    flat, planet = planets.of_values(np.zeros((len(POINTS), 2)), EAST), two_units()
    listed = replace(planet.features, survey=replace(planet.features.survey, listed=True))
    for each in (flat, replace(planet, features=listed)):
        found = searched(each)
        assert not found.regions and "nomalies were sought" in found.notes[0]
        assert np.isfinite(found.unusualness).all()
        assert table_of(found, each).empty


def test_the_distance_has_its_closed_form_even_for_fewer_sites_than_features():
    rng, region, rest = np.random.default_rng(0), np.arange(6), np.arange(6, 500)
    shift = 4 * np.outer(np.arange(500) < 6, np.eye(10)[0])
    found = [distance_between(rng.normal(size=(500, 10)) + shift, region, rest) for _ in range(50)]
    assert np.median(found) == pytest.approx(8, rel=0.25)


def test_a_region_on_several_units_lies_on_none_and_is_set_against_their_mix():
    thirds = (planets.GRID.centres(planets.SITES)[0] // 120).astype(int)
    cap, x = round_patch(0, 90, 45), np.random.default_rng(0).normal(size=(len(POINTS), 6))
    x[:, 0] += 4 * thirds
    x[cap, 1] += 5
    row = table_of(searched(planet := planets.of_values(x, thirds)), planet).loc[1]
    assert row.lies_on == row.looks_like == "" and np.isnan(row.lies_on_share)
    assert sorted(row.compared_with.split("; ")) == ["A", "B", "C"]
    # Against any one unit, the others' x0 would seem to set it apart.
    assert row.set_apart_by.startswith("x1 +") and "x0" not in row.set_apart_by


def test_the_rest_of_two_units_is_mixed_as_the_region_is():
    codes, region = np.repeat([0, 1, 2], [1000, 100, 50]), np.r_[0:6, 1000:1012, 1100:1102]
    units, rest = reference_of(region, codes, np.empty((0, 2), int))
    assert units == (1, 0) and np.bincount(codes[rest]).tolist() == [44, 88]
    assert not np.isin(rest, region).any()


def test_a_small_and_varied_unit_is_not_what_a_region_looks_like():
    rng, codes = np.random.default_rng(0), np.repeat([0, 1, 2], [500, 10, 200])
    x, region = rng.normal(size=(710, 8)) * np.where(codes == 1, 4, 1)[:, None], np.arange(20)
    x[region, 0] += 4
    assert resembled_unit(x, region, codes)[0] != 1
    x[codes == 2, 0] += 4
    assert resembled_unit(x, region, codes) == (2, pytest.approx(0, abs=0.5))


def test_the_list_ends_where_chance_would_supply_two_thirds_of_it():
    chance = Chance(
        np.tile(np.arange(50.0, 0, -1), (3, 1)), np.zeros(3), np.zeros(3), Drawing(0.05)
    )
    assert chance.standing_out(np.array([90, 80, 70, 48.5, 47, 46, 45])) == 4
    assert chance.standing_out(np.array([49.0, 48, 47])) == 1


def test_an_anomaly_and_a_cluster_on_one_ground_are_one_finding_and_a_spot_in_a_wide_one_is_not():
    pairs = np.column_stack([np.arange(199), np.arange(1, 200)])
    clusters, anomalies = np.zeros((2, 200), int)
    clusters[:20], clusters[30:40], clusters[60:180] = 5, 5, 2
    anomalies[2:22], anomalies[100:106], anomalies[37:50], anomalies[30:32] = 1, 2, 3, 4
    assert clusters_on_same_ground(anomalies, clusters, pairs).tolist() == [5, 0, 0, 0]
    anomalies[106:140] = 5
    assert clusters_on_same_ground(anomalies, clusters, pairs).tolist() == [5, 2, 0, 0, 2]


def tilted_sites(gradients):
    """The features of one set of rough sites, each with a plane added."""
    noise = np.random.default_rng(0).normal(size=(len(gradients), 72, 72))
    ground = 300 * gaussian_filter(noise, (0, 1.5, 1.5))
    ground += gradients[:, None, None] * 1000 * np.arange(72)
    sites = Surfaces.of(ground[:, 24:48, 24:48], ground[:, 1::3, 1::3], 24_000)
    return families.measure(sites, families.FAMILIES)


def test_the_features_that_follow_tilt_are_those_that_a_plane_moves():
    level, tilted = tilted_sites(np.zeros(10)), tilted_sites(np.full(10, 0.05))
    moved = {n for n in level if np.abs(tilted[n] - level[n]).mean() > 0.05 * level[n].std()}
    assert moved - {"tilt_deg", "elevation_m"} == FOLLOW_TILT


def test_tilt_moves_the_straightened_features_along_one_line():
    values = tilted_sites(np.geomspace(0.002, 0.1, 400))
    names = ["tilt_deg", "flooded_share", "ridge_share", "slope_tail"]
    x = np.column_stack([np.log(values["tilt_deg"]), *(values[name] for name in names[1:])])
    x /= x.std(axis=0)

    def bend(x):
        low, middle, high = (rows.mean(axis=0) for rows in np.array_split(x[x[:, 0].argsort()], 3))
        along = (middle[0] - low[0]) / (high[0] - low[0])
        return np.linalg.norm(low + along * (high - low) - middle)

    assert bend(tilt_counted_once(x, names, values)) < 0.25 * bend(x)


def test_unusualness_is_the_distance_to_the_twentieth_most_similar_site():
    x = np.random.default_rng(0).standard_t(4, (1500, 5))
    theirs = np.sort(cdist(x, x), axis=1)[:, 20]
    np.testing.assert_allclose(
        unusualness(x, np.random.default_rng(0)), theirs / np.median(theirs), rtol=1e-3
    )


def test_an_unusual_place_is_listed_once():
    wide, small = round_patch(270, 20, 15), round_patch(90, -30, 3)
    found = searched(two_units((wide, [0, 30]), (small, [0, 0, 9])), novelty__replicates=1)
    rows = [each.row for each in found.unusual]
    assert wide[rows].sum() == small[rows].sum() == 1 and (wide | small)[rows[:2]].all()


def test_smooth_fields_seldom_have_a_significant_anomaly():
    least = np.array(
        [searched(planets.smooth_fields(seed)).regions[0].p_value for seed in range(100, 110)]
    )
    assert (least <= 0.05).sum() <= 1 and 0.3 < least.mean() < 0.8


@pytest.mark.slow
def test_a_rough_patch_is_found_and_random_craters_are_not():
    planet = planets.rough_patch(100)
    found = searched(planet)
    assert jaccard(np.flatnonzero(found.labels == 1), np.flatnonzero(planet.planted)) > 0.5
    assert found.regions[0].p_value == 0.05 and not found.regions[0].is_slope
    for make in (planets.fractal_planet, planets.cratered_planet):
        assert searched(make(100)).regions[0].p_value > 0.05


@pytest.mark.slow
def test_a_broad_rise_is_named_a_regional_slope_and_set_apart_by_its_tilt():
    found = searched(planet := planets.broad_rise(100), novelty__replicates=1)
    assert planet.planted[found.labels == 1].mean() > 0.9
    row = table_of(found, planet).loc[1]
    assert row.cause == "regional slope" and row.set_apart_by.startswith("tilt_deg +")
    assert not any(name in row.set_apart_by for name in FOLLOW_TILT)


@pytest.mark.slow
def test_patches_rubbed_out_of_the_map_of_mars_are_found_again(data):
    mars = rediscovery.MappedGround.of(data, "mars", sites__size_km=180)
    targets, chance = mars.targets(), mars.chance(9, 1)
    assert len(targets) == 71 and rediscovery.control(mars, chance) <= 4
    assert sum(rediscovery.rediscovered(mars, each, chance)[0] for each in targets) >= 18
