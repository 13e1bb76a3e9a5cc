"""A report while it is written, and the chapter that each subject gives to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from markupsafe import Markup

from terrasift.inputs.rasters.dem import Tile
from terrasift.pages.figures.gallery import Gallery, write_gallery
from terrasift.pages.folder import Folder
from terrasift.pages.maps.ground_map import GroundMap
from terrasift.pages.maps.map_layer import MapLayer
from terrasift.pages.maps.views import View, close_up, map_link, mark_at
from terrasift.pages.site_album import SiteAlbum
from terrasift.pages.study import Groups, ShownStudy


@dataclass(frozen=True)
class Topic:
    """What a page is about, and its sites. A unit's ``number`` is its code."""

    kind: Literal["cluster", "anomaly", "unit"]
    number: int
    inside: np.ndarray


@dataclass(frozen=True)
class Chapter:
    """All that one subject gives to a report. ``report.writing`` lists the chapters.

    Every template is given what is ``shared``. Each of ``pages`` writes a page, whose galleries may
    show the rows that are ``pictured``. ``layers`` writes the subject's data for the map. ``facts``
    gives its rows, as ``dt`` and ``dd``, for the top of any cluster's, anomaly's or unit's page,
    and ``sections`` what it adds below that page's map.
    """

    shared: dict[str, Any] = field(default_factory=dict)
    pages: Sequence[Callable[["Report"], None]] = ()
    pictured: Sequence[int] = ()
    layers: Callable[[GroundMap], list[MapLayer]] | None = None
    facts: Callable[["Report", Topic], Markup] | None = None
    sections: Callable[["Report", Topic], Markup] | None = None


@dataclass(frozen=True)
class Report:
    """``views`` is empty where sites have no positions. Every template gets ``shared``."""

    study: ShownStudy
    folder: Folder
    tiles: list[Tile]
    album: SiteAlbum
    views: list[View]
    chapters: Sequence[Chapter]
    shared: dict[str, Any]

    def add_page(self, name: str, template: str, **content: Any) -> None:
        """Write one page."""
        self.folder.add_page(name, template, **self.shared | content)

    def rendered(self, template: str, **content: Any) -> Markup:
        """A part of a page."""
        return self.folder.rendered(template, **self.shared | content)

    def additions_to(self, topic: Topic) -> dict[str, Markup]:
        """The ``facts`` and the ``sections`` that every subject adds to a topic's page."""
        facts = [each.facts(self, topic) for each in self.chapters if each.facts]
        sections = [each.sections(self, topic) for each in self.chapters if each.sections]
        return {"facts": Markup().join(facts), "sections": Markup().join(sections)}

    def gallery(
        self, name: str, rows: Sequence[tuple[str, Sequence[int]]], groups: Groups | None = None
    ) -> Gallery | None:
        """Write titled rows of sites as a figure, outlining their ``groups`` or else clusters."""
        groups = groups or self.study.cluster_groups
        pictured = [(title, self.album.pictured(own, groups)) for title, own in rows]
        return write_gallery(self.folder, name, pictured, self.album.exaggeration, groups.noun)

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
            row, label = mark
            state["mark"] = mark_at(ground.lon[row], ground.lat[row], label)
        return map_link(**self.framing(inside) | state)
