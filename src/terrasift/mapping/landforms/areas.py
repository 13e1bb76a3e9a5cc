"""The areas of a grid's pixels on the body, which vary across any map of a sphere."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.ndimage import distance_transform_edt, map_coordinates

from terrasift.inputs.coordinates import directions
from terrasift.inputs.rasters.raster import Placement
from terrasift.mapping.landforms.grid import positions, strips

PATCH_DEG = 0.25


@dataclass(frozen=True)
class PixelAreas:
    """That of one pixel in each patch of ``tall`` rows by ``wide`` columns."""

    km2: np.ndarray
    tall: int
    wide: int

    def of_pixels(self, is_counted: np.ndarray) -> float:
        """Their total."""
        columns, total = np.arange(is_counted.shape[1]) // self.wide, 0.0
        for rows in strips(*is_counted.shape):
            km2 = self.km2[np.array(rows) // self.tall][:, columns]
            total += km2[is_counted[rows.start : rows.stop]].sum()
        return total

    def of_shapes(self, shapes: np.ndarray) -> np.ndarray:
        """Of polygons whose coordinates are columns and rows."""
        above = np.pad((self.tall * self.km2).cumsum(axis=0), ((1, 0), (0, 0)))

        def equal_area(points: np.ndarray) -> np.ndarray:
            patches = points[:, 1] / self.tall, points[:, 0] / self.wide - 0.5
            down = map_coordinates(above, patches, order=1, mode="nearest")
            return np.column_stack([points[:, 0], down])

        return shapely.area(shapely.transform(shapes, equal_area))


def pixel_areas(grid: Placement, radius_m: float) -> PixelAreas:
    """Exact for each row of a grid in degrees; for a projection, every quarter of a degree."""
    radius_km = radius_m / 1000
    if not grid.projected:
        lat = positions(grid, np.arange(grid.height), np.zeros(1))[1]
        # A row centred on the pole still covers some ground.
        narrowing = np.cos(np.radians(np.minimum(np.abs(lat), 90 - grid.step_y / 4)))
        km2 = np.radians(grid.step_x) * np.radians(grid.step_y) * radius_km**2 * narrowing
        return PixelAreas(km2[:, None], 1, grid.width)
    side = int(np.clip(np.radians(PATCH_DEG) * radius_m / grid.pixel_m(radius_m), 4, 256))
    rows = np.arange(0, grid.height, side)[:, None] + (side - 1) / 2
    columns = np.arange(0, grid.width, side) + (side - 1) / 2

    def step_km(down: float, across: float) -> np.ndarray:
        ends = [positions(grid, rows + way * down, columns + way * across) for way in (0.5, -0.5)]
        return radius_km * (directions(*ends[0]) - directions(*ends[1]))

    with np.errstate(invalid="ignore"):
        km2 = np.linalg.norm(np.cross(step_km(0, 1), step_km(1, 0)), axis=-1)
    # A patch at the map's outline can be centred off the body.
    nearest = distance_transform_edt(~(km2 > 0), return_distances=False, return_indices=True)
    return PixelAreas(km2[tuple(nearest)], side, side)
