"""A study's images on its map: tiles that halve in size, wherever an image has ground."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from terrasift.ground.features.record import Features
from terrasift.inputs.images import Image
from terrasift.pages.folder import Folder
from terrasift.pages.maps.map_files import IMAGES, MapFiles
from terrasift.pages.maps.map_layer import RELIEF
from terrasift.pages.maps.views import View, views_of
from terrasift.pages.text.formats import span
from terrasift.runtime.workers import run_tasks

TILE, LEAST_GAIN = 512, 1.3
# A tile's row and column.
Place = tuple[int, int]


def draw_images(
    features: Features, images: Sequence[Image], megapixels: float, out: Path, cores: int = 1
) -> None:
    """Keep their tiles and layers in a folder of their own, for ``copy_images``.

    Each is as sharp as its own pixels, if ``megapixels`` of the ground that it covers allow.
    """
    files, ground = MapFiles(Folder(out, features.synthetic)), features.footprints()
    assert ground is not None
    views = views_of(ground.lon, ground.lat, ground.size_deg)
    radius_m = features.dem.scale.radius_m
    layers = []
    for number, image in enumerate(images, 1):
        name = f"image-{number}"
        levels: dict[str, list[dict[str, object]]] = {view.name: [] for view in views}
        wanted = [(view, place) for view in views for place in _all_tiles(view)]
        doublings = 0
        while wanted:
            tasks = [(files, name, image, radius_m, doublings, *each) for each in wanted]
            finer = run_tasks(_write_tile, tasks, cores)
            for view in views:
                held = [
                    at
                    for (own, at), parts in zip(wanted, finer, strict=True)
                    if own is view and parts
                ]
                rows, columns = (side << doublings for side in view.shape)
                levels[view.name].append(
                    {"width": columns, "height": rows, "tile": TILE, "held": held}
                )
            pixel_m = radius_m * views[0].pixel / 2**doublings
            wanted = [
                (view, at) for (view, _), parts in zip(wanted, finer, strict=True) for at in parts
            ]
            if pixel_m < LEAST_GAIN * image.pixel_m or len(wanted) * TILE**2 > 1e6 * megapixels:
                break
            doublings += 1
        note = f"Shown with pixels of {span(max(pixel_m, image.pixel_m) / 1000)}."
        layer = replace(RELIEF, id=name, title=f"Image: {image.name}", note=note, tiles=levels)
        layers.append(vars(layer))
    files.add(IMAGES, layers)


def _all_tiles(view: View) -> list[Place]:
    rows, columns = (range(-(-side // TILE)) for side in view.shape)
    return list(product(rows, columns))


def _write_tile(
    files: MapFiles,
    name: str,
    image: Image,
    radius_m: float,
    doublings: int,
    view: View,
    place: Place,
) -> list[Place]:
    """Unless it is clear. Returns those of the next level's tiles within it that are not."""
    row, column = place
    scale = 2**doublings
    # A view rounds its shape, so the levels are cut from the coarsest one's, and not each anew.
    down, across = (
        (np.arange(at * TILE, min((at + 1) * TILE, side * scale)) + 0.5) / scale - 0.5
        for at, side in zip(place, view.shape, strict=True)
    )
    lon, lat = view.points(down, across, past_edge=True)
    colours = image.colours_at(lon, lat, radius_m * view.pixel / scale)
    half = TILE // 2
    finer = [
        (2 * row + j, 2 * column + i)
        for j, i in product((0, 1), repeat=2)
        if colours[j * half : (j + 1) * half, i * half : (i + 1) * half, 3].any()
    ]
    if finer:
        files.add_colours(f"{view.name}-{name}-{doublings}-{row}-{column}", colours)
    return finer
