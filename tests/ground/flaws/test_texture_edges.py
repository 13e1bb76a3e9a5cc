"""A straight change of fine texture is a flaw, and a natural border is not."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import RADIUS_M

from benchmarks import texture_edges
from benchmarks.studies import options, space_for
from terrasift.ground.flaws.texture_edges import SCALES, Course, Texture, relief_by_scale
from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.space.neighbours import neighbour_pairs
from terrasift.ground.units.record import Units
from terrasift.inputs.coordinates import directions
from terrasift.inputs.maps.unit import Unit
from terrasift.novelty.anomalies.finding import find_anomalies
from terrasift.novelty.anomalies.words import anomaly_headline
from terrasift.novelty.artefacts import warnings_of
from terrasift.novelty.headlines import headline
from terrasift.novelty.options import AnomalyOptions
from terrasift.pages.text.vocabulary import TERRAIN

GRID = SiteGrid(RADIUS_M, 120)
SITES = np.arange(GRID.starts[-1])
LON, LAT = GRID.centres(SITES)
POINTS = directions(LON, LAT)
NOISE, BROAD = np.random.default_rng(0).normal(size=(2, len(SITES)))
EVEN = Texture(NOISE, BROAD, POINTS, neighbour_pairs(GRID, SITES), np.radians(GRID.size_deg))
NEAR, EAST = POINTS[:, 0] > 0.85, POINTS[:, 1]


def changed(ground):
    return replace(EVEN, fineness=NOISE + 4 * ground)


@pytest.mark.parametrize(
    ("ground", "course"),
    [
        (LAT > 80, Course.PARALLEL),
        (np.abs(LAT) > 75, Course.PARALLEL),
        (NEAR & (EAST > 0), Course.GREAT_CIRCLE),
        ((np.abs(LON - 180) < 4) & (np.abs(LAT) < 40), Course.GREAT_CIRCLE),
        (NEAR & (0.6 * POINTS[:, 2] < EAST), Course.GREAT_CIRCLE),
        (EAST > 0, Course.GREAT_CIRCLE),
    ],
    ids=["cap", "both caps", "meridian", "strip", "oblique", "hemisphere"],
)
def test_a_straight_border_is_an_edge_only_if_the_texture_changes_there(ground, course):
    assert changed(ground).edges_round(ground) == {course}
    assert not EVEN.edges_round(ground)


@pytest.mark.parametrize("radius_deg", [5, 10, 20, 40])
def test_a_round_patch_has_no_edge(radius_deg):
    patch = POINTS[:, 0] > np.cos(np.radians(radius_deg))
    assert not changed(patch).edges_round(patch)


def test_a_straight_contact_of_two_terrains_is_no_edge():
    assert not replace(changed(LAT > 80), broad=BROAD + 20 * (LAT > 80)).edges_round(LAT > 80)


def test_a_gradual_change_with_latitude_is_no_edge():
    assert not replace(EVEN, fineness=NOISE + LAT / 2).edges_round(LAT > 60)


def test_a_part_of_a_cap_has_both_cautions_and_a_patch_well_within_it_has_none():
    groups = np.select([(LAT > 60) & (LAT < 72) & (LON < 100), (LAT > 78) & (LON > 270)], [1, 2])
    texture = changed(LAT > 60)
    assert warnings_of(groups, [], None, POINTS) == [[], []]
    assert warnings_of(groups, [], None, POINTS, (), texture) == [["texture_edge", "latitude"], []]


def test_rougher_ground_is_no_finer_and_flat_ground_has_no_texture():
    slopes = np.outer([1, 2, 3], [1, 9, 0])
    fineness, broad = relief_by_scale(dict(zip(SCALES[0], slopes, strict=True)))
    np.testing.assert_allclose(np.exp([fineness, broad]), [[0.5, 0.5, np.nan], [3, 27, np.nan]])
    assert relief_by_scale({"relief_m": np.ones(3)}) is None


def test_no_headline_puts_a_flaw_down_to_chance():
    row = {"cluster": 2, "nearest_unit": "A", "p_value": 0.01, "distinct": False}
    said = headline(pd.DataFrame([row | {"warnings": "texture_edge"}]), TERRAIN)
    assert "Cluster 2 is shaped by a flaw" in said and "chance" not in said


@pytest.mark.slow
@pytest.mark.parametrize(("shape", "is_flaw"), [("cap", True), ("winding", False)])
def test_smoothed_ground_is_a_finding_unless_it_ends_at_a_parallel(shape, is_flaw):
    features, is_changed = texture_edges.planted("synthetic", None, shape, "smoothed", 0)
    units = Units.whole([Unit("A")], np.zeros(len(features), int))
    searching = options(AnomalyOptions, novelty__power=False, novelty__replicates=39)
    found = find_anomalies(features, space_for(features), units, searching, 1)
    first = found.regions[0]
    assert is_changed[found.labels == 1].mean() > 0.8 and first.p_value <= 0.05
    assert first.significant != is_flaw
    assert first.warnings == "texture_edge latitude" * is_flaw
    said = anomaly_headline(found, np.zeros(len(found.regions), int), True)
    assert ("follows a flaw" in said) == is_flaw
