"""The sites that a report pictures: each is read once, however many pages show it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from terrasift.ground.sites.plan import Plan
from terrasift.pages.figures.outlined_region import Lines, OutlineIndex
from terrasift.pages.figures.site_pictures import (
    Ground,
    PicturedSite,
    exaggeration_for,
    read_ground,
    view_of_site,
)
from terrasift.pages.maps.views import View
from terrasift.pages.study import Groups, ShownStudy
from terrasift.runtime.workers import run_tasks

if TYPE_CHECKING:
    from terrasift.inputs.images import Image

READ_IN_PARTS = 4


@dataclass(frozen=True)
class SiteAlbum:
    """``grounds`` are by row. A table has none."""

    study: ShownStudy
    grounds: dict[int, Ground]
    images: Sequence["Image"] = ()
    _indexes: dict[str, OutlineIndex] = field(default_factory=dict)

    @classmethod
    def read(
        cls,
        study: ShownStudy,
        plan: Plan | None,
        rows: Iterable[int],
        mask: str | None,
        drainage: bool,
        images: Sequence["Image"],
        cores: int,
    ) -> "SiteAlbum":
        """Cut these sites from the DEM and the images."""
        if not (plan and (ground := study.footprints)):
            return cls(study, {})
        wanted = np.array(sorted(set(rows)), int)
        measured, tasks = study.features.values.get("relief_m"), []
        for part in np.array_split(wanted, READ_IN_PARTS):
            at = ground.lon[part], ground.lat[part]
            relief_m = None if measured is None else measured[part]
            tasks.append((plan.tiles, plan.layout, mask, *at, drainage, relief_m, images))
        grounds = [each for part in run_tasks(read_ground, tasks, cores) for each in part]
        return cls(study, dict(zip(wanted.tolist(), grounds, strict=True)), images)

    @cached_property
    def exaggeration(self) -> float:
        """The one that all its pictures share."""
        return exaggeration_for(self.grounds.values())

    def pictured(self, rows: Sequence[int], groups: Groups) -> list[PicturedSite]:
        """These sites, each with its unit, its cluster, and the outline of its group."""
        return [self._pictured(row, groups) for row in rows] if self.grounds else []

    def outline_on(self, view: View, groups: Groups, label: int) -> Lines:
        """What a view shows of one group's outline."""
        if groups.outlined is None:
            return []
        if groups.name not in self._indexes:
            west = self.study.features.dem.west
            self._indexes[groups.name] = OutlineIndex.of(groups.outlined, west)
        return self._indexes[groups.name].lines_on(view, label)

    def _pictured(self, row: int, groups: Groups) -> PicturedSite:
        study, ground = self.study, self.study.footprints
        assert ground is not None
        unit = study.unit_of(row)
        view = view_of_site(ground.lon[row], ground.lat[row], ground.size_deg)
        return PicturedSite(
            ground=self.grounds[row],
            scale=study.features.dem.scale,
            where=study.position(row),
            unit=unit.symbol if unit else "",
            cluster=int(study.labels[row]),
            name=study.place(row, brief=True),
            outline=self.outline_on(view, groups, groups.labels[row]),
        )
