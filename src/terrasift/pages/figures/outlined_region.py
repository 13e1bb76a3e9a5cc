"""A close look at one region: its outline over shaded relief."""

from dataclasses import dataclass

import numpy as np
import shapely
from markupsafe import Markup
from PIL import Image

from terrasift.ground.outlines.record import Outlined
from terrasift.pages.figures import svg
from terrasift.pages.figures.palette import OUTLINE
from terrasift.pages.maps.backdrop import Backdrop
from terrasift.pages.maps.graticule import graticule_of
from terrasift.pages.maps.views import View, azimuthal
from terrasift.pages.text.formats import round_below, span

SIDE, MARGIN_SITES = 414, 2.5
# More than this to a pixel of the DEM would show nothing further.
PIXELS_PER_DEM_PIXEL = 1.25
# Of a picture's side: a fifth of a pixel in the largest.
STRAIGHT_WITHIN = 5e-4
# Lines as x and y, from 0 to 1 across and down a picture.
Lines = list[np.ndarray]


def view_round(
    lon: np.ndarray, lat: np.ndarray, heart: int, size_deg: float, dem_pixel: float
) -> View:
    """A square that holds these sites and some ground round them, with north up at its heart.

    ``dem_pixel`` is in radii of the body.
    """
    x, y = azimuthal("laea", lon[heart], lat[heart], lon, lat)
    half = min(0.6 * max(np.ptp(x), np.ptp(y)) + MARGIN_SITES * np.radians(size_deg), 1.4)
    across, up = (x.min() + x.max()) / 2, (y.min() + y.max()) / 2
    bounds = across - half, across + half, up - half, up + half
    pixels = round(np.clip(PIXELS_PER_DEM_PIXEL * 2 * half / dem_pixel, SIDE / 2, SIDE))
    return View("region", "", "laea", lon[heart], lat[heart], bounds, 2 * half / pixels)


@dataclass(frozen=True)
class OutlineIndex:
    """The straight pieces of some outlines, by label and then by the latitude where they start.

    ``first`` is the place of each one's start in ``points``. None spans over ``tallest_deg``.
    """

    points: np.ndarray
    first: np.ndarray
    labels: np.ndarray
    lat: np.ndarray
    tallest_deg: float

    @classmethod
    def of(cls, outlined: Outlined, west: float) -> "OutlineIndex":
        """The cut at the study's ``west`` edge is no part of an outline."""
        lon, lat = outlined.points.T
        labels = np.repeat(outlined.labels, np.diff(outlined.ring_ends[outlined.polygon_ends]))
        on_cut = (lon - west) % 360 == 0
        starts_piece = ~(on_cut & np.roll(on_cut, -1))
        starts_piece[outlined.ring_ends[1:] - 1] = False
        first = np.flatnonzero(starts_piece)
        first = first[np.lexsort((lat[first], labels[first]))]
        tallest_deg = np.abs(lat[first + 1] - lat[first]).max(initial=0)
        return cls(outlined.points, first, labels[first], lat[first], tallest_deg)

    def lines_on(self, view: View, label: int) -> Lines:
        """What an azimuthal view shows of a label's outline."""
        left, right, bottom, top = view.bounds
        reach_deg = np.degrees(1.6 * np.abs(view.bounds).max() * np.sqrt(2)) + self.tallest_deg
        own = slice(*self.labels.searchsorted(np.array([label, label + 1], self.labels.dtype)))
        in_reach = slice(*self.lat[own].searchsorted([view.lat - reach_deg, view.lat + reach_deg]))
        pieces = self.points[self.first[own][in_reach, None] + (0, 1)]
        x, y = view.projected(pieces[:, :, 0], pieces[:, :, 1])
        ends = np.stack([(x - left) / (right - left), (top - y) / (top - bottom)], axis=-1)
        # The far side of the body is spread round the rim of the projection.
        is_near = (x * x + y * y < 1.9**2).all(axis=1)
        is_shown = (np.maximum(ends[:, 0], ends[:, 1]) > 0) & (
            np.minimum(ends[:, 0], ends[:, 1]) < 1
        )
        ends = ends[is_near & is_shown.all(axis=1)]
        if not len(ends):
            return []
        joined = shapely.line_merge(shapely.multilinestrings(ends))
        shown = shapely.clip_by_rect(joined, 0, 0, 1, 1)
        parts = shapely.get_parts(shapely.simplify(shown, STRAIGHT_WITHIN, preserve_topology=False))
        return [shapely.get_coordinates(part).T for part in parts]


def drawn_outline(lines: Lines, side: float, width: float) -> list[Markup]:
    """With a white rim, so that it shows on any ground."""
    runs = [tuple(line * side) for line in lines]
    inks = (("#fff", width + 1.6), (OUTLINE, width)) if runs else ()
    return [svg.lines(runs, ink, wide, stroke_linejoin="round") for ink, wide in inks]


def relief_picture(backdrop: Backdrop) -> Markup:
    """For ``outlined``."""
    grey = np.minimum(backdrop.light.astype(int) + 32, 255)
    image = Image.fromarray(np.where(backdrop.blank, 255, grey).astype(np.uint8))
    return svg.picture(image, SIDE, SIDE)


def outlined(
    view: View, picture: Markup, title: str, lines: Lines, name: str, radius_km: float
) -> svg.Panel:
    """A picture of a view, with a region's outline and a ``name`` under it."""
    width_km, graticule = (view.bounds[1] - view.bounds[0]) * radius_km, graticule_of(view)
    bar_km = round_below(width_km / 4)
    parts = [
        picture,
        svg.lines([(x * SIDE, y * SIDE) for x, y in graticule.lines], "#000", 0.5, opacity=0.3),
        *drawn_outline(lines, SIDE, 1.8),
        *(svg.label(x * SIDE, y * SIDE + 4, words, "middle") for x, y, words in graticule.labels),
        svg.scale_bar(0, SIDE + 19, SIDE * bar_km / width_km, span(bar_km)),
        svg.text(SIDE, SIDE + 19, svg.clipped(name, 48), "end", font_style="italic"),
    ]
    return svg.Panel(SIDE, SIDE + 26, parts, f"{title}, with the region outlined")
