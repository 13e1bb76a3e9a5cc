"""The layers that describe each cell, and their common scale."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from terrasift.landforms.drainage import drain
from terrasift.landforms.grid import strips
from terrasift.landforms.metric import Metric
from terrasift.landforms.shape import geomorphon_counts, slope_and_curvature
from terrasift.runtime.workers import run_tasks

Layers = dict[str, np.ndarray]
Cells = tuple[np.ndarray, np.ndarray]

LONG_TAILED = ("flood_depth_m", "slope", "filled_slope", "curvature_per_m")
AREAS = ("area_m2", "filled_area_m2")


class Ground:
    """The layers of the cells inside a margin. Their values in gaps mean nothing.

    Slopes and curvature are quick to compute, so they are made a strip at a time and not kept.
    As for sites, ground is flat below half the median slope: here, that of the cells ``sample``.
    """

    def __init__(
        self,
        heights_m: np.ndarray,
        metric: Metric,
        margin: tuple[int, int],
        sample: Cells,
        cores: int,
    ) -> None:
        self._heights, self._margin, self._cores = heights_m, margin, cores
        self._steps = metric.steps_m, metric.tall, metric.wide
        self._filled, self._area, self._filled_area = drain(heights_m, metric)
        self._higher, self._lower = (np.zeros(heights_m.shape, np.uint8) for _ in range(2))
        self.heights_m = heights_m[tuple(slice(edge, -edge) for edge in margin)]
        flat = np.median(self.at(sample)["slope"]) / 2

        def count(rows: range) -> None:
            part = slice(rows.start + margin[0], rows.stop + margin[0])
            counts = self._higher[part], self._lower[part]
            geomorphon_counts(heights_m, self._steps, margin, part.start, part.stop, flat, *counts)

        on_strips(count, strips(*self.heights_m.shape), cores)

    def strip(self, rows: range) -> Layers:
        """Each layer in these rows."""
        down, across = self._margin
        part = slice(rows.start + down, rows.stop + down)
        slope, filled_slope, curvature = (np.zeros_like(self._heights[part]) for _ in range(3))
        for surface, rise in ((self._filled, filled_slope), (self._heights, slope)):
            slope_and_curvature(
                surface, self._steps, self._margin, part.start, part.stop, rise, curvature
            )
        layers = {
            "elevation_m": self._heights[part],
            "flood_depth_m": self._filled[part] - self._heights[part],
            "slope": slope,
            "area_m2": self._area[part],
            "filled_slope": filled_slope,
            "filled_area_m2": self._filled_area[part],
            "curvature_per_m": curvature,
            "higher": self._higher[part],
            "lower": self._lower[part],
        }
        return {name: layer[:, across:-across] for name, layer in layers.items()}

    def at(self, cells: Cells) -> Layers:
        """Each layer at some rows and columns."""
        rows, columns = cells
        found = {name: np.empty(len(rows), v.dtype) for name, v in self.strip(range(0)).items()}

        def gather(strip: range) -> None:
            if (held := np.flatnonzero((rows >= strip.start) & (rows < strip.stop))).size:
                for name, layer in self.strip(strip).items():
                    found[name][held] = layer[rows[held] - strip.start, columns[held]]

        on_strips(gather, strips(*self.heights_m.shape), self._cores)
        return found


def on_strips(task: Callable[[range], Any], parts: list[range], cores: int) -> list[Any]:
    """``task`` of each strip, in threads, which share the layers without copying them."""
    return run_tasks(task, [(part,) for part in parts], cores, threads=True)


@dataclass(frozen=True)
class LayerScaling:
    """Puts layers on one footing: areas are logged, long tails drawn in, and all z-scored."""

    pixel_m2: float
    spreads: dict[str, float]
    centre: np.ndarray
    deviation: np.ndarray

    @classmethod
    def of(cls, values: Layers, pixel_m: float) -> "LayerScaling":
        """The scale of a sample of cells."""
        spreads = {name: float(values[name].std()) or 1.0 for name in LONG_TAILED}
        plain = cls(pixel_m**2, spreads, np.zeros(1), np.ones(1))(values)
        deviation = np.where(np.ptp(plain, axis=0) > 0, plain.std(axis=0), np.inf)
        return cls(pixel_m**2, spreads, plain.mean(axis=0), deviation)

    def __call__(self, values: Layers) -> np.ndarray:
        """An array of (cells, layers)."""
        columns = np.array([self._evened(name, column) for name, column in values.items()], float)
        return (columns.T - self.centre) / self.deviation

    def _evened(self, name: str, values: np.ndarray) -> np.ndarray:
        if name in AREAS:
            return np.log1p(values / self.pixel_m2)
        # A logarithm would make as much of a puddle against dry ground as of a crater.
        return np.arcsinh(values / self.spreads[name]) if name in LONG_TAILED else values
