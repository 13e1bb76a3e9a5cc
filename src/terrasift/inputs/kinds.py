"""Whether an input is a raster, or else shapes or a table."""

import warnings
from contextlib import suppress
from pathlib import Path

import rasterio
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader

from terrasift.errors import InputError
from terrasift.inputs.content import content_of
from terrasift.inputs.files import LAYER_MARK, file_of, label_for
from terrasift.inputs.vector_files import layers_of


def is_raster(path: Path) -> bool:
    """By its content. A damaged file counts as what it was, so that its own reader explains."""
    if file_of(path) != path:
        return False
    content = content_of(path := label_for(path))
    if content in ("xlsx", "ods", "foreign", "zip", "shapefile", "json"):
        return False
    bands = _bands(path)
    if content in ("text", "xml"):
        return bands is not None
    layers = []
    with suppress(InputError):
        layers = layers_of(path)
    if bands is None:
        return not layers and content not in ("sqlite", "folder")
    shapes = [layer.title for layer in layers if layer.geometry]
    if shapes and bands == 1:
        raise InputError(
            f"{path}: holds both a raster and shapes ({', '.join(shapes)}). For the shapes, give "
            f"'{path.name}{LAYER_MARK}{shapes[0]}'. For the raster, export it with gdal_translate."
        )
    return not shapes


def _bands(path: Path) -> int | None:
    with warnings.catch_warnings(action="ignore"), rasterio.Env() as gdal, suppress(RasterioError):
        # XYZ claims any table of numbers, reads all of it, and ignores what its header states.
        drivers = [name for name in gdal.drivers() if name != "XYZ"]
        with DatasetReader(str(path), driver=drivers) as dataset:
            return int(dataset.count)
    return None
