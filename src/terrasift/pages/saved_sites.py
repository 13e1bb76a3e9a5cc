"""A finished study's sites as another command's page shows them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from terrasift.ground.sites.footprints import Footprints
from terrasift.ground.sites.place_names import place_name
from terrasift.ground.sites.plan import Layout
from terrasift.inputs.rasters.dem import OWN_NOTE, Tile
from terrasift.inputs.tables.names import Names
from terrasift.pages.figures.site_pictures import PicturedSite, read_ground
from terrasift.pages.folder import Folder
from terrasift.pages.maps.ground_map import GroundMap
from terrasift.pages.maps.relief import relief_in
from terrasift.pages.text.formats import position, span
from terrasift.study.saved_ground import body_of_study, images_of, names_of, tiles_of
from terrasift.study.saved_study import SavedStudy

if TYPE_CHECKING:
    from terrasift.inputs.images import Image

# For a study that has no report to take its relief from.
RELIEF_MEGAPIXELS = 2


@dataclass(frozen=True)
class SavedSites:
    """Without its DEM a study has no pictures, and without its names only positions."""

    study: SavedStudy

    @cached_property
    def tiles(self) -> list[Tile]:
        """Its DEM."""
        return tiles_of(self.study)

    @cached_property
    def images(self) -> list["Image"]:
        """Its mosaics to look at."""
        return images_of(self.study)

    @cached_property
    def names(self) -> Names | None:
        """Its named features."""
        return names_of(self.study)

    @cached_property
    def ground(self) -> Footprints:
        """What its sites cover."""
        ground = self.study.features.footprints()
        assert ground is not None
        return ground

    @property
    def summary(self) -> str:
        """Its body and its scale."""
        features, scale = self.study.features, self.study.features.dem.scale
        sizes = f"of {span(scale.size_km)}, from pixels of {span(scale.pixel_m / 1000)}"
        return f"{features.name}, {len(features):,} sites {sizes}"

    def where(self, row: int) -> str:
        """A site's own name if it has one, its position, and the nearest named feature."""
        features = self.study.features
        own = f"{features.site[row]}, " if features.dem.listed else ""
        return own + self.place_name(self.ground.lon[row], self.ground.lat[row])

    def place_name(self, lon: float, lat: float) -> str:
        """Any position, and the nearest named feature."""
        scale, near = self.study.features.dem.scale, ""
        if self.names:
            near = place_name(self.names, lon, lat, scale.radius_m / 1000, scale.size_km)
        return ", ".join(filter(None, [position(lon, lat, self.ground.size_deg), near]))

    def unit(self, row: int) -> str:
        """The symbol of a site's unit, if it has one."""
        return "" if self._units is None else str(self._units[row])

    def pictured(self, rows: Sequence[int], badges: Sequence[str] = ()) -> list[PicturedSite]:
        """These sites, each captioned with one of ``badges`` if there are any."""
        plain = self.pictured_at(self.ground.lon[list(rows)], self.ground.lat[list(rows)])
        return [
            replace(site, where=badge + site.where, unit=self.unit(row))
            for site, row, badge in zip(plain, rows, badges or [""] * len(rows), strict=False)
        ]

    def pictured_at(self, lon: np.ndarray, lat: np.ndarray) -> list[PicturedSite]:
        """The ground at the size of a site, centred on any places."""
        if not self.tiles:
            return []
        scale = self.study.features.dem.scale
        layout = Layout(body_of_study(self.study), scale.size_km, scale.cells)
        sizes = scale.radius_m / 1000, scale.size_km
        grounds = read_ground(self.tiles, layout, None, lon, lat, images=self.images)
        return [
            PicturedSite(
                ground,
                scale,
                position(x, y, self.ground.size_deg),
                name=place_name(self.names, x, y, *sizes, brief=True) if self.names else "",
            )
            for ground, x, y in zip(grounds, lon, lat, strict=True)
        ]

    def ground_map(self, folder: Folder) -> GroundMap:
        """Write the relief of a map of its sites."""
        features = self.study.features
        if copied := GroundMap.copied(folder, features, self.study.folder / "report"):
            return copied
        relief = relief_in(folder, features, self.tiles, RELIEF_MEGAPIXELS)
        return GroundMap.of(folder, features, relief)

    @cached_property
    def _units(self) -> np.ndarray | None:
        return self.study.by_site("unit")


def credits_of(*studies: SavedStudy) -> dict[str, Any]:
    """What a page's footer says of the studies' inputs."""
    names = dict.fromkeys(Path(e["path"]).name for s in studies for e in s.record["inputs"])
    notes = dict.fromkeys(n for s in studies for n in s.features.notes if OWN_NOTE in n)
    sources = {"files": [{"name": name} for name in names], "notes": list(notes)}
    return {"sources": sources, "version": version("terrasift"), "has_map": True}
