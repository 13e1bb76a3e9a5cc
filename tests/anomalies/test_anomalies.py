from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from benchmarks import planets, rediscovery
from benchmarks.studies import options, space_for
from terrasift.findings.anomalies.chance import jaccard
from terrasift.findings.anomalies.likeness import distance_between
from terrasift.findings.anomalies.unusualness import unusualness
from terrasift.inputs.coordinates import directions
from terrasift.space.neighbours import connected_patches
from terrasift.stages.find_anomalies import find_anomalies
from terrasift.stages.options import AnomalyOptions
from terrasift.stores.anomaly_tables import anomalies_table
from terrasift.stores.units import Units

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
    table = anomalies_table(found, planet.features, planet.units).set_index("anomaly")
    for patch, expected in ((stray, ["A", "B", "x0 +"]), (new, ["B", "", "x1 -"])):
        row = table.loc[number := np.bincount(found.labels[patch]).argmax()]
        assert jaccard(np.flatnonzero(found.labels == number), np.flatnonzero(patch)) > 0.8
        assert [row.lies_on, row.looks_like, row.set_apart_by[:4]] == expected
        assert row.p_value == 0.05 and row.distance == pytest.approx(25 / 2, rel=0.35)
        assert patch[planets.GRID.site_at(np.array(row.lon), np.array(row.lat))]
    assert (table["p_value"][2:] > 0.05).all() and table["score"].is_monotonic_decreasing
    assert table["p_value"].is_monotonic_increasing and len(table) == 25
    assert table["sites"].tolist() == np.bincount(found.labels)[1:].tolist()
    patches = connected_patches(planet.features.neighbours, found.labels)
    assert len(set(patches[found.labels > 0])) == 25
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
    assert found.regions[0].p_value == 0.05 < found.regions[1].p_value
    assert found.regions[0].lies_on == found.regions[0].looks_like == -1


def test_the_list_is_the_same_on_two_cores_and_a_shorter_one_is_its_start():
    planet = planets.smooth_fields(0, features=5)
    whole, short = searched(planet), searched(planet, cores=2, anomalies__count=2)
    assert [a.p_value for a in short.regions] == [a.p_value for a in whole.regions[:2]]
    np.testing.assert_array_equal(short.labels, np.where(whole.labels <= 2, whole.labels, 0))


def test_an_anomaly_that_is_one_named_crater_is_called_so(tmp_path):
    (tmp_path / "names.csv").write_text(
        "name,lon,lat,diameter,feature type\n"
        'Bowl,270,20,300,"Crater, craters"\nPit,90,-30,20,"Crater, craters"\nHill,90,-30,300,Mons\n'
    )
    planet = two_units((round_patch(270, 20, 14), [0, 7]), (round_patch(90, -30, 14), [0, 0, 7]))
    named = {a.place: a.crater for a in searched(planet, names=tmp_path / "names.csv").regions[:2]}
    assert named == {"around Bowl": "Bowl", "around Hill, Pit": ""}


def test_flat_ground_and_listed_places_get_a_note_and_no_anomaly():
    flat, planet = planets.of_values(np.zeros((len(POINTS), 2)), EAST), two_units()
    listed = replace(planet.features, survey=replace(planet.features.survey, listed=True))
    for each in (flat, replace(planet, features=listed)):
        found = searched(each)
        assert not found.regions and "nomalies were sought" in found.notes[0]
        assert np.isfinite(found.unusualness).all()
        assert anomalies_table(found, each.features, each.units).empty


def test_the_distance_has_its_closed_form_even_for_fewer_sites_than_features():
    rng, region, rest = np.random.default_rng(0), np.arange(6), np.arange(6, 500)
    shift = 4 * np.outer(np.arange(500) < 6, np.eye(10)[0])
    found = [distance_between(rng.normal(size=(500, 10)) + shift, region, rest) for _ in range(50)]
    assert np.median(found) == pytest.approx(8, rel=0.25)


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
    assert found.regions[0].p_value == 0.05
    for make in (planets.fractal_planet, planets.cratered_planet):
        assert searched(make(100)).regions[0].p_value > 0.05


@pytest.mark.slow
def test_patches_rubbed_out_of_the_map_of_mars_are_found_again(data):
    mars = rediscovery.Mars.of(data, 180)
    targets = mars.targets()
    assert len(targets) == 71 and rediscovery.control(mars) <= 4
    assert sum(rediscovery.rediscovered(mars, target)[0] for target in targets) >= 12
