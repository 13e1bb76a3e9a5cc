"""The layers that describe each cell, and their common scale."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from terrasift.landforms.drainage import drain
from terrasift.landforms.grid import strips
from terrasift.landforms.metric import Metric
from terrasift.landforms.shape import geomorphon_counts, slope_and_curvature

Layers = dict[str, np.ndarray]

LONG_TAILED = ("flood_depth_m", "slope", "filled_slope", "curvature_per_m")
AREAS = ("area_m2", "filled_area_m2")


def compute_layers(
    heights_m: np.ndarray,
    metric: Metric,
    margin: tuple[int, int],
    sample: tuple[np.ndarray, np.ndarray],
    cores: int,
) -> Layers:
    """The layers of the cells inside the margin. Their values in gaps mean nothing.

    As for sites, ground is flat below half the median slope: here, that of the cells ``sample``.
    """
    filled, area, filled_area = drain(heights_m, metric)
    inner = tuple(slice(edge, -edge) for edge in margin)
    parts = strips(*heights_m[inner].shape)
    steps = metric.steps_m, metric.tall, metric.wide

    def fill(measure: Callable[..., None], surface: np.ndarray, *rest: Any) -> None:
        def part(rows: range) -> None:
            measure(surface, steps, margin, rows.start + margin[0], rows.stop + margin[0], *rest)

        on_strips(part, parts, cores)

    slope, filled_slope, curvature = (np.zeros_like(heights_m) for _ in range(3))
    fill(slope_and_curvature, filled, filled_slope, curvature)
    fill(slope_and_curvature, heights_m, slope, curvature)
    higher, lower = (np.zeros(heights_m.shape, np.uint8) for _ in range(2))
    fill(geomorphon_counts, heights_m, np.median(slope[inner][sample]) / 2, higher, lower)
    filled -= heights_m
    layers = {
        "elevation_m": heights_m,
        "flood_depth_m": filled,
        "slope": slope,
        "area_m2": area,
        "filled_slope": filled_slope,
        "filled_area_m2": filled_area,
        "curvature_per_m": curvature,
        "higher": higher,
        "lower": lower,
    }
    return {name: layer[inner] for name, layer in layers.items()}


def on_strips(task: Callable[[range], Any], parts: list[range], cores: int) -> list[Any]:
    """``task`` of each strip, in threads, which share the layers without copying them."""
    pool = ThreadPoolExecutor(cores)
    try:
        with threadpool_limits(1):
            return list(pool.map(task, parts))
    finally:
        pool.shutdown(cancel_futures=True)


def values_at(layers: Layers, cells: tuple[np.ndarray, np.ndarray]) -> Layers:
    """Each layer at some rows and columns."""
    return {name: layer[cells] for name, layer in layers.items()}


@dataclass(frozen=True)
class Scale:
    """Puts layers on one footing: areas are logged, long tails drawn in, and all z-scored."""

    pixel_m2: float
    spreads: dict[str, float]
    centre: np.ndarray
    deviation: np.ndarray

    @classmethod
    def of(cls, values: Layers, pixel_m: float) -> "Scale":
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
