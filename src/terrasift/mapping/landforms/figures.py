"""A landform map on the report's interactive map, and as figure files."""

from dataclasses import replace
from functools import partial

import numpy as np
import shapely

from terrasift.inputs.rasters.overview import coarse_heights
from terrasift.mapping.landforms.export import CONFIDENCE_COLOURS
from terrasift.mapping.landforms.grid import positions
from terrasift.mapping.landforms.mapping import NODATA, LandformMap
from terrasift.mapping.landforms.wording import class_descriptions
from terrasift.pages.folder import Folder
from terrasift.pages.maps.backdrop import Backdrop
from terrasift.pages.maps.map_files import MapFiles
from terrasift.pages.maps.map_layer import RELIEF, THIN_OUTLINE, Entry, MapLayer
from terrasift.pages.maps.printed import PrintedMaps
from terrasift.pages.maps.relief_tiles import height_layer, write_relief
from terrasift.pages.maps.views import View, views_of

MOST_CLASS_PIXELS, ROWS_PER_PASS = 4096, 256
CONFIDENCE_EDGES = (40, 60, 80, 90)
RELIEF_OVER_CLASSES = 0.45


def write_map(
    found: LandformMap, folder: Folder, title: str, megapixels: float, cores: int
) -> View:
    """Write the map's files and figures, and return its view."""
    files, view, radius_m = MapFiles(folder), _view(found), found.grid.body.radius_m
    heights_at, pixel = partial(_heights, found), found.grid.pixel_m / radius_m
    backdrop = Backdrop.of(view, heights_at(*view.points(), view.pixel * radius_m), radius_m)
    levels = write_relief(
        files, [backdrop], heights_at, radius_m, found.grid.pixel_m, megapixels, cores
    )
    coarsest = view.pixel * max(view.shape) / MOST_CLASS_PIXELS
    fine = replace(view, pixel=min(view.pixel, max(pixel / 2, coarsest)))
    rows = zip(found.legend.itertuples(), class_descriptions(found), strict=True)
    key = tuple(Entry(i, row.colour, words, row.name) for i, (row, words) in enumerate(rows))
    classes = MapLayer("landforms", "Landforms", key=key, told="Class", outline=THIN_OUTLINE)
    shown = [(replace(classes, relief=RELIEF_OVER_CLASSES), found.classes, np.arange(NODATA) - 1)]
    if found.confidence is not None:
        bands = np.searchsorted(CONFIDENCE_EDGES, np.arange(NODATA), side="right")
        shown.append((_confidence(), found.confidence, bands))
    layers = []
    for layer, values, codes in shown:
        layers.append(layer := replace(layer, group="Findings", data=layer.id, raster=True))
        files.add_codes(f"{view.name}-{layer.id}", _drawn(found, fine, values, codes))
        drawn = [_drawn(found, view, values, codes)]
        PrintedMaps(folder, [backdrop], radius_m / 1000).write(layer.id, layer, drawn)
    layers += [RELIEF, replace(height_layer(files, [backdrop]), told="Height, roughly")]
    files.describe(title, levels, layers, radius_m / 1000, float(np.degrees(5 * pixel)))
    return view


def _confidence() -> MapLayer:
    ends = zip((0, *CONFIDENCE_EDGES), (*CONFIDENCE_EDGES, 101), strict=True)
    key = [
        Entry(i, CONFIDENCE_COLOURS[(low + high) // 2], f"{low}% to {high - 1}%")
        for i, (low, high) in enumerate(ends)
    ]
    note = "The chance that the mapped class is right, judged from the labels that were held out."
    return MapLayer(
        "confidence", "Confidence", note=note, key=tuple(key[::-1]), told="Confidence", relief=0.2
    )


def _drawn(found: LandformMap, view: View, values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The code of the value under each pixel of a view, or -1."""
    drawn, codes = np.full(view.shape, -1, np.int16), np.append(codes, -1)
    for top in range(0, len(drawn), ROWS_PER_PASS):
        strip = drawn[top : top + ROWS_PER_PASS]
        inside, *cells = found.grid.placement.cells_at(*view.points(range(top, top + len(strip))))
        strip[inside] = codes[values[*cells]]
    return drawn


def _heights(found: LandformMap, lon: np.ndarray, lat: np.ndarray, spacing_m: float) -> np.ndarray:
    grid, heights = found.grid.placement, np.full(lon.shape, np.nan, dtype=np.float32)
    shown, row, column = grid.cells_at(lon, lat)
    shown[shown] = found.classes[row, column] != NODATA
    heights[shown] = coarse_heights(found.tiles, lon[shown], lat[shown], spacing_m)
    return heights


def _view(found: LandformMap) -> View:
    """Frame the polygons as a run's report frames its sites."""
    column, row = shapely.get_coordinates(found.polygons["shape"]).T - 0.5
    lon, lat = positions(found.grid.placement, row, column)
    size_deg = float(np.degrees(found.grid.pixel_m / found.grid.body.radius_m))
    return views_of(lon[np.isfinite(lon)], lat[np.isfinite(lon)], size_deg)[0]
