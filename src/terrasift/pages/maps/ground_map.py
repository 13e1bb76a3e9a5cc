"""What every map of a study's sites starts from: its views, their relief, and the names."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from terrasift.ground.features.record import Features
from terrasift.ground.sites.footprints import Footprints
from terrasift.inputs.tables.names import Names
from terrasift.pages.folder import REPORT_FILES, Folder
from terrasift.pages.maps.backdrop import Backdrop
from terrasift.pages.maps.map_files import Level, MapFiles, sites_of
from terrasift.pages.maps.map_layer import RELIEF, MapLayer
from terrasift.pages.maps.printed import PrintedMaps
from terrasift.pages.maps.relief import Relief
from terrasift.pages.maps.relief_tiles import relief_names
from terrasift.pages.maps.shapes import painted
from terrasift.pages.maps.views import View, views_of
from terrasift.pages.study import Groups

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
        cls, folder: Folder, features: Features, relief: Relief, images: Path | None = None
    ) -> "GroundMap":
        """For sites that have positions, whose ``relief`` is in the folder.

        ``images`` is the folder of ``draw_images``.
        """
        ground = features.footprints()
        assert ground is not None
        views = [each.view for each in relief.backdrops]
        levels = list(zip(views, relief.levels, strict=True))
        layers = [RELIEF, relief.heights] if relief.heights else []
        files = MapFiles(folder)
        layers += files.copy_images(images) if images else []
        return cls(files, features, ground, relief.backdrops, levels, layers)

    @classmethod
    def copied(cls, folder: Folder, features: Features, report: Path) -> "GroundMap | None":
        """With the relief and images of the same sites' ``report``, if whole, but no backdrops."""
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
            layers = [RELIEF, *files.copy_images(report)]
        except (OSError, ValueError):
            return None
        return cls(files, features, ground, [], list(zip(views, levels, strict=True)), layers)

    @property
    def views(self) -> list[View]:
        """The main one first."""
        return [view for view, _ in self.levels]

    @property
    def radius_km(self) -> float | None:
        """The body's radius, which a table does not give."""
        return None if self.features.source == "table" else self.features.dem.scale.radius_m / 1000

    @cached_property
    def printed(self) -> PrintedMaps:
        """Writes still maps of the same views."""
        return PrintedMaps(self.files.folder, self.backdrops, self.radius_km)

    @cached_property
    def _rows(self) -> list[np.ndarray]:
        return [site_rows(view, self.ground, self.views[0]) for view in self.views]

    def by_site(self, values: np.ndarray) -> list[np.ndarray]:
        """For each view, each site's value under its pixels, and -1 elsewhere."""
        padded = np.append(values, -1).astype(np.int16)
        return [padded[rows] for rows in self._rows]

    def painted(self, groups: Groups) -> list[np.ndarray]:
        """For each view, the group under each pixel, or -1."""
        if groups.outlined is None:
            return self.by_site(groups.labels)
        drawn = groups.outlined.polygons
        return [painted(view, drawn.shapes, drawn.labels) for view in self.views]

    def add_groups(self, groups: Groups) -> bool:
        """Write their outlines, and say so. Places and rows have only their labels."""
        if groups.outlined is None:
            self.files.add_array(groups.name, groups.labels)
            return False
        drawn = groups.outlined.polygons
        self.files.add_shapes(groups.name, self.views, drawn.shapes, drawn.labels)
        return True

    def add_sites_of(self, groups: Groups) -> str:
        """Write each site's group, and return the ``by_site`` of their layer."""
        self.files.add_array(name := f"site-{groups.name}", groups.labels)
        return name

    def finish(
        self, layers: Sequence[MapLayer], names: Names | None, likeness: MapLayer | None = None
    ) -> None:
        """Describe the map. Layers of features come after those of the ground."""
        features = self.features
        is_table = features.source == "table"
        is_feature = [layer.id.startswith("feature-") for layer in layers]
        place = is_feature.index(True) if any(is_feature) else len(layers)
        self.files.describe(
            features.name,
            self.levels,
            [*layers[:place], *self.layers, *layers[place:]],
            self.radius_km,
            self.ground.size_deg,
            sites_of(self.ground, features.site),
            names,
            "Row" if is_table else "Site",
            likeness,
        )


def site_rows(view: View, ground: Footprints, main: View) -> np.ndarray:
    """The site under each pixel, or -1. Places are drawn large enough to see on the main view."""
    drawn = ground.at_least(SMALLEST_MARK_PIXELS * float(np.degrees(main.pixel)))
    return view.looked_up(drawn.rows_at)
