"""A study's chief maps as figure files, for those who open no page."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image, ImageChops

from terrasift.pages.figures import svg
from terrasift.pages.figures.palette import INK
from terrasift.pages.folder import Folder
from terrasift.pages.maps.backdrop import Backdrop
from terrasift.pages.maps.graticule import Graticule, graticule_of
from terrasift.pages.maps.map_layer import Entry, MapLayer, Pin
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
        codes = codes if only is None else [np.where(each == only, each, -1) for each in codes]
        key, panels = layer.key or (), []
        is_sparse = is_sparse or only is not None
        colours = dict.fromkeys(range(max((e.value for e in key), default=0) + 1), "#ffffff")
        colours |= {entry.value: entry.colour for entry in key}
        drawn = {
            int(v) for values in codes for v in np.flatnonzero(np.bincount(values[values >= 0]))
        }
        for each, values in zip(self.backdrops, codes, strict=True):
            if not each.view.is_cap or (values >= 0).any():
                flat = each.flat(values, [*colours.values()])
                panels.append(self._panel(each, flat, layer.pins, COARSER if is_sparse else 1))
        main, *poles = panels
        spare = main.width - sum(pole.width + svg.GAP for pole in poles)
        centred = [svg.Panel(spare / 2 - svg.GAP / 2, 0, []), *poles] if poles else []
        shown = [entry for entry in key if entry.value in drawn]
        legend = [key_panel(shown, main.width, layer.has_symbols)] if shown else []
        title = [svg.title(layer.title)]
        self.folder.add_figure(f"{name}-map", [title, [main], centred, legend])

    def _panel(
        self, backdrop: Backdrop, flat: Image.Image, pins: Sequence[Pin], coarser: int
    ) -> svg.Panel:
        view, (rows, columns) = backdrop.view, backdrop.view.shape
        width, graticule = (
            FIGURE_WIDTHS.get(view.name, columns / svg.PIXELS_PER_UNIT),
            self.graticules[view.name],
        )
        height, light = width * rows / columns, Image.fromarray(backdrop.light).convert("RGB")
        parts = [
            svg.picture(
                ImageChops.hard_light(flat.convert("RGB"), light).reduce(coarser), width, height
            ),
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
