"""Random fields that are statistically the same everywhere on a sphere."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.spatial.transform import Rotation

from terrasift.runtime.compiled import kernel

LATTICE = 64


def fractal(
    points: np.ndarray,
    longest: float,
    shortest: float,
    hurst: float,
    rng: np.random.Generator,
    cores: int = 1,
) -> np.ndarray:
    """Self-affine noise of about unit variance at 3-D ``points``, between two wavelengths."""
    flat = np.ascontiguousarray(points.reshape(-1, 3))
    wavelengths = longest / 2.0 ** np.arange(int(np.log2(longest / shortest) + 1e-9) + 1)
    amplitudes = wavelengths**hurst / np.linalg.norm(wavelengths**hurst)
    octaves = []
    for wavelength, amplitude in zip(wavelengths, amplitudes, strict=True):
        # Each octave has its own orientation, so that the lattice leaves no grain.
        turn = Rotation.from_quat(rng.normal(size=4)).as_matrix() * 2 / wavelength
        lattice = rng.normal(size=(LATTICE,) * 3).astype(np.float32)
        octaves.append((turn, lattice, amplitude))
    field = np.zeros(len(flat))

    def add_octaves(part: np.ndarray, total: np.ndarray) -> None:
        for octave in octaves:
            _add_octave(part, *octave, total)

    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(add_octaves, np.array_split(flat, cores), np.array_split(field, cores)))
    return field.reshape(points.shape[:-1])


@kernel(nogil=True)
def _add_octave(
    points: np.ndarray, turn: np.ndarray, lattice: np.ndarray, amplitude: float, field: np.ndarray
) -> None:
    """White noise on a repeating lattice, smoothed by quadratic B-splines."""
    weights, corner = np.empty((3, 3)), np.empty(3, np.int64)
    wrap, gain = LATTICE - 1, amplitude / 0.55**1.5
    for i in range(len(points)):
        for axis in range(3):
            place = (
                turn[axis, 0] * points[i, 0]
                + turn[axis, 1] * points[i, 1]
                + turn[axis, 2] * points[i, 2]
            )
            corner[axis] = np.floor(place)
            t = place - corner[axis]
            weights[axis, 0], weights[axis, 2] = (1 - t) ** 2 / 2, t**2 / 2
            weights[axis, 1] = 0.5 + t * (1 - t)
        total = 0.0
        for a in range(3):
            for b in range(3):
                for c in range(3):
                    value = lattice[
                        (corner[0] + a) & wrap, (corner[1] + b) & wrap, (corner[2] + c) & wrap
                    ]
                    total += weights[0, a] * weights[1, b] * weights[2, c] * value
        field[i] += gain * total
