"""A layer that has a value at every place: a quantity, classes or directions."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from terrasift.inputs.coordinates import Extent
from terrasift.inputs.layers.source import LayerSource
from terrasift.inputs.rasters.raster import Placement

FIELD_KINDS = ("quantity", "classes", "directions", "orientations")
NAMED = {
    "directions": r"(?i)(?<![a-z])(aspect(?!.?ratio)|azimuth|bearing|direction|heading)",
    "orientations": r"(?i)(?<![a-z])(strike|orientation)",
}
LEAST_WRAPS, MOST_UNNAMED_CLASSES = 4, 12


@dataclass(frozen=True)
class Field:
    """``values_at`` gives the value under each longitude and latitude, or NaN.

    ``probe`` holds some rows of its values, and ``title`` is what its file calls them. ``classes``
    are the names that the file gives to values, which may be empty. Only a raster has a
    ``placement``.
    """

    values_at: Callable[[np.ndarray, np.ndarray], np.ndarray]
    extent: Extent
    pixel_m: float
    probe: np.ndarray
    title: str = ""
    units: str = ""
    classes: dict[int, str] = field(default_factory=dict)
    zero_may_be_gap: bool = False
    notes: tuple[str, ...] = ()
    placement: Placement | None = None

    def kind(self, source: LayerSource) -> tuple[str, list[str]]:
        """Which of ``FIELD_KINDS`` it is, by its setting or else its file, and notes on that."""
        if source.kind or self.classes:
            return source.kind or "classes", []
        known, units = self.probe[~np.isnan(self.probe)], source.units or self.units
        if known.size and re.fullmatch(r"(?i)(deg\w*|°|rad\w*|1)?", units) and _are_angles(known):
            words = f"{self.title} {source.name}"
            named = [kind for kind, pattern in NAMED.items() if re.search(pattern, words)]
            if kind := next(iter(named), "directions" * _wraps(self.probe)):
                return kind, [
                    f"The layer {source.name} was read as {kind} on a compass. If it is a plain "
                    "quantity, set its kind to quantity."
                ]
        distinct = np.unique(known)
        doubt = (
            f"The layer {source.name} holds only a few whole numbers, and was read as a quantity. "
            "If they stand for classes, set its kind to classes."
        )
        is_few = 2 < len(distinct) <= MOST_UNNAMED_CLASSES and not (distinct % 1).any()
        return "quantity", [doubt] * is_few

    def degrees(self, values: np.ndarray, source: LayerSource) -> np.ndarray:
        """Some of its values, which are angles, in degrees."""
        units, known = source.units or self.units, self.probe[~np.isnan(self.probe)]
        is_small = known.size and np.abs(known).max() < 6.29 and np.ptp(known) > 3
        if units.lower().startswith("rad") or (not units and is_small and (known % 1).any()):
            return np.degrees(values)
        # A GIS gives level ground, which faces no way, an aspect of -1.
        return np.where((values == -1) & ((known >= 0) | (known == -1)).all(), np.nan, values)


def _are_angles(values: np.ndarray) -> bool:
    return bool(values.min() >= -180 and values.max() <= 360 and np.ptp(values) <= 361)


def _wraps(rows: np.ndarray) -> bool:
    """Whether neighbours jump by nearly a whole turn, and more often than by half of one."""
    steps = np.abs(np.diff(rows))
    whole, half = ((np.abs(steps - step) <= 20).sum() for step in (340, 180))
    return bool(whole >= LEAST_WRAPS and whole > half and np.nanmax(steps) > 355)
