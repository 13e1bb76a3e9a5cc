import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from terrasift.ground.terrain import texture
from terrasift.ground.terrain.surface import Surfaces


def measured(heights):
    return texture.measure(Surfaces.of(heights, heights, 24_000))


@pytest.mark.parametrize("cells", [24, 96])
def test_a_wave_has_the_amplitude_that_the_two_gaussians_pass(cells):
    wavelength, along = 5.3, (np.arange(cells) + 0.5) * 24 / cells
    found = measured(np.tile(100 * np.cos(2 * np.pi * (along - 12) / wavelength), (1, cells, 1)))
    passed = np.exp(-2 * (np.pi * np.array(texture.WIDTHS) / wavelength) ** 2)
    assert found["fine_amplitude_m"][0] == pytest.approx(
        100 * (passed[0] - passed[1]) / np.sqrt(2), rel=0.1
    )
    assert found["fine_alignment"][0] > 0.95


def test_knobs_and_pits_differ_only_in_the_sign_of_their_skews():
    knobs = 900 * gaussian_filter(
        1.0 * (np.random.default_rng(0).random((20, 24, 24)) < 0.02), (0, 1, 1)
    )
    up, down = measured(knobs), measured(-knobs)
    for name in up:
        np.testing.assert_allclose(down[name], up[name] * (-1 if "skew" in name else 1), atol=1e-4)
    assert (up["fine_extreme_skew"] > 0.5).all()


def test_a_gap_changes_little_and_a_plane_has_no_texture():
    heights = 100 * np.random.default_rng(0).normal(size=(20, 24, 24))
    gappy = heights.copy()
    gappy[:, 5:9, 5:9] = np.nan
    whole, holed = (measured(each)["fine_amplitude_m"] for each in (heights, gappy))
    np.testing.assert_allclose(holed, whole, rtol=0.1)
    plane = measured(np.tile(7.0 * np.arange(24), (1, 24, 1)))
    assert plane["coarse_amplitude_m"] < 1e-3 and np.isnan(plane["coarse_skew"])
