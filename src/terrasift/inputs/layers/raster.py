"""A raster as a layer. It is read a window at a time, so it may be of any size."""

import re
from collections.abc import Iterable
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
from terrasift.inputs.kinds import is_raster
from terrasift.inputs.layers.class_names import class_names
from terrasift.inputs.layers.field import Field
from terrasift.inputs.layers.source import LayerSource
from terrasift.inputs.rasters.gaps import Gaps, probed_rows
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
MAX_BANDS = 32
COLOURS = (ColorInterp.red, ColorInterp.green, ColorInterp.blue)
# A colour table of more colours than this is a ramp over a quantity.
MOST_COLOURED_CLASSES = 30


def by_band(layers: Iterable[LayerSource]) -> list[LayerSource]:
    """With a layer for each band of a raster that has several, named as the file names it."""
    return [band for source in layers for band in _bands(source)]


def _bands(source: LayerSource) -> list[LayerSource]:
    if not is_raster(path := Path(source.path)):
        return [source]
    with open_raster(label_for(path)) as dataset:
        _check_holds_numbers(dataset)
        names = band_names(dataset)
    if len(names) == 1:
        return [source]
    return [
        replace(source, name=f"{source.name}_{name}", band=n) for n, name in enumerate(names, 1)
    ]


def band_names(dataset: DatasetReader) -> list[str]:
    """Their descriptions or colours, as parts of a feature's name, or else their numbers."""
    count = data_bands(dataset)
    described = [
        re.sub("[^A-Za-z0-9]+", "_", text or "").strip("_") for text in dataset.descriptions
    ]
    coloured = [colour.name if colour in COLOURS else "" for colour in dataset.colorinterp]
    for names in (described[:count], coloured[:count]):
        if all(names) and len({name.lower() for name in names}) == count:
            return names
    return [f"band{number}" for number in range(1, count + 1)]


def read_raster_field(path: Path, body: Body, kind: str | None = None, band: int = 1) -> Field:
    """One band on ``body``. ``kind`` is the layer's setting."""
    with open_raster(path := label_for(path)) as dataset:
        _check_holds_numbers(dataset)
        crs = crs_of(dataset)
        if not body.matches(body_of(crs)):
            raise InputError(
                f"{path}: is a layer on {body_of(crs)}, but the DEM is on {body}. Give a layer "
                "of the same body, or correct its coordinate system with gdal_edit -a_srs."
            )
        placement = place(dataset, crs)
        check_whole(dataset)
        stored = StoredValues.of(dataset, band)
        rows = probed_rows(dataset, placement, band)
        gaps = Gaps.of(rows, stored.scale)
        classes = class_names(dataset, band)
        if not classes and dataset.colorinterp[band - 1] == ColorInterp.palette:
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
        has_alpha = dataset.count > data_bands(dataset)
        has_mask = has_alpha or dataset.mask_flag_enums[band - 1] != [MaskFlags.all_valid]
        titles = dataset.descriptions[band - 1] or "", dataset.tags(band).get("long_name", "")
        return Field(
            values_at=partial(_values_at, path, band, placement, gaps, stored),
            extent=placement.extent(),
            pixel_m=placement.pixel_m(body.radius_m),
            probe=gaps.applied(rows) * stored.scale + stored.offset,
            title=" ".join(titles),
            units=stored.unit,
            classes=classes,
            zero_may_be_gap=not has_mask,
            placement=placement,
            notes=(*format_notes(dataset), *gaps.notes(path.name)),
        )


def _values_at(
    path: Path,
    band: int,
    grid: Placement,
    gaps: Gaps,
    stored: StoredValues,
    lon: np.ndarray,
    lat: np.ndarray,
) -> np.ndarray:
    inside, rows, columns = grid.cells_at(lon.ravel(), lat.ravel())
    windows = rows // READ_SIDE_PX * grid.width + columns // READ_SIDE_PX
    order, found = np.argsort(windows, kind="stable"), np.empty(len(rows))
    parts = np.split(order, np.flatnonzero(np.diff(windows[order])) + 1) if len(rows) else []
    with rasterio.Env(GDAL_CACHEMAX=GDAL_CACHE_BYTES), open_raster(path) as dataset:
        for part in parts:
            down, across = (range(a[part].min(), a[part].max() + 1) for a in (rows, columns))
            window = gaps.read(dataset, grid, down, across, band=band)
            found[part] = window[rows[part] - down.start, columns[part] - across.start]
    values = np.full(lon.size, np.nan)
    values[inside] = found * stored.scale + stored.offset
    return values.reshape(lon.shape)


def _check_holds_numbers(dataset: DatasetReader) -> None:
    if not dataset.count or dataset.dtypes[0].startswith("complex"):
        raise InputError(
            f"{dataset.name}: holds {'complex numbers' if dataset.count else 'several grids'}. "
            "Write each quantity to a file of its own, as with gdal_translate -sds."
        )
    if data_bands(dataset) > MAX_BANDS:
        raise InputError(
            f"{dataset.name}: has {data_bands(dataset):,} bands, and a layer may have {MAX_BANDS}. "
            "Choose among them with gdal_translate -b."
        )
