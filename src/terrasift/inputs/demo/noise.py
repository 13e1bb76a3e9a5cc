"""Random fields that are statistically the same everywhere on a sphere."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.spatial.transform import Rotation

from terrasift.runtime.compiled import kernel

LATTICE = 64
Weights = tuple[float, float, float]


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
        # Two more planes each way repeat the first, so that the kernel need wrap only one corner.
        octaves.append((turn, np.pad(lattice, (0, 2), "wrap").ravel(), amplitude))
    field = np.zeros(len(flat))

    def add_octaves(part: np.ndarray, total: np.ndarray) -> None:
        for octave in octaves:
            _add_octave(part, *octave, total)

    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(add_octaves, np.array_split(flat, cores), np.array_split(field, cores)))
    return field.reshape(points.shape[:-1])


@kernel(inline="always")
def _spline(place: float) -> tuple[int, Weights]:
    """Along one axis: the first of three planes of the lattice, and the weight of each."""
    whole = np.floor(place)
    t = place - whole
    return int(whole) & (LATTICE - 1), ((1 - t) * (1 - t) / 2, 0.5 + t * (1 - t), t * t / 2)


@kernel()
def _line(lattice: np.ndarray, at: int, weights: Weights) -> float:
    # Unsigned indexes spare the check for negative ones.
    ends = weights[0] * lattice[np.uintp(at)] + weights[2] * lattice[np.uintp(at + 2)]
    return ends + weights[1] * lattice[np.uintp(at + 1)]


@kernel(nogil=True)
def _add_octave(
    points: np.ndarray, turn: np.ndarray, lattice: np.ndarray, amplitude: float, field: np.ndarray
) -> None:
    """White noise on a repeating lattice, smoothed by quadratic B-splines."""
    side = LATTICE + 2
    gain = amplitude / 0.55**1.5
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        plane, by_plane = _spline(turn[0, 0] * x + turn[0, 1] * y + turn[0, 2] * z)
        row, by_row = _spline(turn[1, 0] * x + turn[1, 1] * y + turn[1, 2] * z)
        column, by_column = _spline(turn[2, 0] * x + turn[2, 1] * y + turn[2, 2] * z)
        at = (plane * side + row) * side + column
        total = 0.0
        for weight in by_plane:
            in_plane = by_row[0] * _line(lattice, at, by_column)
            in_plane += by_row[1] * _line(lattice, at + side, by_column)
            in_plane += by_row[2] * _line(lattice, at + 2 * side, by_column)
            total += weight * in_plane
            at += side * side
        field[i] += gain * total
