"""A raster of any quantity, read at points. None of the rules for heights apply to it."""

from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader

from terrasift.errors import InputError
from terrasift.inputs.body import Body, body_of
from terrasift.inputs.files import label_for
from terrasift.inputs.rasters.integrity import check_whole
from terrasift.inputs.rasters.mosaic import GDAL_CACHE_BYTES
from terrasift.inputs.rasters.raster import (
    crs_of,
    data_bands,
    format_notes,
    open_raster,
    place,
    read_window,
)
from terrasift.inputs.rasters.stored_values import StoredValues

READ_SIDE_PX = 2048
# Programs write these for a gap without saying so, and no measured quantity lands on them.
UNDECLARED_NODATA = (-32768, -32767, -9999, -(2**31))


class RasterLayer:
    """One band on ``body``. It is read a window at a time, so it may be of any size."""

    def __init__(self, path: Path, body: Body) -> None:
        self.path = path = label_for(path)
        with open_raster(path) as dataset:
            _check_one_quantity(dataset)
            crs = crs_of(dataset)
            if not body.matches(body_of(crs)):
                raise InputError(
                    f"{path}: is a layer on {body_of(crs)}, but the DEM is on {body}. Give a layer "
                    "of the same body, or correct its coordinate system with gdal_edit -a_srs."
                )
            self.placement = place(dataset, crs)
            check_whole(dataset)
            stored, self.notes = StoredValues.of(dataset), format_notes(dataset)
            self._scale, self._offset, self.units = stored.scale, stored.offset, stored.unit
            has_mask = dataset.mask_flag_enums[0] != [rasterio.enums.MaskFlags.all_valid]
            self.declares_gaps = has_mask or dataset.count > 1
            self.has_colour_table = dataset.colorinterp[0] == ColorInterp.palette

    def values_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The value of the pixel under each point, or NaN."""
        inside, rows, columns = self.placement.cells_at(lon.ravel(), lat.ravel())
        windows = rows // READ_SIDE_PX * self.placement.width + columns // READ_SIDE_PX
        order, stored = np.argsort(windows, kind="stable"), np.empty(len(rows))
        parts = np.split(order, np.flatnonzero(np.diff(windows[order])) + 1) if len(rows) else []
        with rasterio.Env(GDAL_CACHEMAX=GDAL_CACHE_BYTES), open_raster(self.path) as dataset:
            for part in parts:
                down, across = (range(a[part].min(), a[part].max() + 1) for a in (rows, columns))
                window = read_window(dataset, self.placement, down, across)
                picked = window[rows[part] - down.start, columns[part] - across.start]
                stored[part] = picked.astype(float).filled(np.nan)
        stored[np.isin(stored, UNDECLARED_NODATA) | ~(np.abs(stored) < 1e30)] = np.nan
        values = np.full(lon.size, np.nan)
        values[inside] = stored * self._scale + self._offset
        return values.reshape(lon.shape)


def _check_one_quantity(dataset: DatasetReader) -> None:
    bands = data_bands(dataset)
    if bands != 1 or dataset.dtypes[0].startswith("complex"):
        raise InputError(
            f"{dataset.name}: is not one band of numbers (it has {bands or 'several grids'}). "
            "Write each quantity to a file of its own, as with gdal_translate -b or -sds."
        )
