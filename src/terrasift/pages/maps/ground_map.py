"""What every map of a study's sites starts from: its views, their relief, and the names."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from terrasift.ground.features.record import Features
from terrasift.ground.sites.footprints import Footprints
from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.overview import coarse_heights
from terrasift.inputs.tables.names import Names
from terrasift.pages.folder import REPORT_FILES, Folder
from terrasift.pages.maps.backdrop import Backdrop, read_backdrop
from terrasift.pages.maps.map_files import Level, MapFiles, sites_of
from terrasift.pages.maps.map_layer import RELIEF, MapLayer
from terrasift.pages.maps.relief_tiles import height_layer, relief_names, write_relief
from terrasift.pages.maps.views import View, views_of
from terrasift.runtime.workers import run_tasks

if TYPE_CHECKING:
    from terrasift.inputs.maps.geology import GeologicMap

SMALLEST_MARK_PIXELS = 12


@dataclass(frozen=True)
class GroundMap:
    """A map whose relief is written. ``layers`` are those of the ground itself."""

    files: MapFiles
    features: Features
    ground: Footprints
    backdrops: list[Backdrop]
    levels: list[tuple[View, list[Level]]]
    layers: list[MapLayer]

    @classmethod
    def of(
        cls,
        folder: Folder,
        features: Features,
        tiles: list[Tile],
        geology: "GeologicMap | None",
        megapixels: float,
        cores: int,
    ) -> "GroundMap":
        """For sites that have positions. With no ``tiles`` there is no relief."""
        files, ground = MapFiles(folder), features.footprints()
        assert ground is not None
        views = views_of(ground.lon, ground.lat, ground.size_deg)
        drawn = ground.at_least(SMALLEST_MARK_PIXELS * float(np.degrees(views[0].pixel)))
        tasks = [(view, drawn, tiles, geology) for view in views]
        backdrops = run_tasks(read_backdrop, tasks, cores if tiles else 1)
        if not tiles:
            return cls(files, features, ground, backdrops, [(view, []) for view in views], [])
        sizes = tiles[0].body.radius_m, min(tile.pixel_m for tile in tiles), megapixels
        levels = write_relief(files, backdrops, partial(coarse_heights, tiles), *sizes, cores)
        return cls(
            files, features, ground, backdrops, levels, [RELIEF, height_layer(files, backdrops)]
        )

    @classmethod
    def copied(cls, folder: Folder, features: Features, report: Path) -> "GroundMap | None":
        """With the relief of the same sites' ``report``, if that is whole. It has no backdrops."""
        files, ground = MapFiles(folder), features.footprints()
        assert ground is not None
        views, source = views_of(ground.lon, ground.lat, ground.size_deg), report / REPORT_FILES
        try:
            told = MapFiles(Folder(report, False)).read("about")["views"]
            if [each["bounds"] for each in told] != [list(view.bounds) for view in views]:
                return None
            levels = [[Level(**level) for level in each["levels"]] for each in told]
            for view, own in zip(views, levels, strict=True):
                for name in relief_names(view, own):
                    shutil.copyfile(source / f"map/{name}.js", folder.file(f"map/{name}.js"))
        except (OSError, ValueError):
            return None
        return cls(files, features, ground, [], list(zip(views, levels, strict=True)), [RELIEF])

    @property
    def views(self) -> list[View]:
        """The main one first."""
        return [view for view, _ in self.levels]

    def finish(
        self, layers: Sequence[MapLayer], names: Names | None, likeness: MapLayer | None = None
    ) -> None:
        """Describe the map. Layers of features come after those of the ground."""
        features, is_table = self.features, self.features.source == "table"
        is_feature = [layer.id.startswith("feature-") for layer in layers]
        place = is_feature.index(True) if any(is_feature) else len(layers)
        self.files.describe(
            features.name,
            self.levels,
            [*layers[:place], *self.layers, *layers[place:]],
            None if is_table else features.dem.scale.radius_m / 1000,
            self.ground.size_deg,
            sites_of(self.ground, features.site),
            names,
            "Row" if is_table else "Site",
            likeness,
        )
