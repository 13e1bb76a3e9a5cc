"""A landform map as files for a GIS and a spreadsheet."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from terrasift.mapping.landforms.mapping import LandformMap
from terrasift.mapping.landforms.wording import class_descriptions
from terrasift.pages.figures.palette import heat_colour
from terrasift.pages.gis.geopackage import GeoPackage
from terrasift.pages.gis.geotiff import write_geotiff
from terrasift.pages.gis.styles import Style, Symbol, raster_style
from terrasift.runtime.text_files import write_csv

MAP, POLYGONS, STYLE, TABLE, RECORD = (
    f"landforms.{suffix}" for suffix in ("tif", "gpkg", "qml", "csv", "json")
)
CONFIDENCE, PAGE = "landforms-confidence.tif", "landforms-report/index.html"
# Doubt is what a reader looks for, so it is dark.
CONFIDENCE_COLOURS = [heat_colour(min(0.12 + (100 - percent) / 70, 1)) for percent in range(101)]


def write_files(found: LandformMap, folder: Path) -> None:
    """Write the map as cells and as polygons, its style, its classes, and any confidence."""
    grid, legend = found.grid, found.legend
    # The file's own transform may count its rows from the south.
    south_first = grid.placement.south_first
    rows = slice(None, None, -1 if south_first else 1)
    write = partial(
        write_geotiff, transform=grid.transform, crs=grid.crs, synthetic=found.synthetic
    )
    colours = dict(zip(legend["class"], legend["colour"], strict=True))
    names = {f"CLASS_{number}": name for number, name in enumerate(legend["name"], 1)}
    write(folder / MAP, found.classes[rows], meaning="landform", colours=colours, **names)
    if found.confidence is not None:
        percent, ramp = found.confidence[rows], dict(enumerate(CONFIDENCE_COLOURS))
        write(folder / CONFIDENCE, percent, meaning="confidence_percent", colours=ramp)

    def placed(points: np.ndarray) -> np.ndarray:
        column, row = points.T
        return np.column_stack(
            grid.transform @ (column, grid.shape[0] - row if south_first else row)
        )

    table = found.polygons.merge(legend[["class", "name", "colour"]], how="left")
    shapes = shapely.orient_polygons(shapely.transform(table["shape"].to_numpy(), placed))
    package = GeoPackage(folder / POLYGONS, grid.crs, None, found.synthetic)
    package.add("landforms", "Polygon", table[["class", "name", "colour", "area_km2"]], shapes)
    symbols = [Symbol(*row) for row in legend[["class", "name", "colour"]].to_numpy()]
    package.add_styles({"landforms": Style("fill", by="class", symbols=symbols)})
    (folder / STYLE).write_text(raster_style(symbols), encoding="utf-8")
    write_csv(legend_table(found), folder / TABLE)


def legend_table(found: LandformMap) -> pd.DataFrame:
    """landforms.csv"""
    rounded = found.legend.select_dtypes("floating").map(lambda value: float(f"{value:.6g}"))
    return found.legend.assign(**rounded, description=class_descriptions(found))
