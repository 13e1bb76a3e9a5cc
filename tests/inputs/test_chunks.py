"""A job that sweeps across a tile gets the heights that any other read gives."""

import numpy as np
import pytest
from support import uniform_planet, write_raster

from terrasift.inputs.rasters import chunks
from terrasift.inputs.rasters.dem import open_tiles
from terrasift.inputs.rasters.mosaic import open_mosaics


@pytest.mark.parametrize("most_kept_px", [5000, chunks.MOST_KEPT_PX])
def test_windows_of_chunks_are_those_of_the_file(tmp_path, monkeypatch, most_kept_px):
    monkeypatch.setattr(chunks, "CHUNK_COLUMNS", 50)
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 32)
    monkeypatch.setattr(chunks, "MOST_KEPT_PX", most_kept_px)
    rng = np.random.default_rng(0)
    stored = uniform_planet(300).astype(np.int16)
    stored[90:130, 140:220] = -9999
    expected = np.where(stored == -9999, np.nan, stored)
    tiles = open_tiles([write_raster(tmp_path / "dem.tif", stored)])
    with open_mosaics(tiles, swept=True) as (mosaic,):
        for top, left, height, width in rng.integers((0, -50, 1, 1), (200, 600, 100, 200), (60, 4)):
            rows = range(top, top + height)
            columns = range(left, left + width)
            found = mosaic.read(rows, columns)
            np.testing.assert_array_equal(found, expected[rows].take(columns, 1, mode="wrap"))
            found[:] = 0  # What one reader does to its window must not reach the next.
