import numpy as np
import pytest
from shapely import box
from support import RADIUS_M, write_map

from terrasift.ground.sites.grid import SiteGrid, default_size_km
from terrasift.ground.units.site_units import units_of_sites
from terrasift.inputs.coordinates import Extent
from terrasift.inputs.maps.geology import open_map


@pytest.mark.parametrize("size_km", [30, 180, 350, 977])
def test_sites_tile_the_sphere_in_equal_near_squares(size_km):
    grid = SiteGrid(RADIUS_M, size_km)
    sites = grid.sites_in(Extent(-180, -90, 180, 90))
    assert sites.tolist() == list(range(len(sites)))
    west, south, east, north = np.radians(grid.bounds(sites))
    areas = (east - west) * (np.sin(north) - np.sin(south)) * (RADIUS_M / 1000) ** 2
    np.testing.assert_allclose(areas, 4 * np.pi * (RADIUS_M / 1000) ** 2 / len(sites))
    np.testing.assert_allclose(areas, size_km**2, rtol=0.005)
    np.testing.assert_allclose((north - south)[1:-1] * RADIUS_M / 1000, size_km, rtol=0.1)
    np.testing.assert_array_equal(grid.site_at(*grid.centres(sites)), sites)


@pytest.mark.parametrize("seed", range(20))
def test_a_box_holds_the_same_ids_as_the_whole_sphere_gives_it(seed):
    rng, grid = np.random.default_rng(seed), SiteGrid(RADIUS_M, 300)
    west, (south, north) = rng.uniform(-180, 360), np.sort(rng.uniform(-90, 90, 2))
    extent = Extent(west, south, west + rng.uniform(0, 360), north)
    every = np.arange(grid.starts[-1])
    np.testing.assert_array_equal(grid.sites_in(extent), every[extent.holds(*grid.centres(every))])


def test_default_sizes_are_round_and_near_24_pixels():
    assert [default_size_km(m) for m in (20, 463.1, 3704, 7409, 14_818)] == [0.5, 12, 90, 180, 350]


def test_a_units_share_is_its_share_of_the_area(tmp_path):
    grid = SiteGrid(RADIUS_M, 900)
    cap_edge = grid.edges[1]
    inner = np.degrees(np.arcsin(1 - 0.7 * (1 - np.sin(np.radians(cap_edge)))))
    west, south, east, north = (edge[0] for edge in grid.bounds(np.array([80])))
    shapes = [
        ("pole", box(-180, inner, 180, 90)),
        ("rim", box(-180, cap_edge, 180, inner)),
        ("strip", box(west, south, west + 0.4 * (east - west), north)),
    ]
    geology = open_map(write_map(tmp_path / "map.gpkg", shapes))
    codes, shares, _ = units_of_sites(geology, grid, np.array([0, 80]), 0.5)
    assert codes.tolist() == [0, -1]
    np.testing.assert_allclose(shares, [0.7, 0.4], atol=0.01)
