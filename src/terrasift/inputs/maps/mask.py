"""Ground that the user distrusts: polygons, or a raster that is not zero there."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.body import Body, body_of
from terrasift.inputs.coordinates import Extent
from terrasift.inputs.files import label_for
from terrasift.inputs.rasters.integrity import check_whole
from terrasift.inputs.rasters.raster import crs_of, data_bands, open_raster, place, read_window


@dataclass(frozen=True)
class DrawnMask:
    """A mask's polygons as they were read, so that a job which uses them needs no reader.

    ``parts`` are in hexadecimal WKB, and ``planes`` are those of ``Polygons``.
    """

    parts: list[str]
    planes: list[str]
    notes: list[str]


class Mask:
    """A mask on ``body``. One that is not ``drawn`` is a raster, read a window at a time."""

    def __init__(self, path: Path, body: Body, drawn: DrawnMask | None) -> None:
        self._path = path = label_for(path)
        self._polygons, self.notes = None, drawn.notes if drawn else []
        if drawn:
            from terrasift.inputs.shapes.polygons import Polygons

            self._polygons = Polygons.from_wkb(drawn.parts, drawn.planes)
            return
        with open_raster(path) as dataset:
            if data_bands(dataset) != 1:
                raise InputError(
                    f"{path}: has {dataset.count} bands. Give a mask of one band, "
                    "which is 0 on the ground to keep."
                )
            crs = crs_of(dataset)
            self._placement = place(dataset, crs)
            check_whole(dataset)
        if not body.matches(body_of(crs)):
            raise InputError(
                f"{path}: is a mask on {body_of(crs)}, but the DEM is on {body}. "
                "Correct its coordinate system."
            )

    def check_overlap(self, tiles: list[Extent]) -> None:
        """Refuse a mask that lies off the DEM, and so would silently leave nothing out."""
        extent = (self._polygons or self._placement).extent()
        if not any(tile.clipped(extent) for tile in tiles):
            raise InputError(
                f"{self._path}: covers {extent}, and so masks none of the DEM. "
                "Check its coordinate system, or remove the setting mask."
            )

    def covers(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """Which points are to be left out."""
        if self._polygons:
            return self._polygons.rows_at(lon.ravel(), lat.ravel()).reshape(lon.shape) >= 0
        inside, rows, columns = self._placement.cells_at(lon, lat)
        if inside.any():
            down, across = (range(axis.min(), axis.max() + 1) for axis in (rows, columns))
            with open_raster(self._path) as dataset:
                values = read_window(dataset, self._placement, down, across).filled(0)
            inside[inside] = np.abs(values[rows - down.start, columns - across.start]) > 0
        return inside
