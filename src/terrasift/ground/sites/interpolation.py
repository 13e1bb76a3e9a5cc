"""Heights between pixel centres.

Six-point Lagrange interpolation keeps nearly as much fine relief as a cubic spline. Unlike one it
reads three pixels each way and no farther, so a height does not depend on how the DEM was tiled
or batched, and a gap spoils only its own edge.
"""

import numpy as np

from terrasift.runtime.compiled import kernel

REACH_PX = 3


def interpolate(patch: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """``patch`` at fractional pixel positions.

    Within three pixels of a gap (NaN) it is bilinear over the valid neighbours. The result is NaN
    where the nearest pixel is a gap, or where the patch does not reach three pixels each way.
    """
    heights = np.empty(rows.size)
    _interpolate(patch, np.ravel(rows), np.ravel(columns), heights)
    return heights.reshape(rows.shape)


@kernel(inline="always")
def _weights(t: float) -> tuple[float, float, float, float, float, float]:
    a, b, c, d, e, f = t + 2, t + 1, t, t - 1, t - 2, t - 3
    ab, cd, ef = a * b, c * d, e * f
    return (
        b * cd * ef * (-1 / 120),
        a * cd * ef * (1 / 24),
        ab * d * ef * (-1 / 12),
        ab * c * ef * (1 / 12),
        ab * cd * f * (-1 / 24),
        ab * cd * e * (1 / 120),
    )


@kernel()
def _interpolate(
    patch: np.ndarray, rows: np.ndarray, columns: np.ndarray, heights: np.ndarray
) -> None:
    for i in range(rows.size):
        y, x = rows[i], columns[i]
        if not (2 <= y < patch.shape[0] - 3 and 2 <= x < patch.shape[1] - 3):
            heights[i] = np.nan
            continue
        row, column = int(y), int(x)
        down, across = _weights(y - row), _weights(x - column)
        total = 0.0
        for j in range(6):
            line = 0.0
            for k in range(6):
                # Unsigned indexes spare the check for negative ones.
                line += across[k] * patch[np.uintp(row - 2 + j), np.uintp(column - 2 + k)]
            total += down[j] * line
        if np.isnan(total) and not np.isnan(patch[int(y + 0.5), int(x + 0.5)]):
            total, weights = 0.0, 0.0
            for j in range(row, row + 2):
                for k in range(column, column + 2):
                    if not np.isnan(patch[j, k]):
                        weight = (1 - abs(y - j)) * (1 - abs(x - k))
                        total += weight * patch[j, k]
                        weights += weight
            total /= weights
        heights[i] = total
