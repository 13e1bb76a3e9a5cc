import numpy as np
import pytest
from support import RADIUS_M

from terrasift.ground.parcels.finder import Finder
from terrasift.ground.parcels.runs import Runs
from terrasift.ground.sites.grid import SiteGrid
from terrasift.inputs.coordinates import Extent, directions


@pytest.mark.parametrize(
    ("cell_km", "west", "south", "width"),
    [(90, 0, -90, 360), (0.05, 137, -5, 0.2), (3, -9, 80, 20)],
)
def test_vectors_find_the_parcels_that_their_longitudes_and_latitudes_do(
    cell_km, west, south, width
):
    rng, grid = np.random.default_rng(5), SiteGrid(RADIUS_M, cell_km)
    north = min(south + width, 90)
    cells = grid.sites_in(Extent(west=west, east=west + width, south=south, north=north))
    cells = cells[rng.random(len(cells)) < 0.9]
    runs = Runs.of_cells(grid, cells, (rng.random(len(cells)) < 0.3).cumsum())
    lon = rng.uniform(west - width / 2, west + 1.5 * width, 50_000)
    lat = np.clip(rng.uniform(south - width / 9, north + width / 9, len(lon)), -89.999, 89.999)
    found = Finder.of(runs).rows_under(directions(lon, lat) * rng.uniform(0.5, 2, (len(lon), 1)))
    np.testing.assert_array_equal(found, runs.rows_at(lon, lat))
    assert 0.05 < (found < 0).mean() < 0.9
