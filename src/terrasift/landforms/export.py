"""A landform map as files for a GIS and a spreadsheet."""

from pathlib import Path

import numpy as np
import pandas as pd
from rasterio.io import MemoryFile

from terrasift.inputs.rasters.dem import SYNTHETIC_TAG
from terrasift.landforms.mapping import NODATA, LandformMap
from terrasift.landforms.wording import class_descriptions
from terrasift.report.figures.palette import channels, heat_colour
from terrasift.report.folder import SYNTHETIC, qgis_style
from terrasift.stores.text_files import write_csv

MAP, STYLE, TABLE, RECORD = (f"landforms.{suffix}" for suffix in ("tif", "qml", "csv", "json"))
CONFIDENCE, PAGE = "landforms-confidence.tif", "landforms-report/index.html"
# Doubt is what a reader looks for, so it is dark.
CONFIDENCE_COLOURS = [heat_colour(min(0.12 + (100 - percent) / 70, 1)) for percent in range(101)]


def write_files(found: LandformMap, folder: Path) -> None:
    """Write the map, its QGIS style, its table of classes, and its confidence if it has any."""
    legend = found.legend
    colours = dict(zip(legend["class"], legend["colour"], strict=True))
    names = {f"CLASS_{number}": name for number, name in enumerate(legend["name"], 1)}
    _write_raster(found, found.classes, "landform", colours, names, folder / MAP)
    if found.confidence is not None:
        ramp = dict(enumerate(CONFIDENCE_COLOURS))
        _write_raster(found, found.confidence, "confidence_percent", ramp, {}, folder / CONFIDENCE)
    entries = legend.rename(columns={"class": "value", "name": "label"}).to_dict("records")
    style = qgis_style("raster.qml", entries)
    (folder / STYLE).write_text(style, encoding="utf-8")
    write_csv(legend_table(found), folder / TABLE)


def legend_table(found: LandformMap) -> pd.DataFrame:
    """landforms.csv"""
    rounded = found.legend.select_dtypes("floating").map(lambda value: float(f"{value:.6g}"))
    return found.legend.assign(**rounded, description=class_descriptions(found))


def _write_raster(
    found: LandformMap,
    values: np.ndarray,
    meaning: str,
    colours: dict[int, str],
    tags: dict[str, str],
    path: Path,
) -> None:
    grid = found.grid
    place = {"crs": grid.crs.to_wkt(), "transform": grid.transform, "nodata": NODATA}
    options = {"tiled": True, "compress": "deflate", "zlevel": 3, "photometric": "palette"}
    table = {value: (*channels(colour), 255) for value, colour in colours.items()}
    # GDAL can close a file on a full disk without raising an error.
    with MemoryFile() as image:
        with image.open("GTiff", *grid.shape[::-1], 1, dtype="uint8", **place, **options) as raster:
            raster.write_colormap(1, table | {NODATA: (255, 255, 255, 0)})
            raster.set_band_description(1, meaning)
            raster.update_tags(**tags, **({SYNTHETIC_TAG: SYNTHETIC} if found.synthetic else {}))
            raster.write(values[::-1] if grid.placement.south_first else values, 1)
        path.write_bytes(image.getbuffer())
