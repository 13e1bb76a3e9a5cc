"""Shaded relief as a GeoTIFF, for a GIS to show under the draft."""

import numpy as np
from affine import Affine

from terrasift.inputs.rasters.overview import coarse_heights
from terrasift.mapping.draft.record import Draft
from terrasift.mapping.export.qgis import RELIEF
from terrasift.pages.figures.shading import typical_slope
from terrasift.pages.gis.geotiff import NODATA, RasterGrid, write_geotiff
from terrasift.pages.maps.backdrop import SHOWN_SLOPE, light_of
from terrasift.runtime.digests import digest
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.record import Entry
from terrasift.study.saved_ground import body_of_study, tiles_of

WRITER, MOST_PIXELS = "draft-relief", 4_200_000


def write_relief(draft: Draft, folder: ResultsFolder) -> bool:
    """Only if the one that is there is of other ground. Returns whether there is one."""
    path, study = folder.path / RELIEF, draft.study
    bounds = (draft.frame.dem & draft.frame.outline.envelope).bounds
    tiles = tiles_of(study)
    of_tiles = {tile.path for tile in tiles}
    checksums = [each.get("sha256") for each in study.record["inputs"] if each["path"] in of_tiles]
    made_from, known = digest([bounds, checksums]), folder.entry(WRITER)
    is_ours = RELIEF in known.files and folder.is_unchanged(RELIEF, known.files[RELIEF])
    if not tiles or (path.exists() and (known.study == made_from or not is_ours)):
        return path.exists()
    body = body_of_study(study)
    finest_deg = np.degrees(min(tile.pixel_m for tile in tiles) / body.radius_m)
    grid = _grid(bounds, finest_deg, draft.frame.west)
    spacing_m = np.radians(-grid.transform.e) * body.radius_m
    lon, lat = np.meshgrid(*grid.centres())
    heights = coarse_heights(tiles, lon, lat, spacing_m)
    stretch = SHOWN_SLOPE / typical_slope(heights[::2, ::2], 2 * spacing_m)
    light = np.where(np.isnan(heights), NODATA, light_of(heights, spacing_m, min(stretch, 1000)))
    with folder.writing(WRITER, Entry(study=made_from)) as scratch:
        place = grid.transform, body.crs()
        synthetic = study.features.synthetic
        write_geotiff(scratch / RELIEF, light.astype(np.uint8), *place, "relief", {}, synthetic)
    return True


def _grid(bounds: tuple[float, ...], finest_deg: float, seam: float) -> RasterGrid:
    """With pixels that are square on the ground where it is nearest the equator."""
    west, south, east, north = bounds
    narrowing = np.cos(np.radians(np.clip(0, south, north)))
    spans = np.array([(east - west) * narrowing, north - south])
    step_deg = max(finest_deg, np.sqrt(spans.prod() / MOST_PIXELS))
    columns, rows = np.maximum(np.rint(spans / step_deg), 8).astype(int).tolist()
    transform = Affine((east - west) / columns, 0, west, 0, (south - north) / rows, north)
    return RasterGrid(transform=transform, shape=(rows, columns), west=seam)
