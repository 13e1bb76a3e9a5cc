"""Mosaics to look at, grey or in colour. They are read a window at a time, and are not features."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader
from scipy.ndimage import map_coordinates

from terrasift.errors import InputError
from terrasift.inputs.body import Body, body_of
from terrasift.inputs.coordinates import Extent
from terrasift.inputs.files import find_tiles
from terrasift.inputs.rasters.gaps import Gaps, probed_rows
from terrasift.inputs.rasters.integrity import check_whole
from terrasift.inputs.rasters.raster import (
    Placement,
    crs_of,
    data_bands,
    open_raster,
    place,
    read_window,
)

COLOURS = (ColorInterp.red, ColorInterp.green, ColorInterp.blue)
# Values that are not bytes run from black to white between these percentiles.
STRETCH_PERCENTILES = (0.5, 99.5)
READ_SIDE_PX = 512
OPAQUE = 255


@dataclass(frozen=True)
class _File:
    """``bands`` are one grey or three colours, unless the first indexes the ``palette``."""

    path: Path
    placement: Placement
    extent: Extent
    pixel_m: float
    bands: tuple[int, ...]
    palette: np.ndarray | None
    is_bytes: bool
    gaps: Gaps


@dataclass(frozen=True)
class Image:
    """One mosaic, which may be several files. All are stretched alike, so that no join shows."""

    name: str
    files: tuple[_File, ...]
    black: float
    white: float

    @property
    def pixel_m(self) -> float:
        """The size of its finest pixels."""
        return min(file.pixel_m for file in self.files)

    @property
    def extents(self) -> list[Extent]:
        """The ground of each of its files."""
        return [file.extent for file in self.files]

    def colours_at(self, lon: np.ndarray, lat: np.ndarray, spacing_m: float) -> np.ndarray:
        """Red, green, blue and opacity, as bytes on a new last axis. Gaps are clear.

        The points are about ``spacing_m`` apart, and no more pixels are read than that needs.
        Threads may share an image.
        """
        colours = np.zeros((*lon.shape, 4), np.uint8)
        is_on_body = np.isfinite(lon) & np.isfinite(lat)
        lon = np.where(is_on_body, lon, 0)
        for file in self.files:
            wanted = is_on_body & (colours[..., 3] == 0) & file.extent.widened(0.01).holds(lon, lat)
            if wanted.any():
                colours[wanted] = self._sampled(file, lon[wanted], lat[wanted], spacing_m)
        return colours

    def _sampled(self, file: _File, lon: np.ndarray, lat: np.ndarray, step_m: float) -> np.ndarray:
        grid = file.placement
        rows, columns = grid.pixels(lon, lat)
        is_inside = np.abs(rows + 0.5 - grid.height / 2) <= grid.height / 2
        is_inside &= np.abs(columns + 0.5 - grid.width / 2) <= grid.width / 2
        inside = np.flatnonzero(is_inside)
        colours = np.zeros((len(lon), 4), np.uint8)
        if not inside.size:
            return colours
        row_step = int(_power_of_two(step_m / file.pixel_m, grid.height))
        width_m = np.full(len(inside), file.pixel_m * grid.step_x / grid.step_y)
        if not grid.projected:
            # Columns narrow toward a pole, where a view holds all of them.
            width_m *= np.maximum(np.cos(np.radians(lat[inside])), 1e-6)
        column_steps = _power_of_two(step_m / width_m, grid.width)
        block_rows = rows[inside].astype(int) // (READ_SIDE_PX * row_step)
        block_columns = columns[inside].astype(int) // (READ_SIDE_PX * column_steps)
        blocks = (block_rows * grid.width + block_columns) * (grid.width + 1) + column_steps
        order = np.argsort(blocks, kind="stable")
        with open_raster(file.path) as dataset:
            for part in np.split(order, np.flatnonzero(np.diff(blocks[order])) + 1):
                own = inside[part]
                down, height, y = _span(rows[own], row_step, grid.height)
                across, width, x = _span(columns[own], int(column_steps[part[0]]), grid.width)
                window = self._window(file, dataset, down, across, (height, width))
                colours[own] = _interpolated(window, y, x)
        return colours

    def _window(
        self,
        file: _File,
        dataset: DatasetReader,
        down: range,
        across: range,
        shape: tuple[int, int],
    ) -> np.ndarray:
        """One plane or three, from 0 to 255, with NaN in the gaps."""
        stored = np.ma.stack(
            [read_window(dataset, file.placement, down, across, shape, b) for b in file.bands]
        )
        if file.is_bytes or file.palette is not None:
            # One band of a colour may well have the value that marks a gap in all three.
            is_gap = np.ma.getmaskarray(stored).all(axis=0)
            values = stored.data
            if file.palette is not None:
                entries = np.moveaxis(file.palette.take(values[0], axis=0, mode="clip"), -1, 0)
                values = entries[:3]
                is_gap |= entries[3] == 0
            return np.where(is_gap, np.float32("nan"), values)
        values = np.stack([file.gaps.applied(band) for band in stored])
        return np.clip((values - self.black) / (self.white - self.black), 0, 1) * 255


def open_images(patterns: Iterable[str | Path], body: Body) -> list[Image]:
    """An image for each path or glob, checked to be whole and on ``body``."""
    return [_open_image(Path(pattern), body) for pattern in patterns]


def finest_colours(
    images: Sequence[Image], lon: np.ndarray, lat: np.ndarray, spacing_m: float
) -> np.ndarray:
    """As ``Image.colours_at``, with each point from the finest image that covers it."""
    colours = np.zeros((*lon.shape, 4), np.uint8)
    for image in sorted(images, key=lambda image: image.pixel_m):
        wanted = colours[..., 3] == 0
        colours[wanted] = image.colours_at(lon[wanted], lat[wanted], spacing_m)
    return colours


def _open_image(pattern: Path, body: Body) -> Image:
    opened = [_open_file(path, body) for path in find_tiles([str(pattern)], "image")]
    files = tuple(file for file, _ in opened)
    probed = np.concatenate([values for _, values in opened])
    black, white = np.percentile(probed, STRETCH_PERCENTILES) if probed.size else (0, 1)
    is_glob = not pattern.exists()
    name = pattern.stem.strip("*?_- ") if is_glob else pattern.stem
    white = white if white > black else black + 1
    return Image(name or pattern.parent.name or "Image", files, float(black), float(white))


def _open_file(path: Path, body: Body) -> tuple[_File, np.ndarray]:
    """The file, and a sample of the values that are to be stretched."""
    with open_raster(path) as dataset:
        bands = _shown_bands(dataset)
        crs = crs_of(dataset)
        if not body.matches(body_of(crs)):
            raise InputError(
                f"{path}: is an image of {body_of(crs)}, but the DEM is on {body}. Give an image "
                "of the same body, or correct its coordinate system with gdal_edit -a_srs."
            )
        grid = place(dataset, crs)
        check_whole(dataset)
        palette = _palette(dataset)
        is_bytes = dataset.dtypes[0] == "uint8"
        gaps = Gaps()
        probed = np.empty(0)
        if palette is None and not is_bytes:
            rows = [probed_rows(dataset, grid, band) for band in bands]
            gaps = Gaps.of(rows[0])
            probed = np.concatenate([gaps.applied(band).ravel() for band in rows])
    pixel_m = grid.pixel_m(body.radius_m)
    file = _File(path, grid, grid.extent(), pixel_m, bands, palette, is_bytes, gaps)
    return file, probed[np.isfinite(probed)]


def _shown_bands(dataset: DatasetReader) -> tuple[int, ...]:
    if all(colour in dataset.colorinterp for colour in COLOURS):
        return tuple(dataset.colorinterp.index(colour) + 1 for colour in COLOURS)
    count = data_bands(dataset)
    if count not in (1, 3) or dataset.dtypes[0].startswith("complex"):
        raise InputError(
            f"{dataset.name}: has {count} bands, and is neither grey nor red, green and blue. "
            "Choose one band or three with gdal_translate -b."
        )
    return tuple(range(1, count + 1))


def _palette(dataset: DatasetReader) -> np.ndarray | None:
    if dataset.colorinterp[0] != ColorInterp.palette:
        return None
    entries = dataset.colormap(1)
    return np.array([entries[index] for index in range(len(entries))], np.uint8)


def _power_of_two(ratio: np.ndarray | float, most: int) -> np.ndarray:
    """The largest that is within ``ratio``, as a file's overviews shrink by those."""
    return 2 ** np.log2(np.clip(ratio * 1.001, 1, most)).astype(int)


def _span(pixels: np.ndarray, step: int, size: int) -> tuple[range, int, np.ndarray]:
    """On one axis: the pixels to read, how many they shrink to, and the points among those."""
    start = max(int(pixels.min() // step) - 1, 0) * step
    stop = min((int(pixels.max() // step) + 2) * step, size)
    count = -(-(stop - start) // step)
    return range(start, stop), count, (pixels + 0.5 - start) * count / (stop - start) - 0.5


def _interpolated(window: np.ndarray, y: np.ndarray, x: np.ndarray) -> np.ndarray:
    def sampled(plane: np.ndarray) -> np.ndarray:
        return map_coordinates(plane, (y, x), np.float32, order=1, mode="nearest")

    is_known = np.isfinite(window).all(axis=0)
    weight = np.ones(len(y)) if is_known.all() else sampled(is_known.astype(np.float32))
    is_shown = weight >= 0.5
    planes = np.stack([sampled(np.where(is_known, plane, 0)) for plane in window], axis=-1)
    colours = np.zeros((len(y), 4), np.uint8)
    colours[is_shown, :3] = np.rint(planes[is_shown] / weight[is_shown, None])
    colours[is_shown, 3] = OPAQUE
    return colours
