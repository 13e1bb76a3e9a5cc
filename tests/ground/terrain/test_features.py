import numpy as np
import pytest
from scipy.stats import norm

from terrasift.ground.terrain import statistics
from terrasift.ground.terrain.families import FAMILIES, features_of, measure
from terrasift.ground.terrain.landforms import FORMS, UNCLASSIFIED, geomorphons
from terrasift.ground.terrain.surface import Surfaces

CELL_M = 100.0


def features(surface, cells=48):
    """Of a site cut from the middle of ``surface``: a function of metres east and south."""
    steps = (np.arange(3 * cells) - (3 * cells - 1) / 2) * CELL_M
    heights = surface(*np.meshgrid(steps, steps))[None]
    site = Surfaces.of(heights[:, cells:-cells, cells:-cells], heights, cells * CELL_M)
    return {name: value[0] for name, value in measure(site, FAMILIES).items()}


def test_a_plane():
    found = features(lambda x, y: 700 + 0.03 * x - 0.04 * y)
    assert found["slope_deg"] == pytest.approx(np.degrees(np.arctan(0.05)), 1e-4)
    assert found["tilt_deg"] == pytest.approx(np.degrees(np.arctan(0.05)), 1e-4)
    assert found["relief_m"] == pytest.approx(0.07 * 47 * CELL_M)
    expected = {"elevation_m": 700, "hypsometric_integral": 0.5, "topographic_position": 0.5}
    expected |= {"slope_tail": 1, "slope_share": 1, "flooded_share": 0, "roughness_long_deg": 0}
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_differential_slope_of_a_cubic():
    # For z = a x^3 it is 3 a L^2 / 4 everywhere, and 0 would be the answer for any quadratic.
    found = features(lambda x, y: 1e-6 * (x**3 + y**3) + 1e-4 * x**2)
    for name, cells in {"short": 2, "medium": 6, "long": 16}.items():
        tangent = np.tan(np.radians(found[f"roughness_{name}_deg"]))
        assert tangent == pytest.approx(0.75e-6 * (cells * CELL_M) ** 2, 1e-3)


def test_a_conical_pit():
    found = features(lambda x, y: np.minimum(np.hypot(x, y) - 1500, 0) * 0.2, cells=96)
    assert found["flooded_share"] == pytest.approx(np.pi * 1500**2 / 9600**2, 0.02)
    assert found["flood_depth_m"] == pytest.approx(300 / 3, 0.02)
    assert found["topographic_position"] < 0.02


def test_white_noise_and_parallel_ridges():
    rng = np.random.default_rng(0)
    noise = features(lambda x, y: rng.normal(0, 10, x.shape), cells=96)
    assert noise["hurst"] == pytest.approx(0, abs=0.02)
    assert noise["anisotropy"] < 0.05
    assert noise["patchiness"] == pytest.approx(norm.ppf(0.875) / norm.ppf(0.625), 0.03)
    assert noise["regional_relief_m"] == pytest.approx(20 * norm.ppf(0.75), 0.03)
    assert features(lambda x, y: 50 * np.sin((x + y) / 300))["anisotropy"] == pytest.approx(1, 1e-3)


def test_brownian_ground_has_a_hurst_exponent_of_a_half():
    walks = np.random.default_rng(0).normal(size=(2, 60, 96)).cumsum(axis=-1)
    heights = walks[0][:, :, None] + walks[1][:, None, :]
    found = measure(Surfaces.of(heights, heights, 9600), ["roughness"])
    assert found["hurst"].mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("form", "shape"),
    {
        "flat": lambda x, y: 0 * x,
        "peak": lambda x, y: -np.hypot(x, y),
        "pit": lambda x, y: np.hypot(x, y),
        "ridge": lambda x, y: -np.abs(x),
        "valley": lambda x, y: np.abs(x),
        "slope": lambda x, y: x,
        "shoulder": lambda x, y: np.minimum(x, 0),
        "footslope": lambda x, y: np.maximum(x, 0),
        "spur": lambda x, y: y - np.abs(x) / 2,
        "hollow": lambda x, y: y + np.abs(x) / 2,
    }.items(),
)
def test_the_ten_ideal_landforms(form, shape):
    heights = shape(*np.meshgrid(np.arange(-7.0, 8), np.arange(-7.0, 8)))
    assert FORMS[geomorphons(heights[None], 1, 5, np.array([0.02]))[0, 7, 7]] == form


def test_geomorphons_follow_the_definition_in_angles():
    heights = np.random.default_rng(1).normal(0, 20, (30, 41))
    forms = geomorphons(heights[None], CELL_M, 4, np.tan([0.05]))[0]
    assert (forms[0] == UNCLASSIFIED).all()
    for row, column in np.ndindex(22, 33):
        signs = []
        for down, across in set(np.ndindex(3, 3)) - {(1, 1)}:
            steps = np.arange(1, 5)
            ray = heights[row + 4 + steps * (down - 1), column + 4 + steps * (across - 1)]
            run = steps * CELL_M * np.hypot(down - 1, across - 1)
            angles = np.arctan((ray - heights[row + 4, column + 4]) / run)
            total = angles.max() + angles.min()
            signs.append(np.sign(total) * (abs(total) > 0.05))
        form = FORMS[forms[row + 4, column + 4]]
        assert (form == "pit", form == "peak") == (signs.count(1) == 8, signs.count(-1) == 8)
        assert (form == "valley") == (
            signs.count(1) in (5, 6, 7)
            and (signs.count(1), signs.count(-1)) not in ((5, 2), (5, 3))
        )


@pytest.mark.filterwarnings("error")
def test_flat_ground_has_undefined_shape_and_no_warning():
    found = features(lambda x, y: 0 * x + 5)
    assert set(found) == {feature.name for feature in features_of(FAMILIES)}
    assert (found["relief_m"], found["slope_deg"], found["flat_share"]) == (0, 0, 1)
    assert np.isnan([found["hurst"], found["beta"], found["hypsometric_integral"]]).all()


def test_a_sites_features_do_not_depend_on_its_neighbours_in_the_stack():
    heights = np.random.default_rng(2).normal(0, 50, (9, 24, 24))
    heights[3, :3, :9] = np.nan
    together = measure(Surfaces.of(heights, heights, 2400), FAMILIES)
    for i in (0, 3):
        alone = measure(Surfaces.of(heights[[i]], heights[[i]], 2400), FAMILIES)
        assert {n: v[0] for n, v in alone.items()} == {n: v[i] for n, v in together.items()}


def test_statistics_skip_gaps_as_numpy_does():
    rng = np.random.default_rng(3)
    values = np.where(rng.random((6, 9, 9)) < 0.2, np.nan, rng.normal(size=(6, 9, 9)))
    expected = np.nanquantile(values, [0, 0.3, 1], axis=(1, 2))
    np.testing.assert_allclose(statistics.quantiles(values, [0, 0.3, 1]), expected)
    np.testing.assert_allclose(statistics.mean(values), np.nanmean(values, axis=(1, 2)))


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_quantiles_of_long_rows_are_numpys(kind):
    rng, levels = np.random.default_rng(4), [0, 0.05, 0.5, 0.5001, 0.9, 1]
    values = rng.normal(size=(7, 3001)) * np.array([1, 1e-9, 1e12, 1, 1, 0, 1])[:, None]
    values[3], values[6, 1:] = values[3].round(), np.nan
    values[4, rng.random(3001) < 0.3] = np.nan
    values = values.astype(kind)
    expected = np.nanquantile(values.astype(float), levels, axis=1)
    np.testing.assert_allclose(statistics.quantiles(values, levels), expected, rtol=1e-6)
    assert np.isnan(statistics.quantiles(np.full((1, 3001), np.nan, kind), levels)).all()
