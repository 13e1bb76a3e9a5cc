"""Pictures of single sites in their surroundings: shaded relief, outlines and drainage."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from markupsafe import Markup
from PIL import Image as Bitmap

from terrasift.ground.sites.plan import Layout
from terrasift.ground.sites.survey import Scale
from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.mosaic import open_mosaics
from terrasift.pages.figures import svg
from terrasift.pages.figures.image_views import ImageView, image_view
from terrasift.pages.figures.outlined_region import Lines, drawn_outline
from terrasift.pages.figures.palette import MUTED, PONDED, STREAM
from terrasift.pages.figures.shading import hillshade, typical_slope
from terrasift.pages.maps.views import View
from terrasift.pages.text.formats import figures, listing, round_below, span

if TYPE_CHECKING:
    from terrasift.inputs.images import Image

SIDE, SHADED_CELLS, SITES_ACROSS = 200, 192, 2
SHOWN_SLOPE = 0.3
# How far to the right of the relief its image lies.
IMAGE_LEFT = SIDE + 4


@dataclass(frozen=True)
class Ground:
    """``heights_m`` are of a site and its surroundings; the rest is on the grid that was analysed.

    ``streams`` has rows of a channel cell, the cell that it drains to (both as flat indexes),
    the cells that drain through it, and whether it lies in a closed basin.
    """

    heights_m: np.ndarray
    cell_m: float
    relief_m: float
    streams: np.ndarray | None
    image: ImageView | None = None
    _pictures: dict[float, Markup] = field(default_factory=dict)

    def picture(self, exaggeration: float) -> Markup:
        """Its shaded relief, which is drawn once for all the pages that show it."""
        if exaggeration not in self._pictures:
            shade = 0.04 + 0.95 * hillshade(self.heights_m, self.cell_m, exaggeration)
            # fmin makes the gaps white.
            grey = np.rint(255 * np.fmin(shade, 1)).astype(np.uint8)
            self._pictures[exaggeration] = svg.picture(Bitmap.fromarray(grey), SIDE, SIDE)
        return self._pictures[exaggeration]


def read_ground(
    tiles: list[Tile],
    layout: Layout,
    mask: str | None,
    lon: np.ndarray,
    lat: np.ndarray,
    drainage: bool = False,
    relief_m: np.ndarray | None = None,
    images: Sequence["Image"] = (),
) -> list[Ground]:
    """Cut the sites at these centres, as the features were, and route them if need be.

    Giving their ``relief_m`` saves measuring it.
    """
    from terrasift.ground.sites.window import cut_windows
    from terrasift.inputs.maps.mask_files import read_mask

    if not len(lon):
        return []
    window = layout.window
    # Two to a pixel of the DEM show all that it has.
    pixels = 1000 * SITES_ACROSS * window.size_km / min(tile.pixel_m for tile in tiles)
    cells = int(np.clip(2 * pixels, SHADED_CELLS / 2, SHADED_CELLS))
    wide = replace(window, size_km=SITES_ACROSS * window.size_km, cells=cells)
    with open_mosaics(tiles, read_mask(Path(mask), layout.body) if mask else None) as mosaics:
        around = cut_windows(mosaics, wide, lon, lat)
        if drainage or relief_m is None:
            own = cut_windows(mosaics, window, lon, lat)
            relief_m = np.nanmax(own, axis=(1, 2)) - np.nanmin(own, axis=(1, 2))
    streams = _routed(own, window.cell_m) if drainage else [None] * len(lon)
    radius_m = layout.body.radius_m
    size_deg = np.degrees(1000 * window.size_km / radius_m)
    views = (view_of_site(x, y, size_deg) for x, y in zip(lon, lat, strict=True))
    seen = [image_view(images, view, radius_m, SIDE) for view in views]
    return [
        Ground(heights.astype(np.float32), wide.cell_m, float(relief), channels, image)
        for heights, relief, channels, image in zip(around, relief_m, streams, seen, strict=True)
    ]


def _routed(heights_m: np.ndarray, cell_m: float) -> Sequence[np.ndarray | None]:
    from terrasift.ground.terrain.drainage import CHANNEL_CELLS
    from terrasift.ground.terrain.surface import Surface

    surface, across = Surface(heights_m, cell_m), heights_m.shape[1]
    # On a fine grid the smallest channels would cover the picture.
    flow, least, found = surface.flow, max(CHANNEL_CELLS, across**2 / 150), []
    # Flow along the rim follows the edge of the site, not the ground.
    inner = np.pad(np.ones((across - 2,) * 2, dtype=bool), 1).ravel()
    for i, heights in enumerate(surface.heights_m):
        columns = [a[i].ravel() for a in (flow.receiver, flow.area_cells)]
        ponded = (flow.filled_m[i] > heights).ravel()
        cells = np.flatnonzero((columns[1] >= least) & (columns[0] >= 0) & inner)
        streams = np.stack([cells, *(column[cells] for column in (*columns, ponded))], axis=1)
        found.append(streams.astype(int))
    return found


@dataclass(frozen=True)
class PicturedSite:
    """A site's ground and how wide it is, with what its caption says. Cluster -1 shows no badge."""

    ground: Ground
    scale: Scale
    where: str
    unit: str = ""
    cluster: int = -1
    name: str = ""
    outline: Lines = field(default_factory=list)


def view_of_site(lon: float, lat: float, size_deg: float) -> View:
    """What a site's picture shows."""
    half = SITES_ACROSS * np.radians(size_deg) / 2
    return View("site", "", "aeqd", lon, lat, (-half, half, -half, half), 2 * half / SHADED_CELLS)


def exaggeration_for(grounds: Iterable[Ground]) -> float:
    """One for all pictures that may be compared, so that smooth ground looks smooth."""
    slopes = [typical_slope(each.heights_m, each.cell_m) for each in grounds]
    return float(f"{np.clip(SHOWN_SLOPE / np.median(slopes or [1]), 1, 1000):.2g}")


def site_pictures(
    rows: Sequence[Sequence[PicturedSite]], exaggeration: float | None = None, outlined: str = ""
) -> tuple[list[list[svg.Panel]], str]:
    """Rows of sites under one sun and one vertical exaggeration, and a line that states them.

    ``outlined`` says what their outlines are of.
    """
    sites = [site for row in rows for site in row]
    stretch = exaggeration or exaggeration_for(site.ground for site in sites)
    said = [
        f"North is up, lit from the northwest, heights \N{MULTIPLICATION SIGN}{stretch:g}.",
        "The square is the site.",
        *[f"Red outlines {outlined}."] * any(site.outline for site in sites),
        *["Blue is where water would run today, pale in closed basins."]
        * any(site.ground.streams is not None for site in sites),
    ]
    panels = [[_picture(site, stretch) for site in row] for row in rows]
    if names := dict.fromkeys(site.ground.image.name for site in sites if site.ground.image):
        said.append(
            f"Beside each is the same ground in the image{'s' * (len(names) > 1)} {listing(names)}."
        )
        panels = [[*map(_with_image, own, row)] for own, row in zip(panels, rows, strict=True)]
    return panels, " ".join(said)


def _with_image(panel: svg.Panel, site: PicturedSite) -> svg.Panel:
    parts = [
        svg.rect(0, 0, SIDE, SIDE, "#f5f6f8"),
        svg.text(SIDE / 2, SIDE / 2, "No image here", "middle", fill=MUTED),
    ]
    if image := site.ground.image:
        parts = [image.picture, _square(), *drawn_outline(site.outline, SIDE, 1.1)]
    beside = svg.tag("g", *parts, transform=f"translate({IMAGE_LEFT} 0)")
    title = f"{panel.title}, beside its image"
    return svg.Panel(IMAGE_LEFT + SIDE, panel.height, [*panel.parts, beside], title)


def _square() -> Markup:
    side = SIDE / SITES_ACROSS
    corner = (SIDE - side) / 2
    return svg.rect(corner, corner, side, side, "none", stroke="#fff", stroke_opacity=0.8)


def _picture(site: PicturedSite, stretch: float) -> svg.Panel:
    ground, left = site.ground, 26 * (site.cluster >= 0)
    width_km = SITES_ACROSS * site.scale.size_km
    bar_km = round_below(width_km / 3)
    unit = svg.tag(
        "tspan", site.unit and f"{svg.clipped(site.unit, 10)} ", font_family=svg.SYMBOL_FONT
    )
    streams = [] if ground.streams is None else _streams(ground.streams, site.scale.cells)
    parts = [
        ground.picture(stretch),
        _square(),
        *streams,
        *drawn_outline(site.outline, SIDE, 1.1),
        *([svg.label(6, 15, svg.clipped(site.name, 30))] if site.name else []),
        svg.scale_bar(8, SIDE - 11, SIDE * bar_km / width_km, span(bar_km)),
        *([svg.badge(10, SIDE + 19, site.cluster)] if left else []),
        svg.text(left, SIDE + 16, site.where),
        svg.tag(
            "text", unit, f"relief {figures(ground.relief_m)} m", x=left, y=SIDE + 31, fill=MUTED
        ),
    ]
    return svg.Panel(SIDE, SIDE + 36, parts, f"Shaded relief at {site.where}")


def _streams(streams: np.ndarray, cells: int) -> list[Markup]:
    offsets = (np.array(np.divmod(streams[:, :2], cells)) + 0.5) / cells - 0.5
    y, x = SIDE * (0.5 + offsets / SITES_ACROSS)
    trunk, ponded = streams[:, 2] >= cells**2 / 16, streams[:, 3] > 0
    return [
        svg.lines(
            zip(x[kind].tolist(), y[kind].tolist(), strict=True),
            colour,
            width,
            stroke_linecap="round",
        )
        for colour, wet in ((PONDED, ponded), (STREAM, ~ponded))
        for width, kind in ((0.7, wet & ~trunk), (1.3, wet & trunk))
    ]
