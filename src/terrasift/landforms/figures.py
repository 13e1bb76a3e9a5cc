"""A landform map drawn over shaded relief, in an equal-area projection."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageChops
from scipy.ndimage import map_coordinates

from terrasift.landforms.grid import positions
from terrasift.landforms.mapping import NODATA, LandformMap
from terrasift.report.figures import svg
from terrasift.report.figures.palette import INK, channels
from terrasift.report.figures.shading import SUN_ELEVATION, hillshade, typical_slope
from terrasift.report.maps.backdrop import CONTRAST, LEVEL, SHOWN_SLOPE
from terrasift.report.maps.graticule import graticule_of
from terrasift.report.maps.views import View, views_of
from terrasift.report.text.formats import round_below, span

PROBES = 400


@dataclass(frozen=True)
class Canvas:
    """A view's pixels: which show a mapped cell, that cell's row and column, and their light."""

    view: View
    radius_m: float
    shown: np.ndarray
    cells: tuple[np.ndarray, np.ndarray]
    light: np.ndarray

    def panel(self, values: np.ndarray, colours: list[str], title: str, relief: float) -> svg.Panel:
        """A raster's values, which index ``colours``, under relief of a strength from 0 to 1."""
        rgb = np.full((*self.view.shape, 3), 255, dtype=np.uint8)
        rgb[self.shown] = np.array([channels(colour) for colour in colours])[values[self.cells]]
        light = Image.fromarray(np.rint(LEVEL + relief * self.light).astype(np.uint8))
        image = ImageChops.hard_light(Image.fromarray(rgb), light.convert("RGB"))
        height, width = (size / svg.PIXELS_PER_UNIT for size in self.view.shape)
        graticule = graticule_of(self.view)
        runs = [(x * width, y * height) for x, y in graticule.lines]
        parts = [
            svg.picture(image, width, height),
            svg.lines(runs, INK, 0.6, opacity=0.4),
            *(svg.label(x * width, y * height + 4, t, "middle") for x, y, t in graticule.labels),
        ]
        if self.view.kind == "laea":
            width_km = (self.view.bounds[1] - self.view.bounds[0]) * self.radius_m / 1000
            bar_km = round_below(width_km / 5)
            parts.append(svg.scale_bar(0, height + 18, width * bar_km / width_km, span(bar_km)))
            height += 22
        return svg.Panel(width, height, parts, title)


def canvas_of(found: LandformMap) -> Canvas:
    """Frame the mapped cells as a run's report frames its sites."""
    grid, radius_m = found.grid.placement, found.grid.body.radius_m
    mapped = found.classes != NODATA
    rows, columns = (
        held[np.linspace(0, len(held) - 1, PROBES).astype(int)]
        for held in (np.flatnonzero(mapped.any(axis=axis)) for axis in (1, 0))
    )
    # Each probed row's and column's first cell is there even if the lattice misses all others.
    down, across = np.nonzero(mapped[np.ix_(rows, columns)])
    probes = (
        np.concatenate([rows[down], rows, mapped[:, columns].argmax(axis=0)]),
        np.concatenate([columns[across], mapped[rows].argmax(axis=1), columns]),
    )
    pixel = found.grid.pixel_m / radius_m
    view = views_of(*positions(grid, *probes), float(np.degrees(pixel)))[0]
    lon, lat = view.points()
    shown, row, column = grid.cells_at(lon, lat)
    kept = mapped[row, column]
    shown[shown] = kept
    heights = np.full(view.shape, np.nan, dtype=np.float32)
    at = grid.pixels(lon[shown], lat[shown])
    heights[shown] = map_coordinates(found.heights_m, at, order=1, mode="nearest")
    spacing_m = view.pixel * radius_m
    exaggeration = min(SHOWN_SLOPE / typical_slope(heights, spacing_m), 1000)
    lit = np.nan_to_num(hillshade(heights, spacing_m, exaggeration) - np.sin(SUN_ELEVATION))
    return Canvas(view, radius_m, shown, (row[kept], column[kept]), CONTRAST * lit)
