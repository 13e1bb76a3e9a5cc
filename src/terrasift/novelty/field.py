"""Random features that are as alike from place to place as a study's own are."""

import numpy as np
from scipy.optimize import nnls

from terrasift.validity.blocks import correlogram

SCALES, WAVES_PER_SCALE = 7, 48


class Field:
    """A Gaussian random field at ``points`` (unit vectors), or white noise without them.

    The features of ``white`` are turned to the axes that order them from smoothest to roughest.
    Each axis's correlogram is then fitted as a sum of Gaussian kernels of several lengths.
    """

    def __init__(
        self, points: np.ndarray | None, white: np.ndarray, rng: np.random.Generator
    ) -> None:
        self._shape, self._points = white.shape, points
        if points is None:
            return
        distances, products = correlogram(points, white, rng)
        self._axes = np.linalg.eigh(products[:8].mean(axis=0))[1]
        along = np.einsum("ia,lij,ja->al", self._axes, products, self._axes)
        apart = distances[distances > 0] if distances.any() else np.ones(1)
        self._lengths = np.geomspace(0.8 * apart[0], 0.5 * apart[-1], SCALES)
        kernels = np.exp(-0.5 * (distances[:, None] / self._lengths) ** 2)
        # A heavy last row makes the kernels' shares and that of white noise sum to one.
        system = np.vstack([np.pad(kernels, ((0, 0), (0, 1))), np.full(SCALES + 1, 100)])
        shares = np.array([nnls(system, np.append(curve, 100))[0] for curve in along]).T
        self._shares = shares[:-1] / shares.sum(axis=0)

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """Rows of standard normal features."""
        z = rng.standard_normal(self._shape)
        if self._points is None:
            return z
        z *= np.sqrt(np.maximum(1 - self._shares.sum(axis=0), 0))
        offsets = self._points - self._points.mean(axis=0)
        for length, shares in zip(self._lengths, self._shares, strict=True):
            # Waves with Gaussian wave numbers sum to a field with a Gaussian kernel.
            phases = (offsets @ rng.normal(0, 1 / length, (3, WAVES_PER_SCALE))).astype(np.float32)
            sizes = rng.standard_normal((2, WAVES_PER_SCALE, z.shape[1]), dtype=np.float32)
            waves = np.cos(phases) @ sizes[0] + np.sin(phases) @ sizes[1]
            z += waves * np.sqrt(shares / WAVES_PER_SCALE)
        return z @ self._axes.T
