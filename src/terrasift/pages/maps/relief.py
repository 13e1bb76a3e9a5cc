"""The shaded relief under a study's map. It follows from the DEM alone, so it is drawn once."""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from terrasift.ground.features.record import Features
from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.overview import coarse_heights
from terrasift.pages.folder import REPORT_FILES, Folder
from terrasift.pages.maps.backdrop import Backdrop, read_backdrop
from terrasift.pages.maps.map_files import Level, MapFiles
from terrasift.pages.maps.map_layer import MapLayer
from terrasift.pages.maps.relief_tiles import height_layer, write_relief
from terrasift.pages.maps.views import views_of
from terrasift.runtime.workers import run_tasks
from terrasift.runtime.working import read_store, write_store

RECORD = "relief.npy"


@dataclass(frozen=True)
class Relief:
    """Each view's backdrop and the levels of its tiles, and the layer of their heights."""

    backdrops: list[Backdrop]
    levels: list[list[Level]]
    heights: MapLayer | None


def relief_in(
    folder: Folder, features: Features, tiles: list[Tile], megapixels: float, cores: int = 1
) -> Relief:
    """Write the relief round these sites among a page's files. A table has no ``tiles``."""
    ground = features.footprints()
    assert ground is not None
    views = views_of(ground.lon, ground.lat, ground.size_deg)
    backdrops = run_tasks(read_backdrop, [(view, tiles) for view in views], cores)
    if not tiles:
        return Relief(backdrops, [[] for _ in views], None)
    files, heights_at = MapFiles(folder), partial(coarse_heights, tiles)
    radius_m, pixel_m = tiles[0].body.radius_m, min(tile.pixel_m for tile in tiles)
    written = write_relief(files, backdrops, heights_at, radius_m, pixel_m, megapixels, cores)
    return Relief(backdrops, [levels for _, levels in written], height_layer(files, backdrops))


def draw_relief(
    features: Features, tiles: list[Tile], megapixels: float, out: Path, cores: int = 1
) -> None:
    """Keep the relief in a folder of its own, for any number of reports."""
    relief = relief_in(Folder(out, features.synthetic), features, tiles, megapixels, cores)
    write_store(relief, out / RECORD)


def copy_relief(drawn: Path, folder: Folder) -> Relief:
    """Put what ``draw_relief`` kept among a page's files."""
    shutil.copytree(drawn / REPORT_FILES, folder.path / REPORT_FILES, dirs_exist_ok=True)
    return read_store(Relief, drawn / RECORD)
