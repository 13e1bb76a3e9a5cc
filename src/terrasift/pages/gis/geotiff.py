"""Writing a GeoTIFF of classes, and the grid that those of a study share."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from affine import Affine
from pyproj import CRS
from rasterio.features import rasterize
from rasterio.io import MemoryFile

from terrasift.ground.features.record import Features
from terrasift.ground.outlines.longitudes import framed, from_west
from terrasift.ground.outlines.sites import site_outlines
from terrasift.ground.sites.footprints import Squares
from terrasift.inputs.rasters.dem import SYNTHETIC_TAG
from terrasift.pages.figures.palette import channels
from terrasift.pages.folder import SYNTHETIC
from terrasift.pages.gis.database import without_authority

NODATA = 255
PIXELS_PER_SITE, PIXELS_ACROSS = 24, (2048, 8192)


@dataclass(frozen=True)
class RasterGrid:
    """Rows and columns in degrees, within the 360 from ``west``."""

    transform: Affine
    shape: tuple[int, int]
    west: float

    def burn(self, shapes: Any, values: Any, nodata: int = NODATA) -> np.ndarray:
        """The value of the polygon that holds each pixel's centre. The last one wins."""
        pairs = zip(framed(shapes, self.west), values, strict=True)
        kind = np.min_scalar_type(nodata)
        drawn = [pair for pair in pairs if not pair[0].is_empty]
        return rasterize(drawn, self.shape, nodata, transform=self.transform, dtype=kind)

    def centres(self) -> tuple[np.ndarray, np.ndarray]:
        """The longitude of each column, and the latitude of each row."""
        (rows, columns), at = (np.arange(count) + 0.5 for count in self.shape), self.transform
        return at.c + at.a * columns, at.f + at.e * rows

    def values_at(self, values: np.ndarray, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """Those of a raster on this grid, with ``NODATA`` off it and where positions are NaN."""
        columns, rows = ~self.transform @ (from_west(lon, self.west), lat)
        inside = (rows >= 0) & (rows < self.shape[0]) & (columns >= 0) & (columns < self.shape[1])
        found = np.full(inside.shape, NODATA, values.dtype)
        found[inside] = values[rows[inside].astype(int), columns[inside].astype(int)]
        return found


def raster_grid(features: Features) -> RasterGrid:
    """The grid that covers a study's sites, and the outlines that stray beyond them."""
    ground, west = features.footprints(), features.dem.west
    assert ground is not None
    if isinstance(ground, Squares):
        left, south, right, north = shapely.total_bounds(site_outlines(ground, west))
    else:
        lon, lat, reach = from_west(ground.lon, west), ground.lat, ground.size_deg
        wide = reach / np.cos(np.radians(np.minimum(np.abs(lat) + reach, 90)))
        left, right = max((lon - wide).min(), west), min((lon + wide).max(), west + 360)
        south, north = max(lat.min() - reach, -90), min(lat.max() + reach, 90)
    # A degree of longitude is longest at the latitude nearest the equator.
    spans = np.array([(right - left) * np.cos(np.radians(np.clip(0, south, north))), north - south])
    across = np.clip(PIXELS_PER_SITE * spans.max() / ground.size_deg, *PIXELS_ACROSS)
    columns, rows = np.maximum(np.rint(across * spans / spans.max()), 1).astype(int).tolist()
    transform = Affine((right - left) / columns, 0, left, 0, (south - north) / rows, north)
    return RasterGrid(transform=transform, shape=(rows, columns), west=west)


def write_geotiff(
    path: Path,
    values: np.ndarray,
    transform: Affine,
    crs: CRS,
    meaning: str,
    colours: Mapping[int, str],
    synthetic: bool,
    **tags: str,
) -> None:
    """Whole numbers, with a colour table if they have ``colours``. The largest is no data."""
    nodata = np.iinfo(values.dtype).max
    place = {
        "crs": without_authority(crs).to_wkt(),
        "transform": transform,
        "nodata": nodata,
        "dtype": values.dtype,
    }
    options = {
        "tiled": True,
        "compress": "deflate",
        "zlevel": 3,
        "photometric": "palette" if colours else "minisblack",
    }
    table = {value: (*channels(colour), 255) for value, colour in colours.items()}
    # GDAL can close a file on a full disk without raising an error.
    with MemoryFile() as image:
        with image.open("GTiff", *values.shape[::-1], 1, **place, **options) as raster:
            if colours:
                raster.write_colormap(1, table | {nodata: (255, 255, 255, 0)})
            raster.set_band_description(1, meaning)
            raster.update_tags(**tags, **({SYNTHETIC_TAG: SYNTHETIC} if synthetic else {}))
            raster.write(values, 1)
        path.write_bytes(image.getbuffer())
