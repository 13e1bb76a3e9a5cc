"""Finding a raster that was cut short now, and not hours into a run."""

from pathlib import Path

import numpy as np
from rasterio.io import DatasetReader

from terrasift.errors import InputError
from terrasift.inputs.rasters.raster import open_raster, read_stored


def check_whole(dataset: DatasetReader) -> None:
    """Refuse a raster whose data end early, or a VRT of which any source's do."""
    path = Path(dataset.name)
    if dataset.driver == "VRT":
        for source in map(Path, dataset.files[1:]):
            # The rest of the list may be overviews, or the bare data of a raw band.
            if not source.exists() or source.suffix.lower() in (".tif", ".tiff", ".cub", ".nc"):
                with open_raster(source) as opened:
                    check_whole(opened)
    if not dataset.count:
        return
    needed = dataset.width * dataset.height * np.dtype(dataset.dtypes[0]).itemsize
    if _pads_with_zeros(dataset) and (found := path.stat().st_size) < needed:
        raise InputError(
            f"{path}: is truncated, with {found:,} of at least {needed:,} bytes. "
            "Download or export it again."
        )
    for row in (0, dataset.height - 1):
        read_stored(dataset, range(row, row + 1), range(dataset.width))


def _pads_with_zeros(dataset: DatasetReader) -> bool:
    """Whether GDAL reads past the end of this uncompressed file without complaint."""
    if dataset.driver != "netCDF":
        return dataset.driver == "ENVI"
    with Path(dataset.name).open("rb") as stream:
        return stream.read(3) == b"CDF"
