"""A study's chief maps as figure files, for those who open no page."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image, ImageChops

from terrasift.pages.figures import svg
from terrasift.pages.figures.palette import BARE, INK, channels
from terrasift.pages.folder import Folder
from terrasift.pages.maps.backdrop import Backdrop
from terrasift.pages.maps.graticule import Graticule, graticule_of
from terrasift.pages.maps.map_layer import Entry, MapLayer, Pin
from terrasift.pages.maps.views import View
from terrasift.pages.text.formats import round_below, span

FIGURE_WIDTHS = {"global": 840, "north": 336, "south": 336}
# A map of one cluster, or of the anomalies, only says where they are. At full size these would be a
# quarter of the report, and a page can save the same at full size.
COARSER = 2


@dataclass(frozen=True)
class PrintedMaps:
    """Writes figures of these views to ``folder``."""

    folder: Folder
    backdrops: Sequence[Backdrop]
    radius_km: float | None

    @cached_property
    def graticules(self) -> dict[str, Graticule]:
        """By view."""
        return {each.view.name: graticule_of(each.view) for each in self.backdrops}

    def write(
        self,
        name: str,
        layer: MapLayer,
        codes: Sequence[np.ndarray],
        only: int | None = None,
        is_sparse: bool = False,
    ) -> None:
        """The class of each pixel of each view, or ``only`` one, and the key of those shown."""
        coarser = COARSER if is_sparse or only is not None else 1
        key = layer.key or ()
        colours = ["#ffffff"] * (max((entry.value for entry in key), default=0) + 1)
        for entry in key:
            colours[entry.value] = entry.colour
        panels, is_drawn = [], np.zeros(len(colours) + 1, bool)
        for backdrop, values in zip(self.backdrops, codes, strict=True):
            if only is None:
                is_drawn[values] = True
                has_any = values.max() >= 0
            else:
                has_any = (values == only).any()
                is_drawn[only] |= has_any
            if has_any or not backdrop.view.is_cap:
                image = _lit(backdrop, values, colours, only, coarser)
                panels.append(self._panel(backdrop.view, image, layer.pins))
        main, *poles = panels
        spare = main.width - sum(pole.width + svg.GAP for pole in poles)
        centred = [svg.Panel(spare / 2 - svg.GAP / 2, 0, []), *poles] if poles else []
        shown = [entry for entry in key if is_drawn[entry.value]]
        legend = [key_panel(shown, main.width, layer.has_symbols)] if shown else []
        title = [svg.title(layer.title)]
        self.folder.add_figure(f"{name}-map", [title, [main], centred, legend])

    def _panel(self, view: View, image: Image.Image, pins: Sequence[Pin]) -> svg.Panel:
        rows, columns = view.shape
        width = FIGURE_WIDTHS.get(view.name, columns / svg.PIXELS_PER_UNIT)
        height = width * rows / columns
        graticule = self.graticules[view.name]
        parts = [
            svg.picture(image, width, height),
            svg.lines([(x * width, y * height) for x, y in graticule.lines], INK, 0.6, opacity=0.4),
            *(svg.label(x * width, y * height + 4, t, "middle") for x, y, t in graticule.labels),
        ]
        for pin in pins:
            x, y = map(float, view.place(np.array(pin.lon), np.array(pin.lat)))
            if x == x:
                parts.append(svg.disc(x * width, y * height, pin.text, pin.colour))
        if view.kind == "laea" and self.radius_km:
            width_km = (view.bounds[1] - view.bounds[0]) * self.radius_km
            bar_km = round_below(width_km / 5)
            parts.append(svg.scale_bar(0, height + 18, width * bar_km / width_km, span(bar_km)))
            if view.is_cap:
                parts.append(svg.text(width / 2, height + 18, view.title, "middle"))
            height += 22
        return svg.Panel(width, height, parts)


def _lit(
    backdrop: Backdrop, codes: np.ndarray, colours: Sequence[str], only: int | None, coarser: int
) -> Image.Image:
    """Each class's colour, under the relief's light."""
    light = Image.fromarray(backdrop.light).reduce(coarser)
    spaced = np.s_[::coarser, ::coarser]
    codes = codes[spaced] if only is None else np.where(codes[spaced] == only, only, -1)
    classes = np.where(backdrop.blank[spaced] & (codes < 0), 0, codes.astype(np.int32) + 2)
    # Every colour is blended once with every level of light, and each pixel looked up in that.
    palette = np.array([channels(each) for each in ("#ffffff", BARE, *colours)], np.uint8)
    flat = Image.fromarray(palette[:, None].repeat(256, axis=1))
    levels = Image.fromarray(np.tile(np.arange(256, dtype=np.uint8), (len(palette), 1)))
    blends = np.array(ImageChops.hard_light(flat, levels.convert("RGB")).convert("RGBX"))
    pixels = blends.view(np.uint32).take(classes * 256 + np.asarray(light))
    return Image.frombuffer("RGBX", light.size, pixels.data, "raw", "RGBX", 0, 1)


def key_panel(entries: Sequence[Entry], width: float, has_symbols: bool = False) -> svg.Panel:
    """Each entry's colour, symbol and label, in as many columns as fit."""
    column = 36 + max(svg.LETTER_WIDTH * len(e.symbol) + 6.4 * len(e.label) for e in entries)
    down, parts = -(-len(entries) // max(int(width // column), 1)), []
    for i, entry in enumerate(entries):
        x, y = i // down * column, i % down * 19
        font = svg.SYMBOL_FONT if has_symbols else svg.FONT
        symbol = svg.tag("tspan", f"{entry.symbol} ", font_family=font, font_weight="bold")
        words = svg.tag("text", symbol, entry.label, x=x + 20, y=y + 12, font_size=12)
        parts += [svg.rect(x, y, 14, 14, entry.colour, stroke=INK, stroke_width=0.6), words]
    return svg.Panel(max(width, column), 19 * down, parts)
