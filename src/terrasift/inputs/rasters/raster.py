"""Opening a raster, and where its pixels lie on the body."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import rasterio
from pyproj import CRS
from rasterio import Affine
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.env import get_gdal_config, set_gdal_config
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader
from rasterio.windows import Window

from terrasift.errors import InputError
from terrasift.inputs.coordinates import (
    Extent,
    checked_crs,
    degrees_from_metres,
    extent_of_points,
    is_cylindrical,
    is_earth_default,
    is_placeholder,
    projection,
)
from terrasift.inputs.rasters import pds
from terrasift.inputs.rasters.lone_tiff import is_lone_tiff

# Labels round their pixel sizes. Grids that agree within this share of a pixel are one grid.
ALIGNMENT_PX = 0.05
# A projection whose scale on a grid is this near to true is taken at its word.
TRUE_SCALE_WITHIN = 0.05
TESTED_FORMATS = ("GTiff", "VRT", "PDS", "PDS4", "ISIS3", "ENVI", "netCDF", "AAIGrid", "GPKG")
LISTING = "GDAL_DISABLE_READDIR_ON_OPEN"
# Thousands of tiles share one coordinate system, and checking it costs more than reading one.
_CHECKED: dict[str, CRS] = {}


@dataclass(frozen=True)
class Placement:
    """A north-up pixel grid, in degrees unless ``projected`` holds a projection's WKT.

    ``south_first`` says that the file stores its rows the other way up, and ``is_in_degrees``
    that its own coordinates are degrees.
    """

    projected: str
    left: float
    top: float
    step_x: float
    step_y: float
    width: int
    height: int
    south_first: bool = False
    is_in_degrees: bool = True

    def pixels(self, lon: np.ndarray, lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Row and column of each point; pixel centres are whole numbers."""
        if self.projected:
            x, y = projection(self.projected)(lon, lat)
        else:
            middle = self.left + self.width * self.step_x / 2
            x, y = (lon - middle + 180) % 360 - 180 + middle, lat
        return (self.top - y) / self.step_y - 0.5, (x - self.left) / self.step_x - 0.5

    def cells_at(
        self, lon: np.ndarray, lat: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Which points lie on the grid, and the row and column of the pixel under those that do."""
        row, column = (np.floor(axis + 0.5) for axis in self.pixels(lon, lat))
        inside = (row >= 0) & (row < self.height) & (column >= 0) & (column < self.width)
        return inside, row[inside].astype(int), column[inside].astype(int)

    def centres(self, rows: range, columns: range) -> tuple[np.ndarray, np.ndarray]:
        """Longitude and latitude of a window's pixels."""
        x, y = np.meshgrid(
            self.left + (np.array(columns) + 0.5) * self.step_x,
            self.top - (np.array(rows) + 0.5) * self.step_y,
        )
        return projection(self.projected)(x, y, inverse=True) if self.projected else (x, y)

    def extent(self) -> Extent:
        """The box in degrees that holds the grid."""
        right, bottom = self.left + self.width * self.step_x, self.top - self.height * self.step_y
        if not self.projected:
            return Extent(
                self.left, max(bottom, -90), min(right, self.left + 360), min(self.top, 90)
            )
        count = min(max(self.width, self.height) // 8 + 8, 128) * 2 + 1
        x, y = np.meshgrid(
            np.linspace(self.left, right, count), np.linspace(bottom, self.top, count)
        )
        lon, lat = projection(self.projected)(x, y, inverse=True)
        on_body = np.isfinite(lon) & (np.abs(lat) <= 90)
        box = extent_of_points(lon[on_body], lat[on_body])
        row, column = self.pixels(np.full(2, (box.west + box.east) / 2), np.array([-90.0, 90.0]))
        south_pole, north_pole = (np.abs(row + 0.5 - self.height / 2) <= self.height / 2 + 0.5) & (
            np.abs(column + 0.5 - self.width / 2) <= self.width / 2 + 0.5
        )
        whole = south_pole or north_pole or box.east - box.west > 355
        return Extent(
            0 if whole else box.west,
            -90 if south_pole else box.south,
            360 if whole else box.east,
            90 if north_pole else box.north,
        )

    def pixel_m(self, radius_m: float) -> float:
        """The north-south size of a pixel on the ground, where the grid's scale is typical."""
        if not self.projected:
            return float(np.radians(self.step_y) * radius_m)
        unit_m = projection(self.projected).crs.axis_info[0].unit_conversion_factor
        return self.step_y * unit_m / self._magnification

    @cached_property
    def _magnification(self) -> float:
        """The median, over the grid, of the root of the projection's scale of area."""
        rows, columns = (range(n // 32, n, -(-n // 16)) for n in (self.height, self.width))
        factors = projection(self.projected).get_factors(*self.centres(rows, columns))
        areas = np.array(factors.areal_scale)
        scale = float(np.sqrt(np.median(areas[np.isfinite(areas)].tolist() or [1])))
        return scale if abs(scale - 1) > TRUE_SCALE_WITHIN else 1.0


def open_raster(path: Path) -> DatasetReader:
    """Open a raster, or say why it does not open."""
    if not path.exists():
        raise InputError(f"{path}: no such file. Check the path.")
    try:
        # GDAL takes a text grid for integers unless it sees a point, and then reads nan as 0.
        as_floats = rasterio.Env(AAIGRID_DATATYPE="Float64", GRASSASCIIGRID_DATATYPE="Float64")
        with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning), as_floats:
            return rasterio.open(path)
    except RasterioError as error:
        raise InputError(
            f"{path}: cannot be read as a raster ({error}). Give a whole GeoTIFF, "
            "or a PDS label with its image beside it."
        ) from error


@contextmanager
def open_briefly(path: Path, for_pixels: bool = False) -> Iterator[DatasetReader]:
    """As ``open_raster``, for one of thousands. ``for_pixels``, it may not know where they lie.

    No other raster is to be opened meanwhile, as its sidecars might go unseen.
    """
    with ExitStack() as stack:
        dataset = None
        if is_lone_tiff(path):
            stack.callback(set_gdal_config, LISTING, get_gdal_config(LISTING) or "FALSE")
            set_gdal_config(LISTING, "EMPTY_DIR")
            sources = "NONE" if for_pixels else "INTERNAL"
            quiet = warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning)
            with quiet, suppress(RasterioError):
                dataset = _SharingCrs(str(path), driver="GTiff", GEOREF_SOURCES=sources)
        with dataset or open_raster(path) as opened:
            yield opened


class _SharingCrs(DatasetReader):
    """Parsing a coordinate system is a third of the cost of describing a small tile."""

    _handle_crswkt = staticmethod(cache(lambda wkt: rasterio.CRS.from_wkt(wkt) if wkt else None))


def data_bands(dataset: DatasetReader) -> int:
    """How many bands it has, apart from a last one that says where the others are valid."""
    return dataset.count - (dataset.count > 1 and dataset.colorinterp[-1] == ColorInterp.alpha)


def format_notes(dataset: DatasetReader) -> list[str]:
    """A note if its format might state a convention that goes unread."""
    note = (
        f"{Path(dataset.name).name} is in a format ({dataset.driver}) that terrasift is not tested "
        "with. It was taken as east-positive and planetocentric, with the scale that GDAL reads. "
        "Check a known place on the map."
    )
    return [note] * (dataset.driver not in TESTED_FORMATS)


def read_window(
    dataset: DatasetReader,
    placement: Placement,
    rows: range,
    columns: range,
    shape: tuple[int, int] | None = None,
    band: int = 1,
) -> np.ma.MaskedArray:
    """Stored values, north up, with every declared kind of nodata masked."""
    if not placement.south_first:
        return read_stored(dataset, rows, columns, shape, band)
    flipped = range(placement.height - rows.stop, placement.height - rows.start)
    return read_stored(dataset, flipped, columns, shape, band)[::-1]


def read_stored(
    dataset: DatasetReader,
    rows: range,
    columns: range,
    shape: tuple[int, int] | None = None,
    band: int = 1,
) -> np.ma.MaskedArray:
    """As ``read_window``, but with rows in the file's own order."""
    window = Window(columns.start, rows.start, len(columns), len(rows))
    try:
        flags = dataset.mask_flag_enums[band - 1]
        is_plain = flags == [MaskFlags.all_valid]
        values = dataset.read(band, window=window, masked=not is_plain, out_shape=shape)
        stored = np.ma.asarray(values)
        nodata = dataset.nodatavals[band - 1]
        # GDAL heeds only one of a mask band, a nodata value and an alpha band, and no float alpha.
        if nodata is not None and MaskFlags.nodata not in flags:
            stored[stored.data == nodata] = np.ma.masked
        if dataset.count > data_bands(dataset):
            stored[dataset.read(dataset.count, window=window, out_shape=shape) == 0] = np.ma.masked
        return stored
    except RasterioError as error:
        raise InputError(
            f"{dataset.name}: its data are truncated or damaged ({error.__cause__ or error}). "
            "Download or export it again."
        ) from error


def crs_of(
    dataset: DatasetReader, assumed: CRS | None = None, fix: str = "gdal_edit -a_srs"
) -> CRS:
    """The raster's coordinate system, or ``assumed`` if it has none or only Earth's default."""
    path = Path(dataset.name)
    if dataset.transform.is_identity:
        raise InputError(
            f"{path}: has no georeferencing. Give its label or world file beside it, or set its "
            f"corners with gdal_edit -a_ullr and its coordinate system with {fix}."
        )
    crs = _chosen_crs(dataset.crs.wkt if dataset.crs else "", assumed.srs if assumed else "")
    if crs is None:
        raise InputError(
            f"{path}: has no coordinate system. Supply one with {fix}, "
            "such as IAU_2015:49900 for degrees on Mars."
        )
    if crs.srs not in _CHECKED:
        _CHECKED[crs.srs] = checked_crs(crs, path)
    return _CHECKED[crs.srs]


@cache
def _chosen_crs(wkt: str, assumed: str) -> CRS | None:
    stated = CRS(wkt) if wkt else None
    stated = None if stated is None or is_placeholder(stated) else stated
    return CRS(assumed) if assumed and (stated is None or is_earth_default(stated)) else stated


def place(dataset: DatasetReader, crs: CRS) -> Placement:
    """Where the raster lies. Every cylindrical grid is restated in degrees."""
    path, width, height = dataset.name, dataset.width, dataset.height
    transform, projected = _transform(dataset, crs)
    if transform.b or transform.d or transform.a < 0:
        raise InputError(
            f"{path}: its grid is rotated or mirrored. Warp it north-up with gdalwarp."
        )
    left, step_x, step_y = transform.c, transform.a, abs(transform.e)
    top = max(transform.f, transform.f + height * transform.e)
    if not projected:
        step_x, step_y = _exact_step(step_x, width), _exact_step(step_y, height)
        left, top = _exact_edge(left, step_x), _exact_edge(top, step_y)
        reach = max(top, height * step_y - top)
        if reach > 90 + 0.6 * step_y:
            raise InputError(
                f"{path}: its grid reaches latitude {reach:.6g}, past the pole, so it is "
                "misplaced. If it was converted from a PDS3 label, give that label instead."
            )
    stored = {"south_first": transform.e > 0, "is_in_degrees": not crs.is_projected}
    return Placement(projected, left, top, step_x, step_y, width, height, **stored)


def _transform(dataset: DatasetReader, crs: CRS) -> tuple[Affine, str]:
    transform, label = dataset.transform, pds.label_of(dataset)
    convention = pds.foreign_convention(dataset)
    if convention == pds.WEST_POSITIVE and is_cylindrical(crs):
        plain = degrees_from_metres(crs) @ transform
        if turned := pds.degrees_from_west(label, plain, dataset.width, dataset.height):
            return turned, ""
    if convention:
        raise InputError(
            f"{dataset.name}: its {convention}. "
            "Convert it to east-positive, planetocentric coordinates, as with ISIS's map2map."
        )
    if crs.coordinate_operation is None or not crs.is_projected:
        return transform, ""
    west, south, east, north = dataset.bounds
    if np.allclose([east - west, abs(north), abs(south)], [360, 90, 90], atol=1):
        raise InputError(
            f"{dataset.name}: its corners are in degrees, but its coordinate system is projected. "
            "Give it one in degrees, such as IAU_2015:49900 for Mars, with gdal_edit -a_srs."
        )
    if is_cylindrical(crs):
        from_limits = pds.degrees_from_limits(label, dataset.width, dataset.height)
        if from_limits is not None:
            return from_limits, ""
    if pds.lacks_offsets(label):
        if "Polar Stereographic" not in crs.coordinate_operation.method_name:
            raise InputError(
                f"{dataset.name}: its label has no projection offsets. Use a PDS4 label or GeoTIFF."
            )
        half_x, half_y = transform.a * dataset.width / 2, transform.e * dataset.height / 2
        transform = Affine(transform.a, 0, -half_x, 0, transform.e, -half_y)
    if is_cylindrical(crs):
        return degrees_from_metres(crs) @ transform, ""
    return transform, crs.to_wkt()


def _exact_step(step: float, count: int) -> float:
    exact = 360 / max(round(360 / step), 1)
    return exact if abs(exact - step) * count < ALIGNMENT_PX * step else float(step)


def _exact_edge(edge: float, step: float) -> float:
    exact = round(2 * edge / step) * step / 2
    return exact if abs(exact - edge) < 0.001 * step else float(edge)
