"""How large a grid's cells are on the body, which varies across any map of a sphere."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.ndimage import distance_transform_edt, map_coordinates

from terrasift.inputs.coordinates import directions
from terrasift.inputs.rasters.raster import Placement
from terrasift.mapping.landforms.grid import positions

PATCH_DEG = 0.25


@dataclass(frozen=True)
class Metric:
    """The shape of the cells in each patch of ``tall`` rows by ``wide`` columns.

    The last axis of ``steps_m`` is the length of a step to the next column, and then the parts of
    a step to the next row that lie along and across that one. Only a sheared projection, such as
    the sinusoidal, has a part along it.
    """

    steps_m: np.ndarray
    tall: int
    wide: int

    def steps_at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The three lengths of cells, along a first axis."""
        steps = np.moveaxis(self.steps_m, -1, 0).astype(np.float32)
        return steps[:, rows // self.tall, columns // self.wide]

    def areas_km2(self, shapes: np.ndarray) -> np.ndarray:
        """Of polygons whose coordinates are columns and rows."""
        areas = self.tall * self.steps_m[:, :, 0] * self.steps_m[:, :, 2] / 1e6
        above = np.pad(areas.cumsum(axis=0), ((1, 0), (0, 0)))

        def equal_area(points: np.ndarray) -> np.ndarray:
            patches = points[:, 1] / self.tall, points[:, 0] / self.wide - 0.5
            down = map_coordinates(above, patches, order=1, mode="nearest")
            return np.column_stack([points[:, 0], down])

        return shapely.area(shapely.transform(shapes, equal_area))


def metric_of(grid: Placement, radius_m: float) -> Metric:
    """Exact for each row of a grid in degrees; for a projection, every quarter of a degree."""
    if not grid.projected:
        lat = positions(grid, np.arange(grid.height), np.zeros(1))[1]
        # A row centred on the pole still covers some ground.
        narrowing = np.cos(np.radians(np.minimum(np.abs(lat), 90 - grid.step_y / 4)))
        steps = np.zeros((grid.height, 1, 3))
        steps[:, 0, 0], steps[:, 0, 2] = grid.step_x * narrowing, grid.step_y
        return Metric(np.radians(steps) * radius_m, 1, grid.width)
    side = int(np.clip(np.radians(PATCH_DEG) * radius_m / grid.pixel_m(radius_m), 4, 256))
    rows = np.arange(0, grid.height, side)[:, None] + (side - 1) / 2
    columns = np.arange(0, grid.width, side) + (side - 1) / 2

    def step_m(down: float, across: float) -> np.ndarray:
        ends = [positions(grid, rows + way * down, columns + way * across) for way in (0.5, -0.5)]
        return radius_m * (directions(*ends[0]) - directions(*ends[1]))

    with np.errstate(invalid="ignore", divide="ignore"):
        east, south = step_m(0, 1), step_m(1, 0)
        width = np.linalg.norm(east, axis=-1)
        along, across = (east * south).sum(axis=-1), np.linalg.norm(np.cross(east, south), axis=-1)
        steps = np.stack([width, along / width, across / width], axis=-1)
    # A patch at the map's outline can be centred off the body.
    off = ~(steps[:, :, 2] > 0)
    nearest = distance_transform_edt(off, return_distances=False, return_indices=True)
    return Metric(steps[tuple(nearest)], side, side)
