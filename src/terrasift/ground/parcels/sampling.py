"""Heights at evenly spaced points, as a DEM with pixels of that spacing would give them."""

from dataclasses import replace

import numpy as np

from terrasift.ground.flaws.levelling import levelled_across_grids
from terrasift.ground.flaws.pixels import read_levelled, seams_in
from terrasift.ground.sites.interpolation import REACH_PX, interpolate
from terrasift.ground.sites.window import PIXELS_PER_READ
from terrasift.inputs.rasters.mosaic import Mosaic
from terrasift.runtime.compiled import kernel

LEAST_PIXELS_TO_AVERAGE = 1.5
# Pixels in degrees narrow without end toward a pole.
MOST_SQUEEZE = 16


def sample_heights(
    mosaics: list[Mosaic], lon: float, east: np.ndarray, lat: np.ndarray, spacing_m: float
) -> np.ndarray:
    """In metres, at a grid of points that lie ``east`` degrees of ``lon``. They are NaN in gaps.

    Tiles that disagree are levelled, as in a site's window.
    """
    heights, parts = np.full(lat.shape, np.nan, np.float32), []
    for mosaic in mosaics:
        if (gaps := np.isnan(heights)).any():
            found = _sample(mosaic, lon, east, lat, spacing_m).reshape(lat.shape)
            np.copyto(heights, found, where=gaps)
            parts += [(mosaic, found.astype(float))] * bool((gaps & ~np.isnan(found)).any())
    if len(parts) > 1 and (levelled := levelled_across_grids(parts, lon, float(lat.mean()))):
        return levelled.heights_m.astype(np.float32)
    return heights


def _sample(
    mosaic: Mosaic, lon: float, east: np.ndarray, lat: np.ndarray, spacing_m: float
) -> np.ndarray:
    points = lon, east, lat
    east = east.ravel()
    lat = lat.ravel()
    grid = mosaic.placement
    heights = np.full(len(lat), np.nan)
    near: slice | np.ndarray = slice(None)
    if mosaic.period:
        # Columns run on past the seam, so that one read serves points on both sides.
        rows, column = grid.pixels(np.array(lon), lat)
        columns = column + east / grid.step_x
    else:
        rows, columns = grid.pixels(lon + east, lat)
        near = np.flatnonzero(mosaic.spans(rows, columns))
        if not len(near):
            return heights
    tall = spacing_m / mosaic.pixel_m
    wide = np.full(len(lat), tall * grid.step_y / grid.step_x)
    if not grid.projected and tall >= LEAST_PIXELS_TO_AVERAGE:
        wide /= np.maximum(np.cos(np.radians(lat).astype(np.float32)), 1 / MOST_SQUEEZE)
    strips = int(np.ptp(rows[near]) * np.ptp(columns[near]) / PIXELS_PER_READ) + 1
    parts = [near]
    if strips > 1:
        whole = _span(rows[near], tall), _span(columns[near], tall)
        if seams_in(mosaic, *whole):
            # Each strip would be levelled to a datum of its own.
            members = [mosaic.members[i] for i in mosaic.members_in(*whole)]
            apart = [replace(mosaic, members=[member]) for member in members]
            return sample_heights(apart, *points, spacing_m)
        from_north = np.arange(len(lat))[near][np.argsort(rows[near])]
        parts = [part for part in np.array_split(from_north, strips) if len(part)]
    for part in parts:
        width = wide[part]
        down = _span(rows[part], tall)
        across = _span(columns[part], width.max())
        pixels = read_levelled(mosaic, down, across)
        y = rows[part] - down.start
        x = columns[part] - across.start
        if tall < LEAST_PIXELS_TO_AVERAGE:
            heights[part] = interpolate(pixels, y, x)
        else:
            heights[part] = _box_means(pixels, y, x, tall, width)
    return heights


def _span(places: np.ndarray, box: float) -> range:
    reach = REACH_PX + int(box / 2)
    return range(int(np.floor(places.min())) - reach, int(np.floor(places.max())) + reach + 2)


@kernel()
def _box_means(
    pixels: np.ndarray, rows: np.ndarray, columns: np.ndarray, tall: float, wide: np.ndarray
) -> np.ndarray:
    """Pixels count by their area inside each box. A box that is mostly gap is a gap.

    Sites average many interpolated heights instead, which would take as long again as the features.
    """
    means = np.full(len(rows), np.nan)
    for i in range(len(rows)):
        top, left = rows[i] + 0.5 - tall / 2, columns[i] + 0.5 - wide[i] / 2
        bottom, right = top + tall, left + wide[i]
        total, area = 0.0, 0.0
        for row in range(int(top), int(bottom) + 1):
            share = min(row + 1, bottom) - max(row, top)
            for column in range(int(left), int(right) + 1):
                height = pixels[np.uintp(row), np.uintp(column)]
                if not np.isnan(height):
                    weight = share * (min(column + 1, right) - max(column, left))
                    total += weight * height
                    area += weight
        if 2 * area > tall * wide[i]:
            means[i] = total / area
    return means
