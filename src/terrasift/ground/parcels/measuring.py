"""What is measured of cells, to cut them, and of the parcels that they then make.

Relief is split into octave bands by the à trous wavelet transform. Parcels keep sums over their
cells, so that the parts of one that lies in two jobs can be added.
"""

import numpy as np

from terrasift.ground.parcels.measure_names import BANDS
from terrasift.ground.parcels.patches import Patch
from terrasift.runtime.compiled import kernel

# Below this a slope is level: the logarithm must not draw edges in rounding noise.
LEVEL_SLOPE = 1e-4
COUNT, HEIGHT, SLOPE, LOG_SLOPE, LOG_CURVATURE, FIRST_BAND = range(6)
TOTAL, SIZE, SQUARE, CUBE, STEEPNESS, ALONG, ASKEW, PER_BAND = range(8)
SUMS = FIRST_BAND + BANDS * PER_BAND


def level_m(spacing_m: float, height_step_m: float) -> float:
    """A rise between neighbouring heights that is too small to mean anything."""
    return max(LEVEL_SLOPE * spacing_m, height_step_m / 8)


def edge_values(patch: Patch, spacing_m: float, level_m: float) -> np.ndarray:
    """The logarithms of each cell's slope and absolute curvature, or NaN where it has no height."""
    return np.log((_rise_and_bend(patch.heights_m, patch.corners) + level_m) / spacing_m)


def add_patch(
    patch: Patch, parcel: np.ndarray, edges: np.ndarray, sums: np.ndarray, extremes_m: np.ndarray
) -> None:
    """Add cells to the ``sums`` and the lowest and highest heights of their parcels, if not -1."""
    heights = patch.heights_m.astype(float)
    _add_cells(heights, patch.corners, parcel, edges, sums, extremes_m)
    cosine, sine = np.cos(2 * patch.north), np.sin(2 * patch.north)
    for band in range(BANDS):
        smoother = _smoothed(heights, 2**band)
        first = FIRST_BAND + band * PER_BAND
        _add_band(heights - smoother, patch.corners, cosine, sine, parcel, sums, first)
        heights = smoother


def measures_of(sums: np.ndarray, extremes_m: np.ndarray, level: float) -> dict[str, np.ndarray]:
    """In physical units, from the sums of whole parcels."""
    count = sums[:, COUNT]
    fine = sum(sums[:, FIRST_BAND + band * PER_BAND + SQUARE] for band in range(2))
    return {
        "elevation_m": sums[:, HEIGHT] / count,
        "relief_m": extremes_m[:, 1] - extremes_m[:, 0],
        "slope_deg": np.degrees(np.arctan(np.maximum(sums[:, SLOPE] / count - level, 0))),
        "roughness_m": np.sqrt(fine / count),
    }


def descriptors_of(sums: np.ndarray, level_m: float) -> dict[str, np.ndarray]:
    """For each band: its strength, how spiky it is, whether it is hills or pits, and its grain."""
    count = sums[:, COUNT]
    own = {
        "height": sums[:, HEIGHT] / count,
        "log_slope": sums[:, LOG_SLOPE] / count,
        "log_curvature": sums[:, LOG_CURVATURE] / count,
    }
    for band in range(BANDS):
        first, floor = FIRST_BAND + band * PER_BAND, level_m / 4
        mean = sums[:, first : first + PER_BAND].T / count
        size, spread = mean[SIZE] + floor, np.sqrt(mean[SQUARE]) + floor
        found = {
            "amplitude": np.log(size),
            "tail": np.log(spread / size),
            "sign": mean[TOTAL] / size,
            "skew": np.arcsinh(mean[CUBE] / spread**3),
            "grain": np.hypot(mean[ALONG], mean[ASKEW]) / (mean[STEEPNESS] + floor**2),
        }
        own |= {f"band{band + 1}_{name}": values for name, values in found.items()}
    return own


@kernel(inline="always")
def _rise(before: float, here: float, after: float) -> float:
    """A central difference, which is one-sided beside a gap."""
    if not np.isnan(after - before):
        return (after - before) / 2
    rise = here - before if np.isnan(after) else after - here
    return 0.0 if np.isnan(rise) else rise


@kernel(inline="always")
def _bend(before: float, here: float, after: float) -> float:
    """A second difference. It is 0 beside a gap, so that no tilt leaks into a band."""
    bend = before + after - 2.0 * here
    return 0.0 if np.isnan(bend) else bend


@kernel()
def _rise_and_bend(z: np.ndarray, corners: np.ndarray) -> np.ndarray:
    found = np.full((len(corners), 2), np.nan, np.float32)
    for i in range(len(corners)):
        rise, bend, count = 0.0, 0.0, 0
        for y in range(corners[i, 0], corners[i, 0] + 2):
            for x in range(corners[i, 1], corners[i, 1] + 2):
                if not np.isnan(z[y, x]):
                    here = np.float64(z[y, x])
                    north, south = z[y - 1, x] - here, z[y + 1, x] - here
                    west, east = z[y, x - 1] - here, z[y, x + 1] - here
                    rise += np.sqrt(_rise(north, 0.0, south) ** 2 + _rise(west, 0.0, east) ** 2)
                    bend += abs(_bend(north, 0.0, south) + _bend(west, 0.0, east))
                    count += 1
        if count >= 2:
            found[i, 0], found[i, 1] = rise / count, bend / count
    return found


@kernel()
def _smoothed(z: np.ndarray, step: int) -> np.ndarray:
    """A 1-2-1 filter each way, on heights ``step`` apart. scipy's would spread the gaps."""
    once = z.copy()
    for y in range(step, len(z) - step):
        above, here, below, out = z[y - step], z[y], z[y + step], once[y]
        for x in range(len(here)):
            out[x] += _bend(above[x], here[x], below[x]) / 4
    twice = once.copy()
    for y in range(len(z)):
        left, here, right, out = once[y], once[y, step:], once[y, 2 * step :], twice[y, step:]
        for x in range(len(right)):
            out[x] += _bend(left[x], here[x], right[x]) / 4
    return twice


@kernel()
def _add_cells(
    z: np.ndarray,
    corners: np.ndarray,
    parcel: np.ndarray,
    edges: np.ndarray,
    sums: np.ndarray,
    extremes: np.ndarray,
) -> None:
    for i, row in enumerate(parcel):
        if row < 0:
            continue
        for y in range(corners[i, 0], corners[i, 0] + 2):
            for x in range(corners[i, 1], corners[i, 1] + 2):
                if not np.isnan(z[y, x]):
                    sums[row, COUNT] += 1
                    sums[row, HEIGHT] += z[y, x]
                    sums[row, SLOPE] += np.exp(edges[i, 0])
                    sums[row, LOG_SLOPE] += edges[i, 0]
                    sums[row, LOG_CURVATURE] += edges[i, 1]
                    extremes[row, 0] = min(extremes[row, 0], z[y, x])
                    extremes[row, 1] = max(extremes[row, 1], z[y, x])


@kernel()
def _add_band(
    z: np.ndarray,
    corners: np.ndarray,
    cosine: np.ndarray,
    sine: np.ndarray,
    parcel: np.ndarray,
    sums: np.ndarray,
    first: int,
) -> None:
    for i, row in enumerate(parcel):
        if row < 0:
            continue
        total, size, square, cube = 0.0, 0.0, 0.0, 0.0
        top, left = corners[i, 0], corners[i, 1]
        for y in range(top, top + 2):
            for x in range(left, left + 2):
                height = z[y, x]
                if not np.isnan(height):
                    total, size = total + height, size + abs(height)
                    square, cube = square + height**2, cube + height**3
        sums[row, first + TOTAL] += total
        sums[row, first + SIZE] += size
        sums[row, first + SQUARE] += square
        sums[row, first + CUBE] += cube
        falling, rising = z[top + 1, left + 1] - z[top, left], z[top, left + 1] - z[top + 1, left]
        east, north = falling + rising, rising - falling
        if not np.isnan(east):
            # The structure tensor, turned to true north so that patches agree.
            along, askew = east**2 - north**2, 2 * east * north
            sums[row, first + STEEPNESS] += east**2 + north**2
            sums[row, first + ALONG] += along * cosine[i] - askew * sine[i]
            sums[row, first + ASKEW] += along * sine[i] + askew * cosine[i]
