"""A report while it is written: what all of its pages draw on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from terrasift.inputs.rasters.dem import Tile
from terrasift.report.figures.gallery import Gallery, write_gallery
from terrasift.report.figures.site_pictures import Ground, PicturedSite
from terrasift.report.folder import Folder
from terrasift.report.maps.views import View, close_up, map_link, mark_at
from terrasift.report.study import ReportedStudy
from terrasift.report.text.formats import position


@dataclass(frozen=True)
class Report:
    """``grounds`` are by row. ``views`` is empty with no map. Every template gets ``shared``."""

    study: ReportedStudy
    folder: Folder
    tiles: list[Tile]
    grounds: dict[int, Ground]
    views: list[View]
    shared: dict[str, Any]

    def add_page(self, name: str, template: str, **content: Any) -> None:
        """Write one page."""
        self.folder.add_page(name, template, **self.shared, **content)

    def pictured(self, rows: Sequence[int]) -> list[PicturedSite]:
        """These sites, each with its unit and cluster. None for a table."""
        study, places = self.study, self.study.footprints
        if not (self.grounds and places):
            return []
        return [
            PicturedSite(
                self.grounds[row],
                study.features.dem.scale,
                position(places.lon[row], places.lat[row], places.size_deg),
                unit.symbol if (unit := study.unit(study.codes[row])) else "",
                int(study.labels[row]),
            )
            for row in rows
        ]

    def gallery(self, name: str, groups: Sequence[tuple[str, Sequence[int]]]) -> Gallery | None:
        """Write titled rows of sites as a figure."""
        return write_gallery(self.folder, name, [(t, self.pictured(rows)) for t, rows in groups])

    def framing(self, inside: np.ndarray) -> dict[str, Any]:
        """The state of a map that shows these sites."""
        ground = self.study.footprints
        assert ground is not None
        return close_up(self.views, ground.lon[inside], ground.lat[inside], ground.size_deg)

    def address(
        self, inside: np.ndarray, mark: tuple[int, str] | None = None, **state: object
    ) -> str:
        """The link that takes a page's own map to these sites. ``mark`` is a row and its label."""
        if mark and (ground := self.study.footprints):
            state["mark"] = mark_at(ground.lon[mark[0]], ground.lat[mark[0]], mark[1])
        return map_link(**self.framing(inside) | state)
