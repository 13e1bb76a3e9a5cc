"""A report while it is written: what all of its pages draw on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from terrasift.inputs.rasters.dem import Tile
from terrasift.pages.figures.gallery import Gallery, write_gallery
from terrasift.pages.figures.outlined_region import outline_on
from terrasift.pages.figures.site_pictures import Ground, PicturedSite, view_of_site
from terrasift.pages.folder import Folder
from terrasift.pages.maps.views import View, close_up, map_link, mark_at
from terrasift.pages.text.formats import position
from terrasift.report.study import ReportedStudy

OUTLINED = {"clusters": "its cluster", "anomalies": "the anomaly", "parts": "its kind of terrain"}


@dataclass(frozen=True)
class Report:
    """``grounds`` are by row. ``views`` is empty with no map. Every template gets ``shared``."""

    study: ReportedStudy
    folder: Folder
    tiles: list[Tile]
    grounds: dict[int, Ground]
    exaggeration: float
    views: list[View]
    shared: dict[str, Any]

    def add_page(self, name: str, template: str, **content: Any) -> None:
        """Write one page."""
        self.folder.add_page(name, template, **self.shared, **content)

    def pictured(self, rows: Sequence[int], outlined: str = "clusters") -> list[PicturedSite]:
        """These sites, each with its unit, its cluster, and its outline among those so named."""
        study, places = self.study, self.study.footprints
        if not (self.grounds and places):
            return []
        labels, found = study.outlined_labels(outlined), []
        at_point = study.findings.units.at_point
        codes = study.codes if at_point is None else at_point
        for row in rows:
            at, lines = (places.lon[row], places.lat[row], places.size_deg), []
            if study.site_km2:
                shapes, west = getattr(study.outlines, outlined), study.features.dem.west
                lines = outline_on(view_of_site(*at), shapes, labels[row], west)
            site = PicturedSite(
                ground=self.grounds[row],
                scale=study.features.dem.scale,
                where=position(*at),
                unit=unit.symbol if (unit := study.unit(codes[row])) else "",
                cluster=int(study.labels[row]),
                name=study.place(row),
                outline=lines,
            )
            found.append(site)
        return found

    def gallery(
        self, name: str, groups: Sequence[tuple[str, Sequence[int]]], outlined: str = "clusters"
    ) -> Gallery | None:
        """Write titled rows of sites as a figure. All of a report's share one exaggeration."""
        pictured = [(title, self.pictured(rows, outlined)) for title, rows in groups]
        return write_gallery(self.folder, name, pictured, self.exaggeration, OUTLINED[outlined])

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
