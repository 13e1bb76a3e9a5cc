"""A close look at one region: its outline over shaded relief."""

import numpy as np
import shapely
from markupsafe import Markup
from PIL import Image
from pyproj import Proj

from terrasift.ground.outlines.record import Outlined
from terrasift.pages.figures import svg
from terrasift.pages.figures.palette import OUTLINE
from terrasift.pages.maps.backdrop import Backdrop
from terrasift.pages.maps.graticule import graticule_of
from terrasift.pages.maps.views import View
from terrasift.pages.text.formats import round_below, span

SIDE, PIXELS, MARGIN_SITES = 414, 414, 2.5
# Lines as x and y, from 0 to 1 across and down a picture.
Lines = list[np.ndarray]


def view_round(lon: np.ndarray, lat: np.ndarray, heart: int, size_deg: float) -> View:
    """A square that holds these sites and some ground round them, with north up at its heart."""
    x, y = Proj(proj="laea", lon_0=lon[heart], lat_0=lat[heart], R=1)(lon, lat)
    half = min(0.6 * max(np.ptp(x), np.ptp(y)) + MARGIN_SITES * np.radians(size_deg), 1.4)
    across, up = (x.min() + x.max()) / 2, (y.min() + y.max()) / 2
    bounds = across - half, across + half, up - half, up + half
    return View("region", "", "laea", lon[heart], lat[heart], bounds, 2 * half / PIXELS)


def outline_on(view: View, outlined: Outlined, label: int, west: float) -> Lines:
    """What shows of a label's outline. The cut at the study's ``west`` edge is no part of it."""
    left, right, bottom, top = view.bounds
    reach_deg = np.degrees(1.6 * np.abs(view.bounds).max() * np.sqrt(2))
    edges = outlined.edges_within(label, view.lat - reach_deg, view.lat + reach_deg)
    edges = edges[((edges[:, :, 0] - west) % 360 != 0).any(axis=1)]
    x, y = view.projection(edges[:, :, 0], edges[:, :, 1])
    # The far side of the body is spread round the rim of the projection.
    near = (np.hypot(x, y) < 1.9).all(axis=1)
    ends = np.stack([(x[near] - left) / (right - left), (top - y[near]) / (top - bottom)], axis=-1)
    ends = ends[((ends.max(axis=1) > 0) & (ends.min(axis=1) < 1)).all(axis=1)]
    joined = shapely.line_merge(shapely.multilinestrings(ends)) if len(ends) else None
    parts = shapely.get_parts(shapely.clip_by_rect(joined, 0, 0, 1, 1))
    return [shapely.get_coordinates(part).T for part in parts]


def drawn_outline(lines: Lines, side: float, width: float) -> list[Markup]:
    """With a white rim, so that it shows on any ground."""
    runs = [tuple(line * side) for line in lines]
    inks = (("#fff", width + 1.6), (OUTLINE, width)) if runs else ()
    return [svg.lines(runs, ink, wide, stroke_linejoin="round") for ink, wide in inks]


def outlined(backdrop: Backdrop, lines: Lines, name: str, radius_km: float) -> svg.Panel:
    """Shaded relief, with a region's outline and the ``name`` of where it is."""
    view, grey = backdrop.view, np.minimum(backdrop.light.astype(int) + 32, 255)
    image = Image.fromarray(np.where(backdrop.blank, 255, grey).astype(np.uint8))
    width_km, graticule = (view.bounds[1] - view.bounds[0]) * radius_km, graticule_of(view)
    bar_km = round_below(width_km / 4)
    parts = [
        svg.picture(image, SIDE, SIDE),
        svg.lines([(x * SIDE, y * SIDE) for x, y in graticule.lines], "#000", 0.5, opacity=0.3),
        *drawn_outline(lines, SIDE, 1.8),
        *(svg.label(x * SIDE, y * SIDE + 4, words, "middle") for x, y, words in graticule.labels),
        svg.scale_bar(0, SIDE + 19, SIDE * bar_km / width_km, span(bar_km)),
        svg.text(SIDE, SIDE + 19, svg.clipped(name, 48), "end", font_style="italic"),
    ]
    return svg.Panel(SIDE, SIDE + 26, parts, "Shaded relief, with the region outlined")
