import numpy as np
import pandas as pd
import pytest
from pyproj import Proj
from rasterio import Affine
from scipy.ndimage import map_coordinates
from support import RADIUS_M, pixel_centres, uniform_planet, windows, write_part, write_raster

from benchmarks.studies import measured
from terrasift.ground.sites.interpolation import interpolate
from terrasift.inputs.coordinates import directions


def waves(lon, lat):
    return 1000 * np.sin(directions(lon, lat) @ np.array([9.0, -14.0, 11.0]))


def expected_window(lon, lat):
    steps = (np.arange(20) - 9.5) * 30_000
    local = Proj(proj="aeqd", lon_0=lon, lat_0=lat, R=RADIUS_M)
    return waves(*local(*np.meshgrid(steps, -steps), inverse=True))


@pytest.mark.parametrize(
    "place", [(40, 10), (0, 0), (359.9, -50), (180, 60), (77, 88), (180, 90), (180, -90)]
)
def test_windows_match_the_true_surface_at_the_seam_and_poles(tmp_path, place):
    path = write_raster(tmp_path / "dem.tif", waves(*pixel_centres(360)))
    np.testing.assert_allclose(windows([path], *zip(place))[0], expected_window(*place), atol=0.001)


def test_a_polar_stereographic_tile_gives_the_same_window(tmp_path):
    crs, steps = f"+proj=stere +lat_0=90 +lon_0=30 +R={RADIUS_M}", (np.arange(100) - 49.5) * 25e3
    heights = waves(*Proj(crs)(*np.meshgrid(steps, -steps), inverse=True))
    path = write_raster(
        tmp_path / "dem.tif", heights, Affine(25e3, 0, -125e4, 0, -25e3, 125e4), crs
    )
    for place in (180, 90), (250, 80):
        np.testing.assert_allclose(
            windows([path], *zip(place))[0], expected_window(*place), atol=0.001
        )


def test_tile_edges_leave_no_trace(tmp_path):
    heights = uniform_planet(360)
    tiles = [
        write_part(tmp_path / "a.tif", heights, slice(0, 180), slice(0, 300)),
        write_part(tmp_path / "b.tif", heights, slice(0, 180), slice(300, 720), shift=-360),
        write_part(tmp_path / "c.tif", heights, slice(170, 360), slice(0, 720)),
    ]
    places = [150, 0, 20], [0, 2, 90]
    whole = windows([write_raster(tmp_path / "whole.tif", heights)], *places)
    np.testing.assert_allclose(windows(tiles, *places), whole, atol=1e-8)


def test_interpolation_is_exact_for_quintics_and_nearly_as_sharp_as_a_cubic_spline():
    rows, columns = np.random.default_rng(0).uniform(15, 25, (2, 500))
    y, x = np.indices((40, 40), dtype=float)
    np.testing.assert_allclose(interpolate(y**5 * x**3, rows, columns), rows**5 * columns**3)
    wave, truth = np.sin(1.2 * x + 0.8 * y), np.sin(1.2 * columns + 0.8 * rows)
    spline_error = np.abs(map_coordinates(wave, [rows, columns], order=3) - truth).max()
    linear_error = np.abs(map_coordinates(wave, [rows, columns], order=1) - truth).max()
    error = np.abs(interpolate(wave, rows, columns) - truth).max()
    assert error < 2 * spline_error < linear_error / 10


def test_a_gap_spoils_only_its_own_pixel():
    patch = np.full((20, 20), 5.0)
    patch[10, 10] = np.nan
    found = interpolate(patch, np.array([10.2, 10.6, 12.0]), np.array([10.4, 10.0, 12.0]))
    np.testing.assert_allclose(found, [np.nan, 5, 5])


@pytest.mark.parametrize("shortest_px", [3, 1.5])
def test_poles_and_equator_look_alike_on_a_uniform_planet(tmp_path, shortest_px):
    heights = uniform_planet(1440, shortest_px=shortest_px).astype(np.float32)
    features, plan = measured(write_raster(tmp_path / "dem.tif", heights), sites__min_valid_share=1)
    assert len(features) == plan.layout.grid.starts[-1]
    table, latitude = pd.DataFrame(features.values), np.abs(features.lat)
    gaps = (table[latitude > 60].median() - table[latitude < 20].median()).abs() / table.std()
    assert (gaps < 0.3).all(), gaps.sort_values()
