"""Titled rows of site pictures, on a page and as one figure."""

from collections.abc import Sequence
from dataclasses import dataclass

from terrasift.pages.figures import svg
from terrasift.pages.figures.site_pictures import SIDE, PicturedSite, site_pictures
from terrasift.pages.folder import Figure, Folder

ACROSS = 4


@dataclass(frozen=True)
class Gallery:
    """``lighting`` states the sun and the exaggeration that all its pictures share."""

    groups: list[tuple[str, list[svg.Panel]]]
    lighting: str
    figure: Figure

    @property
    def is_paired(self) -> bool:
        """Whether each picture has an image beside its relief."""
        return self.groups[0][1][0].width > SIDE


def write_gallery(
    folder: Folder,
    name: str,
    groups: Sequence[tuple[str, Sequence[PicturedSite]]],
    exaggeration: float | None = None,
    outlined: str = "",
) -> Gallery | None:
    """Empty groups are left out."""
    if not (groups := [group for group in groups if group[1]]):
        return None
    panels, lighting = site_pictures([sites for _, sites in groups], exaggeration, outlined)
    titled, rows = [(title, row) for (title, _), row in zip(groups, panels, strict=True)], []
    for title, row in titled:
        across = ACROSS // round(row[0].width / SIDE)
        rows += [
            [svg.title(title)],
            *(row[i : i + across] for i in range(0, len(row), across)),
        ]
    return Gallery(titled, lighting, folder.add_figure(name, [*rows, [svg.caption(lighting)]]))
