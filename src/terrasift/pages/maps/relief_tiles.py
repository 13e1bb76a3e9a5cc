"""A view's shaded relief in tiles, as sharp as the DEM if a budget of pixels allows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from PIL import Image

from terrasift.pages.figures.palette import HEIGHTS
from terrasift.pages.maps.backdrop import LEVEL, Backdrop, light_of
from terrasift.pages.maps.map_files import Level, MapFiles
from terrasift.pages.maps.map_layer import MapLayer, quantity_layer
from terrasift.pages.maps.views import View
from terrasift.pages.text.formats import figures
from terrasift.runtime.workers import run_tasks

TILE, MARGIN, LEAST_GAIN, HEIGHT_STEPS = 1024, 2, 1.3, 254
# Heights at longitudes and latitudes that are so many metres apart.
HeightsAt = Callable[[np.ndarray, np.ndarray, float], np.ndarray]


def write_relief(
    files: MapFiles,
    backdrops: Sequence[Backdrop],
    heights_at: HeightsAt,
    radius_m: float,
    pixel_m: float,
    megapixels: float,
    cores: int,
) -> list[tuple[View, list[Level]]]:
    """Each view with its levels, from the coarsest, which is its backdrop."""
    area = sum(each.light.size * each.view.pixel**2 for each in backdrops)
    pixel, found, tasks = max(pixel_m / radius_m, np.sqrt(area / megapixels / 1e6)), [], []
    for each in backdrops:
        view, fine = each.view, replace(each.view, pixel=pixel)
        files.add_codes(f"{view.name}-ground", -each.blank.astype(np.int8))
        levels = [Level(view.shape[1], view.shape[0], TILE)]
        for row, column in _tiles(view):
            part = each.light[row * TILE : (row + 1) * TILE, column * TILE : (column + 1) * TILE]
            files.add_light(f"{view.name}-relief-0-{row}-{column}", part)
        factors = [f for f in (16, 8, 4, 2, 1) if view.pixel >= LEAST_GAIN * f * pixel]
        levels += [
            Level(-(-fine.shape[1] // f), -(-fine.shape[0] // f), TILE // f) for f in factors
        ]
        # Slopes grow as their baseline shrinks, about as its fourth root on most ground.
        stretch = each.exaggeration * (pixel / view.pixel) ** 0.25
        shared = files, fine, heights_at, radius_m, stretch, factors
        tasks += [(*shared, *place) for place in _tiles(fine) if factors]
        found.append((view, levels))
    run_tasks(_write_tile, tasks, cores)
    return found


def relief_names(view: View, levels: Sequence[Level]) -> list[str]:
    """Those of all that ``write_relief`` wrote for a view."""
    return [f"{view.name}-ground"] + [
        f"{view.name}-relief-{number}-{row}-{column}"
        for number, level in enumerate(levels)
        for row in range(-(-level.height // level.tile))
        for column in range(-(-level.width // level.tile))
    ]


def height_layer(files: MapFiles, backdrops: Sequence[Backdrop]) -> MapLayer:
    """Write each view's heights, in 255 steps. The relief over them gives the finer detail."""
    known = np.concatenate([each.heights_m[~each.blank] for each in backdrops])
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 0.0)
    step = (high - low) / HEIGHT_STEPS or 1.0
    for each in backdrops:
        codes = np.nan_to_num(np.rint((each.heights_m[1::2, 1::2] - low) / step), nan=-1)
        files.add_codes(f"{each.view.name}-height", codes)
    more = {"group": "Ground", "raster": True, "span": (low, step), "ramp": HEIGHTS, "relief": 1}
    note = f"In steps of {figures(step, 2)} m."
    return quantity_layer("height", "Height", known[::17], units=" m", note=note, **more)


def _tiles(view: View) -> list[tuple[int, int]]:
    rows, columns = (range(-(-side // TILE)) for side in view.shape)
    return list(product(rows, columns))


def _write_tile(
    files: MapFiles,
    view: View,
    heights_at: HeightsAt,
    radius_m: float,
    exaggeration: float,
    factors: list[int],
    row: int,
    column: int,
) -> None:
    down, across = (
        range(place * TILE - MARGIN, min((place + 1) * TILE, side) + MARGIN)
        for place, side in zip((row, column), view.shape, strict=True)
    )
    (lon, lat), spacing_m = view.points(down, across), view.pixel * radius_m
    light = np.full(lon.shape, LEVEL, np.uint8)
    if not np.isnan(lon).all():
        light = light_of(heights_at(lon, lat, spacing_m), spacing_m, exaggeration)
    image = Image.fromarray(light[MARGIN:-MARGIN, MARGIN:-MARGIN])
    for level, factor in enumerate(factors, 1):
        files.add_light(
            f"{view.name}-relief-{level}-{row}-{column}", np.array(image.reduce(factor))
        )
