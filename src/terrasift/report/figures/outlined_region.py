"""A close look at one region: its outline over shaded relief, and over the geologic map."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageChops
from pyproj import Proj
from scipy.ndimage import binary_dilation

from terrasift.inputs.maps.legend import Unit
from terrasift.report.figures import svg
from terrasift.report.figures.palette import OUTLINE, channels
from terrasift.report.maps.backdrop import Backdrop
from terrasift.report.maps.graticule import graticule_of
from terrasift.report.maps.views import View
from terrasift.report.text.formats import round_below, span

SIDE, PIXELS, MARGIN_SITES = 414, 560, 2.5
LEAST_KEYED_SHARE, MOST_KEYED = 0.005, 12


def view_round(lon: np.ndarray, lat: np.ndarray, heart: int, size_deg: float) -> View:
    """A square that holds these sites and some ground round them, with north up at its heart."""
    x, y = Proj(proj="laea", lon_0=lon[heart], lat_0=lat[heart], R=1)(lon, lat)
    half = min(0.6 * max(np.ptp(x), np.ptp(y)) + MARGIN_SITES * np.radians(size_deg), 1.4)
    across, up = (x.min() + x.max()) / 2, (y.min() + y.max()) / 2
    bounds = across - half, across + half, up - half, up + half
    return View("region", "", "laea", lon[heart], lat[heart], bounds, 2 * half / PIXELS)


def outlined(
    backdrop: Backdrop, inside: np.ndarray, units: Sequence[Unit], radius_km: float
) -> tuple[list[svg.Panel], list[Unit]]:
    """The panels for the sites that are ``inside``, and the chief units in view."""
    view, region = backdrop.view, backdrop.by_site(inside) > 0
    line = binary_dilation(region) & binary_dilation(~region)
    layers, seen = (
        {"Shaded relief": backdrop.flat(np.zeros(view.shape, int) - backdrop.blank, ["#a0a0a0"])},
        [],
    )
    if backdrop.units is not None:
        layers["Geologic map"] = backdrop.flat(backdrop.units, [unit.colour for unit in units])
        shares = np.bincount(backdrop.units[backdrop.units >= 0]) / backdrop.units.size
        largest = np.argsort(-shares, kind="stable")[:MOST_KEYED]
        seen = [units[i] for i in np.sort(largest) if shares[i] >= LEAST_KEYED_SHARE]
    width_km, graticule = (view.bounds[1] - view.bounds[0]) * radius_km, graticule_of(view)
    bar_km, light, panels = (
        round_below(width_km / 4),
        Image.fromarray(backdrop.light).convert("RGB"),
        [],
    )
    for title, flat in layers.items():
        pixels = np.array(ImageChops.hard_light(flat.convert("RGB"), light))
        pixels[binary_dilation(line)] = 255
        pixels[line] = channels(OUTLINE)
        parts = [
            svg.picture(Image.fromarray(pixels), SIDE, SIDE),
            svg.lines([(x * SIDE, y * SIDE) for x, y in graticule.lines], "#000", 0.5, opacity=0.3),
            *(
                svg.label(x * SIDE, y * SIDE + 4, words, "middle")
                for x, y, words in graticule.labels
            ),
            svg.text(SIDE, SIDE + 20, title, "end"),
            svg.scale_bar(0, SIDE + 19, SIDE * bar_km / width_km, span(bar_km)),
        ]
        panels.append(svg.Panel(SIDE, SIDE + 26, parts, f"{title}, with the region outlined"))
    return panels, seen
