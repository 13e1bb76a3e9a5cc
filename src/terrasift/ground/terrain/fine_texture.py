"""How sharp a DEM is at its finest scale, which depends more on its making than on the ground.

Roughness over two cells follows roughness over a few more closely, on any one DEM. Another DEM of
the same ground, smoothed or noisier, lies off that line.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

FINE, COARSER = "roughness_short_deg", "roughness_medium_deg"
LEAST_SITES = 10
# In natural logarithms. It lies between what halves of one DEM and what two DEMs of Gale crater
# give (python -m benchmarks.new_tiles).
TELLING_SHIFT = 0.085


@dataclass(frozen=True)
class FineTexture:
    """The line of the logarithm of fine roughness on that of the coarser, through its median."""

    slope: float
    intercept: float

    @classmethod
    def of(cls, values: Mapping[str, np.ndarray]) -> "FineTexture | None":
        """None if too few sites have both roughnesses."""
        coarser, fine = _logarithms(values)
        if len(fine) < LEAST_SITES or not np.ptp(coarser):
            return None
        slope = float(np.cov(coarser, fine)[0, 1] / coarser.var(ddof=1))
        return cls(slope, float(np.median(fine - slope * coarser)))

    def shift(self, values: Mapping[str, np.ndarray]) -> float:
        """How far above the line other sites lie, less the doubt of so few. NaN for too few."""
        coarser, fine = _logarithms(values)
        return sure_median(fine - self.slope * coarser - self.intercept)


def sure_median(shifts: np.ndarray) -> float:
    """The median, moved toward 0 by its standard error."""
    if len(shifts) < LEAST_SITES:
        return np.nan
    low, middle, high = np.quantile(shifts, [0.25, 0.5, 0.75])
    return float(np.sign(middle) * max(abs(middle) - (high - low) / np.sqrt(len(shifts)), 0))


def shift_in_words(shift: float) -> str:
    """Such as "14% rougher"."""
    return f"{abs(np.expm1(shift)):.0%} {'rougher' if shift > 0 else 'smoother'}"


def _logarithms(values: Mapping[str, np.ndarray]) -> np.ndarray:
    if FINE not in values or COARSER not in values:
        return np.empty((2, 0))
    both = np.array([values[COARSER], values[FINE]], dtype=float)
    return np.log(both[:, (both > 0).all(axis=0)])
