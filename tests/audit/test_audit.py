"""The audit, on closed forms, on planted truths, and on Mars."""

from dataclasses import replace
from itertools import chain, product

import numpy as np
import pytest
from scipy.stats import special_ortho_group
from shapely import box
from support import RADIUS_M, write_map

from benchmarks import audit_rates, planets, unit_prediction
from benchmarks.studies import options, space_for
from terrasift.audit import thinning
from terrasift.audit.contacts.tracing import trace_contacts
from terrasift.audit.kinds import kinds_of_units
from terrasift.audit.options import KindOptions
from terrasift.audit.overlaps import whole_parcels
from terrasift.audit.prediction import predict_units
from terrasift.audit.unit_distances import unit_distances
from terrasift.audit.units import find_kinds
from terrasift.ground.sites.footprints import Cells
from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.space.neighbours import neighbour_pairs
from terrasift.ground.units.record import Units
from terrasift.inputs.coordinates import directions
from terrasift.inputs.maps.geology import open_map
from terrasift.inputs.maps.unit import Unit
from terrasift.novelty.nulls.field import Field
from terrasift.novelty.nulls.fitting import fit_nulls
from terrasift.novelty.nulls.planets import NullPlanets
from terrasift.novelty.nulls.settling import Drawing

GRID = SiteGrid(RADIUS_M, 300)
SITES = np.arange(GRID.starts[-1])
LON, LAT = GRID.centres(SITES)
POINTS, PAIRS = directions(LON, LAT), neighbour_pairs(GRID, SITES)


def test_contacts_have_their_true_lengths(tmp_path):
    shapes = [
        ("A", box(-180, 30, 180, 90)),
        ("B", box(-180, -90, 10, 30)),
        ("C", box(10, -90, 180, 30)),
    ]
    geology = open_map(write_map(tmp_path / "map.gpkg", [(u, s.segmentize(10)) for u, s in shapes]))
    traces = trace_contacts(Cells(LON, LAT, GRID, SITES), SITES, geology.units_at)
    degrees = {(t.first, t.second): np.degrees(1000 * t.length_km / RADIUS_M) for t in traces}
    parallel = np.cos(np.radians(30))
    assert degrees == pytest.approx(
        {(0, 1): 190 * parallel, (0, 2): 170 * parallel, (1, 2): 240}, rel=0.04
    )


def test_the_distance_between_units_is_the_closed_form_and_a_small_unit_is_less_sure():
    rng, units = np.random.default_rng(0), np.repeat([0, 1, 2], [3000, 3000, 8])
    x = rng.normal(size=(len(units), 4)) + 2 * np.eye(4)[0] * (units > 0)[:, None]
    x = x @ special_ortho_group.rvs(4, random_state=0)
    found = unit_distances(x, units, Field.white(*x.shape), rng)
    assert found.distance[0, 1] == found.distance[1, 0] == pytest.approx(2**2 / 2, rel=0.08)
    assert (found.low[0, 1:] < 2).all() and (found.high[0, 1:] > 2).all()
    widths = (found.high - found.low)[0]
    assert widths[2] > 5 * widths[1]


def test_a_site_is_not_predicted_from_its_own_neighbourhood():
    # Unit 1 is one small patch, and could be recognised only from itself.
    units = np.where(POINTS[:, 0] > np.cos(np.radians(7)), 1, 2 * (LAT > 40))
    x = np.random.default_rng(0).normal(size=(len(units), 3)) + 8 * np.eye(3)[units]
    given = lambda: (x, None), POINTS, PAIRS, np.ones(len(x)), whole_parcels(units, 3)
    found, is_alone = predict_units(*given, np.arange(3), withhold=0.25, seed=0)
    assert (found.unit == units)[units != 1].mean() > 0.99
    assert not (found.unit[units == 1] == 1).any() and not found.flagged[units == 1].any()
    np.testing.assert_array_equal(is_alone, units == 1)
    assert (predict_units(*given, np.arange(1), withhold=0.25, seed=0)[0].unit == -1).all()


def test_a_unit_of_two_terrains_splits_along_them_and_a_plain_one_does_not():
    rng, units, east = np.random.default_rng(1), (LAT > 0).astype(int), LON < 120
    x = rng.normal(size=(len(units), 4))
    x[(units == 1) & east, 0] += 7
    null = NullPlanets(x, units, POINTS, long_tailed=True)
    kind = kinds_of_units(x, units, PAIRS, null, Drawing(0.05), 0, 1).kind
    assert set(kind[units == 0]) == {1} and np.mean((kind == 1 + east)[units == 1]) > 0.97


def test_a_large_study_is_split_on_a_sample_and_every_site_gets_its_kind(monkeypatch):
    planet = planets.fractal_planet(1)
    features, space = planet.features, space_for(planet.features)
    units = Units.whole([Unit("S"), Unit("N")], (features.lat > 0).astype(int))
    is_other = (features.lat > 0) & (features.lon < 120)
    space = replace(space, scaled=space.scaled + 6 * is_other[:, None])
    monkeypatch.setattr(thinning, "MOST_SITES", len(features) // 4)
    sample = thinning.Thinned.of(units.codes, features.points, space.neighbours)
    assert len(sample.rows) == pytest.approx(len(features) / 4, abs=2)
    assert (units.codes[sample.rows][sample.stand_in] == units.codes).all()
    field = fit_nulls(features, space, units)
    kind = find_kinds(features, space, units, options(KindOptions), 1, field).kind
    assert set(kind[units.codes == 0]) == {1}
    assert np.mean((kind == 1 + is_other)[units.codes == 1]) > 0.95


@pytest.mark.parametrize(("seed", "most_sites"), [(5000, 24_000), (7101, 387)])
def test_scattered_craters_split_no_unit(seed, most_sites, monkeypatch):
    monkeypatch.setattr(thinning, "MOST_SITES", most_sites)
    planet = planets.cratered_planet(seed, 7000, 3)
    features, units, space = planet.features, planet.units, space_for(planet.features)
    field = fit_nulls(features, space, units)
    kinds = find_kinds(features, space, units, options(KindOptions), 1, field)
    assert kinds.kind.max() == 1
    assert most_sites < len(features) or np.nanmin(kinds.p_value) <= 0.025


@pytest.fixture(scope="module")
def mapped_run(data):
    """Mars at the default site size, in this process."""
    return audit_rates.MappedGround.of(data)


def test_plains_that_are_relabelled_as_highland_are_flagged(mapped_run):
    assert audit_rates.relabelled_patch(mapped_run, 2000) >= 0.7


def test_a_unit_cut_in_two_is_nearest_to_its_other_half(mapped_run):
    assert audit_rates.cut_unit(mapped_run, "lHl", 2000)


def test_little_of_mars_is_left_out_and_probabilities_are_true(mapped_run):
    audit = mapped_run.predicted()
    assert audit.overlaps["tested"].sum() > 0.97 * audit.overlaps["area"].sum()
    levels = audit_rates.calibration(audit, mapped_run.units.codes).query("sites > 200")
    assert 0.8 in levels.index and (levels["given"] - levels["right"]).abs().max() < 0.1
    stated, right = audit_rates.beyond_a_tenth(mapped_run, 2000)
    assert stated < right + 0.15


def test_held_out_units_are_predicted_better_than_by_a_discriminant(mapped_run):
    ours, theirs = (
        unit_prediction.accuracies(predict, mapped_run, [unit_prediction.FIRST_SEED])[0]
        for predict in (unit_prediction.by_the_audit, unit_prediction.by_the_peer)
    )
    assert ours > max(0.56, theirs + 0.04)


@pytest.fixture(scope="module")
def provinces_run(data):
    return audit_rates.MappedGround.of(data, "United States")


def test_the_front_of_the_rockies_passes_and_few_turned_contacts_do(provinces_run):
    front = tuple(map(provinces_run.code, ("Great Plains", "Southern Rocky Mountains")))
    found = {(c.trace.first, c.trace.second): c for c in provinces_run.contacts()}
    assert found[front].p_value <= 0.05 and sum(c.q_value <= 0.05 for c in found.values()) >= 12
    turned = [c for seed in (2000, 2001, 2002) for c in provinces_run.turned(seed).contacts()]
    counts = audit_rates.contact_counts(turned)
    assert counts["tested"] > 60 and counts["p"] <= 0.08 * counts["tested"]


def test_few_straight_lines_through_one_province_pass(provinces_run):
    largest = np.argsort(-provinces_run.units.sites)[:3]
    cuts = product(largest, audit_rates.LINES)
    every = (audit_rates.straight_lines(provinces_run, *cut, seed=1) for cut in cuts)
    counts = audit_rates.contact_counts(chain(*every))
    assert counts["tested"] >= 40 and counts["p"] <= 0.1 * counts["tested"]
