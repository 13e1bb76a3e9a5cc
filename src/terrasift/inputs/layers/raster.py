"""A raster as a layer. It is read a window at a time, so it may be of any size."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.io import DatasetReader

from terrasift.errors import InputError
from terrasift.inputs.body import Body, body_of
from terrasift.inputs.files import label_for
from terrasift.inputs.layers.class_names import class_names
from terrasift.inputs.layers.field import Field
from terrasift.inputs.rasters.gaps import Gaps, gaps_of, probed_rows
from terrasift.inputs.rasters.integrity import check_whole
from terrasift.inputs.rasters.mosaic import GDAL_CACHE_BYTES
from terrasift.inputs.rasters.raster import (
    Placement,
    crs_of,
    data_bands,
    format_notes,
    open_raster,
    place,
)
from terrasift.inputs.rasters.stored_values import StoredValues

READ_SIDE_PX = 2048
# A colour table of more colours than this is a ramp over a quantity.
MOST_COLOURED_CLASSES = 30


def read_raster_field(path: Path, body: Body, kind: str | None = None) -> Field:
    """One band on ``body``. ``kind`` is the layer's setting."""
    with open_raster(path := label_for(path)) as dataset:
        _check_one_quantity(dataset)
        crs = crs_of(dataset)
        if not body.matches(body_of(crs)):
            raise InputError(
                f"{path}: is a layer on {body_of(crs)}, but the DEM is on {body}. Give a layer "
                "of the same body, or correct its coordinate system with gdal_edit -a_srs."
            )
        placement = place(dataset, crs)
        check_whole(dataset)
        stored, gaps = StoredValues.of(dataset), gaps_of(dataset, placement)
        rows, classes = probed_rows(dataset, placement), class_names(dataset)
        if not classes and dataset.colorinterp[0] == ColorInterp.palette:
            found = np.unique(rows.compressed()).tolist()
            is_ramp = len(found) > MOST_COLOURED_CLASSES or stored.scale != 1 or stored.unit
            classes = {} if is_ramp else dict.fromkeys(found, "")
        if kind == "classes" or (classes and not kind):
            fills = (*gaps.fills, *filter(None, gaps.doubtful))
            fills = tuple(fill for fill in fills if not classes.get(int(fill)))
            gaps, stored = (
                replace(gaps, fills=fills, doubtful=(), margin=None),
                replace(stored, scale=1, offset=0),
            )
        has_mask = dataset.mask_flag_enums[0] != [MaskFlags.all_valid] or dataset.count > 1
        return Field(
            values_at=partial(_values_at, path, placement, gaps, stored),
            extent=placement.extent(),
            pixel_m=placement.pixel_m(body.radius_m),
            probe=gaps.applied(rows) * stored.scale + stored.offset,
            title=f"{dataset.descriptions[0] or ''} {dataset.tags(1).get('long_name', '')}",
            units=stored.unit,
            classes=classes,
            zero_may_be_gap=not has_mask,
            placement=placement,
            notes=(*format_notes(dataset), *gaps.notes(path.name)),
        )


def _values_at(
    path: Path, grid: Placement, gaps: Gaps, stored: StoredValues, lon: np.ndarray, lat: np.ndarray
) -> np.ndarray:
    inside, rows, columns = grid.cells_at(lon.ravel(), lat.ravel())
    windows = rows // READ_SIDE_PX * grid.width + columns // READ_SIDE_PX
    order, found = np.argsort(windows, kind="stable"), np.empty(len(rows))
    parts = np.split(order, np.flatnonzero(np.diff(windows[order])) + 1) if len(rows) else []
    with rasterio.Env(GDAL_CACHEMAX=GDAL_CACHE_BYTES), open_raster(path) as dataset:
        for part in parts:
            down, across = (range(a[part].min(), a[part].max() + 1) for a in (rows, columns))
            window = gaps.read(dataset, grid, down, across)
            found[part] = window[rows[part] - down.start, columns[part] - across.start]
    values = np.full(lon.size, np.nan)
    values[inside] = found * stored.scale + stored.offset
    return values.reshape(lon.shape)


def _check_one_quantity(dataset: DatasetReader) -> None:
    bands = data_bands(dataset)
    if bands != 1 or dataset.dtypes[0].startswith("complex"):
        raise InputError(
            f"{dataset.name}: is not one band of numbers (it has {bands or 'several grids'}). "
            "Write each quantity to a file of its own, as with gdal_translate -b or -sds."
        )
