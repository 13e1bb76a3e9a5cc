"""The ground of a landform map: the cells of a draft, with their drainage, on the DEM's pixels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import binary_erosion, binary_fill_holes

from terrasift.inputs.coordinates import directions
from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.overview import coarse_heights
from terrasift.mapping.draft.ground import Ground, ground_of_tiles
from terrasift.mapping.landforms.areas import PixelAreas
from terrasift.mapping.landforms.drainage import Drainage, drain
from terrasift.mapping.landforms.grid import Grid, positions, strips

WIDTH_PIXELS, MOST_CELLS = 2, 600_000


@dataclass(frozen=True)
class LandformCells:
    """``is_mapped`` is by pixel of the ``grid``, and all else by cell of the ``ground``."""

    grid: Grid
    is_mapped: np.ndarray
    ground: Ground
    heights_m: np.ndarray
    drainage: Drainage

    @property
    def width_pixels(self) -> float:
        """Of a cell."""
        return 1000 * self.ground.size_km / self.grid.pixel_m

    @cached_property
    def descriptors(self) -> np.ndarray:
        """A draft's, and then how deep a cell lies in a basin and how much drains to it."""
        depth_m = self.drainage.flood_depth_m
        # A logarithm would make as much of a puddle against dry ground as of a crater.
        depth = np.arcsinh(depth_m / (depth_m.std() or 1))
        areas = np.log([self.drainage.area_km2, self.drainage.filled_area_km2])
        return np.column_stack([self.ground.fine, depth, *areas]).astype(np.float32)

    def on_pixels(self, values: list[np.ndarray], nodata: int) -> list[np.ndarray]:
        """Bytes by cell, as rasters."""
        rasters = [np.full(self.grid.shape, nodata, np.uint8) for _ in values]
        for rows in strips(*self.grid.shape):
            part = slice(rows.start, rows.stop)
            is_mapped = self.is_mapped[part]
            lon, lat = self.grid.placement.centres(rows, range(self.grid.shape[1]))
            cells = self._rows_at(lon[is_mapped], lat[is_mapped])
            for raster, own in zip(rasters, values, strict=True):
                raster[part][is_mapped] = own[cells]
        return rasters

    def _rows_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """A pixel at an edge may lie in a cell whose middle is off the map."""
        rows = self.ground.rows_at(lon, lat)
        if (is_off := rows < 0).any():
            rows[is_off] = self.ground.tree.query(directions(lon[is_off], lat[is_off]))[1]
        return rows


def cells_of(
    tiles: list[Tile], grid: Grid, is_mapped: np.ndarray, areas: PixelAreas
) -> LandformCells:
    """They are wider on a large map, so that their number is bounded."""

    def is_wanted(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        inside, row, column = grid.placement.cells_at(lon, lat)
        inside[inside] = is_mapped[row, column]
        return inside

    size_km = max(
        WIDTH_PIXELS * grid.pixel_m / 1000, np.sqrt(areas.of_pixels(is_mapped) / MOST_CELLS)
    )
    ground = ground_of_tiles(tiles, size_km, is_wanted)
    heights_m = coarse_heights(tiles, ground.lon, ground.lat, 500 * size_km)
    # Beside a gap there is nothing to interpolate, so the draft's own height is taken.
    above_m = ground.fine[:, 0]
    heights_m = above_m + np.nan_to_num(np.nanmedian(heights_m - above_m))
    is_outlet = _rim(grid, is_mapped, ground, stride=max(int(500 * size_km / grid.pixel_m), 1))
    drainage = drain(heights_m, ground.points, ground.area_km2, ground.neighbours, is_outlet)
    return LandformCells(grid, is_mapped, ground, heights_m, drainage)


def _rim(grid: Grid, is_mapped: np.ndarray, ground: Ground, stride: int) -> np.ndarray:
    """The cells at the map's edge. An enclosed gap is none, or one pixel would empty a crater."""
    whole = binary_fill_holes(is_mapped[::stride, ::stride])
    row, column = np.nonzero(whole & ~binary_erosion(whole, iterations=2))
    rows = ground.rows_at(*positions(grid.placement, row * stride, column * stride))
    return np.isin(np.arange(len(ground)), rows)
