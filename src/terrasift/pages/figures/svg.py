"""Panels of SVG, which a page lays out to fit its width and a file sets side by side.

Text is always escaped, and styles are attributes, which drawing programs keep. matplotlib takes
72 ms for a chart that takes 0.8 ms here (``python -m benchmarks.own_code``), and each page has one.
"""

import base64
import hashlib
import html
import io
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from markupsafe import Markup
from PIL import Image

from terrasift.pages.figures.palette import INK, cluster_colour, ink_on

MM_PER_UNIT = 0.2
PIXELS_PER_UNIT = 2.38  # Just over 300 dpi.
CAPTION_LETTERS = 115
# Pictures are most of a report, which should be small enough to send by mail.
JPEG_QUALITY = 60
UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
GAP, FONT_SIZE, LETTER_WIDTH = 14, 13, 7.9
FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
SERIF_FONT = "Georgia, 'Liberation Serif', serif"
SYMBOL_FONT = "'DejaVu Sans Mono', Menlo, Consolas, 'Liberation Mono', monospace"


@dataclass(frozen=True)
class Panel:
    """A drawing. One that a page shows has a ``title``, for those who cannot see it."""

    width: float
    height: float
    parts: Sequence[Markup]
    title: str = ""

    def __html__(self) -> Markup:
        return self.element(role="img", aria_label=self.title, data_panel=self.key)

    @cached_property
    def content(self) -> Markup:
        """All its parts."""
        return Markup("".join(self.parts))

    @cached_property
    def key(self) -> str:
        """By which a figure that is being saved finds it on the page."""
        return hashlib.sha256(self.content.encode()).hexdigest()[:12]

    def element(self, **attributes: Any) -> Markup:
        """The ``svg`` element."""
        box = f"0 0 {self.width:g} {self.height:g}"
        style = {"font_family": FONT, "font_size": FONT_SIZE, "fill": INK}
        return tag("svg", self.content, viewBox=box, **style, **attributes)


def tag(name: str, *children: str, **attributes: Any) -> Markup:
    """An element. Underscores in attribute names stand for hyphens."""
    pairs = "".join([f' {key.replace("_", "-")}="{_value(v)}"' for key, v in attributes.items()])
    if not children:
        return Markup(f"<{name}{pairs}/>")
    return Markup(f"<{name}{pairs}>{''.join(map(_escaped, children))}</{name}>")


def _value(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}".rstrip("0").rstrip(".")
    return _escaped(value) if isinstance(value, str) else str(value)


def _escaped(words: str) -> str:
    return words if isinstance(words, Markup) else xml_safe(html.escape(words))


def text(x: float, y: float, words: str, anchor: str = "start", **style: Any) -> Markup:
    """A line of text."""
    placed = {} if anchor == "start" else {"text_anchor": anchor}
    return tag("text", words, x=x, y=y, **placed, **style)


def label(x: float, y: float, words: str, anchor: str = "start") -> Markup:
    """Small text that can be read on any background."""
    width = 6.2 * len(words) + 4
    left = x - width / 2 if anchor == "middle" else x - 2
    plate = rect(left, y - 10, width, 13, "#fff", fill_opacity=0.8)
    return plate + text(x, y, words, anchor, font_size=11)


def rect(x: float, y: float, width: float, height: float, fill: str, **style: Any) -> Markup:
    """A rectangle."""
    return tag("rect", x=x, y=y, width=width, height=height, fill=fill, **style)


def lines(runs: Iterable[tuple[Any, Any]], stroke: str, width: float = 1, **style: Any) -> Markup:
    """Polylines, each a pair of arrays of x and y."""
    steps = Markup("".join(_steps(x, y) for x, y in runs))
    return tag("path", d=steps, stroke=stroke, stroke_width=width, **{"fill": "none", **style})


def _steps(x: Any, y: Any) -> str:
    """To a tenth of a unit, each from the point before, which takes fewer digits."""
    if len(x) < 2:
        return ""
    tenths = np.rint(10 * np.column_stack([x, y])).astype(int)
    tenths[1:] -= tenths[:-1].copy()
    first, *others = (f"{across:g},{down:g}" for across, down in (tenths / 10).tolist())
    return f"M{first}l{' '.join(others)}"


def badge(x: float, y: float, cluster: int) -> Markup:
    """A cluster's number on its colour."""
    return disc(x, y, str(cluster), cluster_colour(cluster))


def disc(x: float, y: float, words: str, colour: str) -> Markup:
    """A letter or two on a colour."""
    face = tag("circle", cx=x, cy=y, r=9.5, fill=colour, stroke=INK, stroke_width=0.7)
    style = {"fill": ink_on(colour), "font_size": 11, "font_weight": "bold"}
    rim = tag("circle", cx=x, cy=y, r=11, fill="#fff")
    return rim + face + text(x, y + 4, words, "middle", **style)


def symbol(x: float, y: float, words: str, anchor: str = "start", **style: Any) -> Markup:
    """A unit's symbol, in letters that tell l from I."""
    return text(x, y, words, anchor, font_family=SYMBOL_FONT, **style)


def scale_bar(x: float, y: float, width: float, words: str) -> Markup:
    """A bar that starts at ``x``, with its length above it."""
    bar = rect(x, y, width, 3.5, INK, stroke="#fff", stroke_width=1)
    return bar + label(x + 2, y - 4, words)


def picture(image: Image.Image, width: float, height: float) -> Markup:
    """An embedded raster."""
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=JPEG_QUALITY, optimize=True)
    link = {
        "xlink:href": Markup(
            f"data:image/jpeg;base64,{base64.b64encode(stream.getvalue()).decode()}"
        )
    }
    size = {"width": width, "height": height, "preserveAspectRatio": "none"}
    return tag("image", **size, **link)


def clipped(words: str, letters: int) -> str:
    """Text cut to fit."""
    return words if len(words) <= letters else words[: letters - 1] + "…"


def title(words: str) -> Panel:
    """A heading. It may hold a unit's symbol, so its letters have serifs."""
    return caption(words, font_weight="bold", font_family=SERIF_FONT)


def caption(words: str, **style: Any) -> Panel:
    """Text as a row of a sheet."""
    rows = textwrap.wrap(words, CAPTION_LETTERS) or [""]
    parts = [text(0, 12 + 17 * i, row, **style) for i, row in enumerate(rows)]
    return Panel(LETTER_WIDTH * 0.9 * max(map(len, rows)), 17 * len(rows) - 3, parts)


def sheet(rows: Sequence[Sequence[Panel]], hollow: bool = False) -> Markup:
    """A whole SVG file of rows of panels, at its size in print.

    A ``hollow`` one only names the panels that a page shows, so that the page holds them once.
    """
    parts, right, y = [], 0.0, float(GAP)
    for row in filter(None, rows):
        x = float(GAP)
        for panel in row:
            place = f"translate({x:g} {y:g})"
            if hollow and panel.title:
                parts.append(tag("g", transform=place, data_from=panel.key))
            else:
                parts.append(tag("g", panel.content, transform=place))
            x += panel.width + GAP
        right, y = max(right, x), y + max(panel.height for panel in row) + GAP
    return Panel(right, y, [rect(0, 0, right, y, "#fff"), *parts]).element(
        width=f"{right * MM_PER_UNIT:.1f}mm",
        height=f"{y * MM_PER_UNIT:.1f}mm",
        xmlns="http://www.w3.org/2000/svg",
        **{"xmlns:xlink": "http://www.w3.org/1999/xlink"},
    )


def xml_safe(markup: str) -> str:
    """With spaces for the control characters that XML has no way to write."""
    return UNWRITABLE.sub(" ", markup)
