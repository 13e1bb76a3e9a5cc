"""A close look at one region: its outline over shaded relief."""

import numpy as np
from PIL import Image, ImageChops
from pyproj import Proj
from scipy.ndimage import binary_dilation

from terrasift.report.figures import svg
from terrasift.report.figures.palette import OUTLINE, channels
from terrasift.report.maps.backdrop import Backdrop
from terrasift.report.maps.graticule import graticule_of
from terrasift.report.maps.views import View
from terrasift.report.text.formats import round_below, span

SIDE, PIXELS, MARGIN_SITES = 414, 560, 2.5


def view_round(lon: np.ndarray, lat: np.ndarray, heart: int, size_deg: float) -> View:
    """A square that holds these sites and some ground round them, with north up at its heart."""
    x, y = Proj(proj="laea", lon_0=lon[heart], lat_0=lat[heart], R=1)(lon, lat)
    half = min(0.6 * max(np.ptp(x), np.ptp(y)) + MARGIN_SITES * np.radians(size_deg), 1.4)
    across, up = (x.min() + x.max()) / 2, (y.min() + y.max()) / 2
    bounds = across - half, across + half, up - half, up + half
    return View("region", "", "laea", lon[heart], lat[heart], bounds, 2 * half / PIXELS)


def outlined(backdrop: Backdrop, inside: np.ndarray, radius_km: float) -> svg.Panel:
    """Shaded relief, with a line round the sites that are ``inside``."""
    view, region = backdrop.view, backdrop.by_site(inside) > 0
    line = binary_dilation(region) & binary_dilation(~region)
    flat = backdrop.flat(np.zeros(view.shape, int) - backdrop.blank, ["#a0a0a0"]).convert("RGB")
    pixels = np.array(ImageChops.hard_light(flat, Image.fromarray(backdrop.light).convert("RGB")))
    pixels[binary_dilation(line)] = 255
    pixels[line] = channels(OUTLINE)
    width_km, graticule = (view.bounds[1] - view.bounds[0]) * radius_km, graticule_of(view)
    bar_km = round_below(width_km / 4)
    parts = [
        svg.picture(Image.fromarray(pixels), SIDE, SIDE),
        svg.lines([(x * SIDE, y * SIDE) for x, y in graticule.lines], "#000", 0.5, opacity=0.3),
        *(svg.label(x * SIDE, y * SIDE + 4, words, "middle") for x, y, words in graticule.labels),
        svg.scale_bar(0, SIDE + 19, SIDE * bar_km / width_km, span(bar_km)),
    ]
    return svg.Panel(SIDE, SIDE + 26, parts, "Shaded relief, with the region outlined")
