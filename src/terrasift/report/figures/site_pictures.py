"""Pictures of single sites: shaded relief, with the drainage that was routed on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from markupsafe import Markup
from PIL import Image

from terrasift.ground.sites.plan import Layout
from terrasift.ground.sites.survey import Scale
from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.mosaic import open_mosaics
from terrasift.report.figures import svg
from terrasift.report.figures.palette import MUTED, PONDED, STREAM
from terrasift.report.figures.shading import hillshade, typical_slope
from terrasift.report.text.formats import figures, round_below, span

SIDE, SHADED_CELLS, PIXELS = 200, 120, 256
SHOWN_SLOPE = 0.35


@dataclass(frozen=True)
class Ground:
    """One site. ``heights_m`` is for shading; the rest is on the grid that was analysed.

    ``streams`` has rows of a channel cell, the cell that it drains to (both as flat indexes),
    the cells that drain through it, and whether it lies in a closed basin.
    """

    heights_m: np.ndarray
    relief_m: float
    streams: np.ndarray


def read_ground(
    tiles: list[Tile], layout: Layout, mask: str | None, lon: np.ndarray, lat: np.ndarray
) -> list[Ground]:
    """Cut and route the sites at these centres, as the features were."""
    from terrasift.ground.sites.window import cut_windows
    from terrasift.ground.terrain.drainage import CHANNEL_CELLS
    from terrasift.ground.terrain.surface import Surface

    if not len(lon):
        return []
    window, masked = layout.window, None
    if mask:
        from terrasift.inputs.maps.mask_files import read_mask

        masked = read_mask(Path(mask), layout.body)
    with open_mosaics(tiles, masked) as mosaics:
        surface = Surface(cut_windows(mosaics, window, lon, lat), window.cell_m)
        fine = cut_windows(
            mosaics, replace(window, cells=max(SHADED_CELLS, window.cells)), lon, lat
        )
    # On a fine grid the smallest channels would cover the picture.
    flow, least, found = surface.flow, max(CHANNEL_CELLS, layout.cells**2 / 150), []
    # Flow along the rim follows the edge of the site, not the ground.
    inner = np.pad(np.ones((layout.cells - 2,) * 2, dtype=bool), 1).ravel()
    for i, heights in enumerate(surface.heights_m):
        columns = [a[i].ravel() for a in (flow.receiver, flow.area_cells)]
        ponded = (flow.filled_m[i] > heights).ravel()
        channel = (columns[1] >= least) & (columns[0] >= 0)
        cells = np.flatnonzero(channel & inner)
        streams = np.stack([cells, *(column[cells] for column in (*columns, ponded))], axis=1)
        relief_m = float(np.nanmax(heights) - np.nanmin(heights))
        found.append(Ground(fine[i].astype(np.float32), relief_m, streams.astype(int)))
    return found


@dataclass(frozen=True)
class PicturedSite:
    """A site's ground and how wide it is, with what its caption says. Cluster -1 shows no badge."""

    ground: Ground
    scale: Scale
    where: str
    unit: str = ""
    cluster: int = -1


def site_pictures(rows: Sequence[Sequence[PicturedSite]]) -> tuple[list[list[svg.Panel]], str]:
    """Rows of sites under one sun and one vertical exaggeration, and a line that states them."""
    slope = np.mean([typical_slope(s.ground.heights_m, _cell_m(s)) for row in rows for s in row])
    stretch = float(f"{np.clip(SHOWN_SLOPE / slope, 1, 1000):.2g}")
    lighting = f"North is up, lit from the northwest, heights \N{MULTIPLICATION SIGN}{stretch:g}."
    panels = [[_picture(site, stretch) for site in row] for row in rows]
    return panels, f"{lighting} Blue: computed drainage, pale in closed basins."


def _cell_m(site: PicturedSite) -> float:
    return 1000 * site.scale.size_km / len(site.ground.heights_m)


def _picture(site: PicturedSite, stretch: float) -> svg.Panel:
    ground, size_km, left = site.ground, site.scale.size_km, 26 * (site.cluster >= 0)
    shade = np.nan_to_num(0.1 + 0.95 * hillshade(ground.heights_m, _cell_m(site), stretch), nan=1)
    image, bar_km = (
        Image.fromarray(np.rint(255 * np.minimum(shade, 1)).astype(np.uint8)),
        round_below(size_km / 3),
    )
    unit = svg.tag(
        "tspan", site.unit and f"{svg.clipped(site.unit, 10)} ", font_family=svg.SYMBOL_FONT
    )
    parts = [
        svg.picture(image.resize((PIXELS, PIXELS), Image.Resampling.BICUBIC), SIDE, SIDE),
        *_streams(ground.streams, site.scale.cells),
        svg.scale_bar(8, SIDE - 11, SIDE * bar_km / size_km, span(bar_km)),
        *([svg.badge(10, SIDE + 19, site.cluster)] if left else []),
        svg.text(left, SIDE + 16, site.where),
        svg.tag(
            "text", unit, f"relief {figures(ground.relief_m)} m", x=left, y=SIDE + 31, fill=MUTED
        ),
    ]
    return svg.Panel(SIDE, SIDE + 36, parts, f"Shaded relief and drainage at {site.where}")


def _streams(streams: np.ndarray, cells: int) -> list[Markup]:
    y, x = ((axis + 0.5) * SIDE / cells for axis in np.divmod(streams[:, :2], cells))
    trunk, ponded = streams[:, 2] >= cells**2 / 16, streams[:, 3] > 0
    return [
        svg.lines(
            zip(x[kind].tolist(), y[kind].tolist(), strict=True),
            colour,
            width,
            stroke_linecap="round",
        )
        for colour, wet in ((PONDED, ponded), (STREAM, ~ponded))
        for width, kind in ((0.9, wet & ~trunk), (1.7, wet & trunk))
    ]
