"""Ground that was not measured is left out, and smooth ground that was stays in."""

from dataclasses import replace

import numpy as np
import pytest
from support import write_raster

from benchmarks.flaws import COLUMNS, FLAWS, GRID, ROWS, Line, ground, trial, write_tiles
from benchmarks.studies import measured, space_for
from terrasift.audit.kinds import Kinds
from terrasift.audit.units import without_flawed_splits
from terrasift.ground.features.record import read_features, write_features
from terrasift.ground.flaws.dropouts import find_dropouts
from terrasift.ground.flaws.fills import find_fills
from terrasift.ground.flaws.kinds import Flaw, Flaws, LeftOut
from terrasift.ground.flaws.steps import find_steps
from terrasift.ground.units.record import Units
from terrasift.inputs.coordinates import directions
from terrasift.inputs.maps.unit import Unit
from terrasift.novelty.artefacts import flaw_flags, warnings_of

Z, SQUARE = ground(0)[0], np.ones(len(ROWS))
RELIEF = {"features__families": ["relief"]}


@pytest.mark.parametrize("seed", range(6))
def test_a_step_in_one_file_is_found_in_any_direction_and_nowhere_else(seed):
    line = Line.drawn(np.random.default_rng(seed))
    across = line.across + 6 * np.sin(line.along / 15) * (seed % 2)
    found = find_steps(Z + 300 * (across > 0), 0, SQUARE) > 0
    assert np.abs(across[found]).max() < 2 and found[np.abs(across) < 0.5].mean() > 0.7


def test_a_scarp_a_few_pixels_wide_is_no_step():
    across = COLUMNS - 240 + 0.3 * ROWS
    assert not find_steps(Z + 300 * np.tanh(across / 1.5), 0, SQUARE).any()


@pytest.mark.parametrize("seed", range(4))
def test_dropouts_filled_from_another_datum_are_found_and_pits_of_every_depth_are_not(seed):
    rng = np.random.default_rng(seed)
    specks = (np.abs(Line.drawn(rng).across) < 0.5) & (rng.random(Z.shape) < 0.4)
    found = find_dropouts(Z + (-1) ** seed * 900 * specks, 0) > 0
    assert found[specks].mean() > 0.7 and not found[~specks].any()
    pits = (rng.random(Z.shape) < 0.01) * 200 * rng.uniform(0.02, 1, Z.shape) ** -0.5
    assert find_dropouts(Z - pits, 0).sum() < 0.01 * np.count_nonzero(pits)


def test_a_narrow_fissure_is_no_line_of_dropouts():
    across = ROWS - 200 + 0.13 * COLUMNS
    assert not find_dropouts(Z - 900 * np.maximum(1 - np.abs(across), 0), 0).any()


@pytest.mark.parametrize("flaw", ["gore", "gore_rounded"])
@pytest.mark.parametrize("seed", range(3))
def test_interpolated_ground_is_found_and_nothing_else(flaw, seed):
    (filled,) = FLAWS[flaw](Z, Line.drawn(np.random.default_rng(seed)))
    found = find_fills(filled.astype(np.float32).astype(float), float("rounded" in flaw), SQUARE)
    changed = np.abs(filled - Z) > 0.5
    assert (found[changed] == Flaw.INTERPOLATED).mean() > 0.8 and found[~changed].mean() < 0.02


@pytest.mark.parametrize("rounded", [False, True])
@pytest.mark.parametrize("relief", [0.1, 0.02, 0.005])
def test_a_smooth_plain_is_no_flaw(rounded, relief):
    plain = Z * relief + 0.3 * COLUMNS - 4000
    plain = np.rint(plain) if rounded else plain.astype(np.float32).astype(float)
    assert not find_fills(plain, float(rounded), SQUARE).any()
    assert not find_steps(plain, float(rounded), SQUARE).any()


def test_a_lake_is_left_out_and_the_saved_study_knows_where(tmp_path):
    lake = np.hypot(ROWS - 200, COLUMNS - 200) < 70
    features, plan = measured(write_tiles([np.where(lake, 176, Z)], tmp_path), **RELIEF)
    write_features(features, tmp_path / "features.nc")
    stored = read_features(tmp_path / "features.nc").dem
    out, (x, y) = stored.flaws.left_out, ~GRID @ (features.lon, features.lat)
    assert np.hypot(y - 200, x - 200).min() > 70 and set(out.flaw) == {Flaw.FLAT}
    assert len(features) + len(out.ids) + stored.sites_with_gaps == len(plan.sites)
    assert 27 <= len(out.ids) <= 42 and Flaw.FLAT in stored.flaws.touches
    assert f"{len(out.ids)} sites were left out, as they lie on dead-flat" in features.notes[0]


def test_a_dem_that_is_interpolated_throughout_is_studied_with_an_alarm(tmp_path):
    stretched = np.array([np.interp(np.arange(160) / 20, np.arange(160), z) for z in Z[:160, :160]])
    features, _ = measured(write_raster(tmp_path / "a.tif", stretched, GRID), **RELIEF)
    assert not features.dem.flaws.left_out.ids.size and "too many" in features.alarms[0]


def test_the_great_lakes_are_left_out_and_the_plains_are_not(data):
    out = measured(data / "earth/us_prism_4km.tif", **RELIEF)[0].dem.flaws.left_out
    assert len(out.ids) > 20 and set(out.flaw) == {Flaw.FLAT}
    assert ((out.lat > 41) & (out.lon > 360 - 93) & (out.lon < 360 - 75)).all()


def test_a_group_that_follows_a_flaw_is_warned_of():
    groups, touches = np.repeat([1, 2, 3, 4, 0], 10), np.zeros(50, np.uint8)
    touches[:8], touches[10:18], touches[20:23] = Flaw.SEAM, Flaw.FLAT, Flaw.SEAM
    out = LeftOut(*(np.array([each]) for each in (0, 34.5, 0.0, Flaw.STEP)))
    points = directions(np.arange(50.0), np.zeros(50))
    for reach, beside_step in [(0, []), (np.radians(5), ["seam"])]:
        flags = flaw_flags(Flaws(touches, out), points, reach)
        assert warnings_of(groups, flags, None, None) == [
            ["seam"],
            ["interpolated"],
            [],
            beside_step,
        ]


@pytest.mark.parametrize("flaw", ["abutting_tilted", "one_file", "gore_rounded"])
def test_a_rough_patch_is_found_and_the_flaw_is_not(flaw):
    assert trial(flaw, 101, with_patch=True) == (False, True)


def test_a_kind_that_follows_a_flaw_is_no_split(tmp_path):
    features, _ = measured(write_tiles([Z[:240, :240]], tmp_path), **RELIEF)
    rows = np.arange(len(features))
    kind, codes = 1 + (rows % 40 < 12), (rows >= 40).astype(int)
    flaws = replace(features.dem.flaws, touches=(rows < 12) * np.uint8(Flaw.SEAM))
    features = replace(features, survey=replace(features.dem, flaws=flaws))
    units = Units.whole([Unit("A"), Unit("B")], codes)
    space = space_for(features)
    found = without_flawed_splits(Kinds.untried(kind, 2), features, units, space)
    assert found.flaws.tolist() == ["seam", ""]
    np.testing.assert_array_equal(found.kind, np.where(codes, kind, 1))
