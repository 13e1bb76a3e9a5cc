"""Pictures of single sites: shaded relief, with the drainage that was routed on them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from markupsafe import Markup
from PIL import Image

from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.mosaic import open_mosaics
from terrasift.report.figures import svg
from terrasift.report.figures.palette import MUTED, PONDED, STREAM
from terrasift.report.figures.shading import hillshade, typical_slope
from terrasift.report.study import ReportedStudy
from terrasift.report.text.formats import figures, position, round_below, span
from terrasift.sites.plan import Layout

SIDE, SHADED_CELLS = 200, 120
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
    from terrasift.sites.window import cut_windows
    from terrasift.terrain.drainage import CHANNEL_CELLS
    from terrasift.terrain.surface import Surface

    if not len(lon):
        return []
    window, masked = layout.window, None
    if mask:
        from terrasift.inputs.maps.mask import Mask

        masked = Mask(Path(mask), layout.body)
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


def site_pictures(
    study: ReportedStudy, rows: list[list[int]], grounds: dict[int, Ground]
) -> tuple[list[list[svg.Panel]], str]:
    """Rows of sites under one sun and one vertical exaggeration, and a line that states them."""
    stack = np.stack([grounds[row].heights_m for group in rows for row in group])
    cell_m = 1000 * study.features.dem.scale.size_km / stack.shape[-1]
    stretch = float(f"{np.clip(SHOWN_SLOPE / typical_slope(stack, cell_m), 1, 1000):.2g}")
    panels = [
        [_picture(study, row, grounds[row], cell_m, stretch) for row in group] for group in rows
    ]
    lighting = f"North is up, lit from the northwest, heights \N{MULTIPLICATION SIGN}{stretch:g}."
    return panels, f"{lighting} Blue: computed drainage, pale in closed basins."


def _picture(
    study: ReportedStudy, row: int, ground: Ground, cell_m: float, stretch: float
) -> svg.Panel:
    about, places = study.features.dem.scale, study.footprints
    assert places is not None
    shade = np.nan_to_num(0.1 + 0.95 * hillshade(ground.heights_m, cell_m, stretch), nan=1)
    image = Image.fromarray(np.rint(255 * np.minimum(shade, 1)).astype(np.uint8))
    pixels, bar_km = round(SIDE * svg.PIXELS_PER_UNIT), round_below(about.size_km / 3)
    where = position(places.lon[row], places.lat[row], places.size_deg)
    code, cluster = study.codes[row], int(study.labels[row])
    unit = f"{svg.clipped(study.units[code].symbol, 12)} · " if code >= 0 else ""
    parts = [
        svg.picture(image.resize((pixels, pixels), Image.Resampling.BICUBIC), SIDE, SIDE),
        *_streams(ground.streams, about.cells),
        svg.scale_bar(8, SIDE - 11, SIDE * bar_km / about.size_km, span(bar_km)),
        svg.badge(10, SIDE + 19, cluster),
        svg.text(26, SIDE + 16, where),
        svg.text(26, SIDE + 31, f"{unit}relief {figures(ground.relief_m)} m", fill=MUTED),
    ]
    return svg.Panel(SIDE, SIDE + 36, parts, f"Shaded relief and drainage at {where}")


def _streams(streams: np.ndarray, cells: int) -> list[Markup]:
    y, x = ((axis + 0.5) * SIDE / cells for axis in np.divmod(streams[:, :2], cells))
    trunk, ponded = streams[:, 2] >= cells**2 / 16, streams[:, 3] > 0
    return [
        svg.lines(zip(x[kind], y[kind], strict=True), colour, width, stroke_linecap="round")
        for colour, wet in ((PONDED, ponded), (STREAM, ~ponded))
        for width, kind in ((0.9, wet & ~trunk), (1.7, wet & trunk))
    ]
