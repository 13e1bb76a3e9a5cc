"""The frame of a small chart."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from terrasift.pages.figures import svg
from terrasift.pages.figures.palette import MUTED
from terrasift.pages.text.formats import figures, round_below

WIDTH, HEIGHT = 270, 190


@dataclass(frozen=True)
class Axes:
    """From data to a panel's coordinates."""

    x_range: tuple[float, float]
    y_range: tuple[float, float]
    left: float
    top: float

    def x(self, values: np.ndarray) -> np.ndarray:
        """Across the panel."""
        return np.interp(values, self.x_range, (self.left, WIDTH - 8))

    def y(self, values: np.ndarray) -> np.ndarray:
        """Down the panel."""
        return np.interp(values, self.y_range, (HEIGHT - 34, self.top))

    def x_axis(self, ticks: np.ndarray, label: str) -> list[Markup]:
        """The base line, its ticks and its label."""
        base, style = HEIGHT - 34, {"font_size": 11, "fill": MUTED}
        marks = [((x, x), (base, base + 3)) for x in self.x(ticks)]
        return [
            svg.lines([((self.left, WIDTH - 8), (base, base)), *marks], MUTED),
            *(svg.text(float(self.x(t)), base + 15, figures(t), "middle", **style) for t in ticks),
            svg.text((self.left + WIDTH - 8) / 2, HEIGHT - 4, label, "middle", **style),
        ]


def round_ticks(low: float, high: float, most: int, least: float = 0) -> np.ndarray:
    """About ``most`` round values, at least ``least`` apart."""
    step = max(round_below(2 * (high - low) / most), least)
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step
