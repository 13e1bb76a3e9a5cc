"""A stack of sites' heights, with the layers that several feature families share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from terrasift.ground.terrain.routing import Flow, route
from terrasift.ground.terrain.statistics import mean, quantiles

# About a millimetre. Rounding noise must not decide which way level ground drains.
HEIGHT_STEP_M = 2.0**-10


class Surface:
    """Square grids of (sites, cells, cells), north up, NaN in gaps.

    ``heights_m`` are relative to each site's mean, so the datum reaches no feature but elevation.
    """

    def __init__(self, heights_m: np.ndarray, cell_m: float) -> None:
        self.cell_m = cell_m
        self.cells = heights_m.shape[-1]
        self.elevation_m = mean(heights_m)
        steps = np.rint((heights_m - self.elevation_m[:, None, None]) / HEIGHT_STEP_M)
        self.heights_m = (steps * HEIGHT_STEP_M).astype(np.float32)

    @cached_property
    def flow(self) -> Flow:
        """The filled surface and its D8 network."""
        return route(self.heights_m)

    @cached_property
    def smoothed_m(self) -> np.ndarray:
        """Heights after a 1-2-1 filter each way, without the rim.

        A grid in degrees resolves relief two or three cells long better near the poles than at the
        equator. Measures that dwell on such relief would otherwise vary with latitude.
        """
        z = self.heights_m
        z = z[:, 2:] + 2 * z[:, 1:-1] + z[:, :-2]
        return (z[:, :, 2:] + 2 * z[:, :, 1:-1] + z[:, :, :-2]) / 16

    @cached_property
    def gradient(self) -> tuple[np.ndarray, np.ndarray]:
        """Eastward and southward rise per metre, by Horn's (1981) method; the rim is left out."""
        z, span = self.heights_m, np.float32(8 * self.cell_m)
        east, south = z[:, :, 2:] - z[:, :, :-2], z[:, 2:] - z[:, :-2]
        return (
            (east[:, 2:] + 2 * east[:, 1:-1] + east[:, :-2]) / span,
            (south[:, :, 2:] + 2 * south[:, :, 1:-1] + south[:, :, :-2]) / span,
        )

    @cached_property
    def slope(self) -> np.ndarray:
        """The tangent of the slope, where ``gradient`` is defined."""
        east, south = self.gradient
        return np.sqrt(east * east + south * south)

    @cached_property
    def slope_quantiles(self) -> np.ndarray:
        """The median and 90th percentile of ``slope``: an array of (2, sites)."""
        return quantiles(self.slope, [0.5, 0.9])

    @cached_property
    def plane(self) -> np.ndarray:
        """Offset and eastward and southward rise per cell of the least-squares plane."""
        valid = ~np.isnan(self.heights_m)
        terms = self._plane_terms
        # Sums over each site's own cells, not matrix products: those round differently for
        # different stack sizes, and a site's features must not depend on its batch.
        heights = np.where(valid, self.heights_m, np.float64(0)).reshape(len(valid), -1)
        moments = np.einsum("sc,tc->st", heights, terms)
        normal = np.tile(terms @ terms.T, (len(valid), 1, 1))
        for site in np.flatnonzero(~valid.all(axis=(1, 2))):
            kept = terms[:, valid[site].ravel()]
            normal[site] = kept @ kept.T
        return np.linalg.solve(normal, moments[:, :, None])[:, :, 0]

    @cached_property
    def detrended_m(self) -> np.ndarray:
        """Heights above that plane."""
        offset, east, south = self.plane.T[:, :, None, None].astype(np.float32)
        steps = (np.arange(self.cells) - (self.cells - 1) / 2).astype(np.float32)
        return self.heights_m - (offset + east * steps) - south * steps[:, None]

    @property
    def _plane_terms(self) -> np.ndarray:
        south, east = np.indices((self.cells, self.cells)).reshape(2, -1) - (self.cells - 1) / 2
        return np.stack([np.ones_like(east), east, south])


@dataclass(frozen=True)
class Surfaces:
    """Sites, and coarser grids three times as wide that have each site as their middle ninth.

    ``height_step_m`` is what the DEM's heights were rounded to, or 0.
    """

    own: Surface
    surroundings: Surface
    height_step_m: float = 0

    @classmethod
    def of(
        cls,
        heights_m: np.ndarray,
        surroundings_m: np.ndarray,
        size_m: float,
        height_step_m: float = 0,
    ) -> "Surfaces":
        """From two stacks of square grids, for sites ``size_m`` wide."""
        return cls(
            Surface(heights_m, size_m / heights_m.shape[-1]),
            Surface(surroundings_m, 3 * size_m / surroundings_m.shape[-1]),
            height_step_m,
        )
