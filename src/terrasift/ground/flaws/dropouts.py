"""Dropouts that another source has filled: specks one pixel thin, and all of one depth.

Small craters and narrow fissures make thin pits too. But theirs are of every depth, as each falls
differently across the pixels.
"""

import numpy as np

from terrasift.ground.flaws.kinds import Flaw
from terrasift.runtime.compiled import kernel

REACH_PX, LEAST_SPECKS = 24, 6
# A speck is so many times as deep as the rounding, and as any rise in the three pixels either side.
SHARPNESS = 6
# Depths within this ratio are alike. Those down to a third count against them, twice over.
ALIKE, LEAST_RIVAL, RIVAL_WEIGHT = 1.25, 1 / 3, 2


def find_dropouts(heights_m: np.ndarray, precision_m: float) -> np.ndarray:
    """By pixel, a slight ``SEAM`` at each, be it a pit or a spike."""
    found = np.zeros(heights_m.shape, np.uint8)
    single = heights_m.astype(np.float32)
    for heights, marks in ((single, found), (single.T, found.T)):
        depths, is_sharp = _depths(np.ascontiguousarray(heights), precision_m)
        if np.count_nonzero(is_sharp) < LEAST_SPECKS:
            continue
        for row, column in np.argwhere(is_sharp).tolist():
            near = tuple(slice(max(at - REACH_PX, 0), at + REACH_PX + 1) for at in (row, column))
            ratio = depths[near] / depths[row, column]
            is_alike = (ratio > 1 / ALIKE) & (ratio < ALIKE)
            specks = is_alike & is_sharp[near]
            if (specks[:, 1:] & ~specks[:, :-1]).sum() >= LEAST_SPECKS and (
                specks.sum() >= RIVAL_WEIGHT * ((ratio > LEAST_RIVAL) & ~is_alike).sum()
            ):
                marks[row, column] = Flaw.SEAM
    return found


@kernel()
def _depths(z: np.ndarray, precision_m: float) -> tuple[np.ndarray, np.ndarray]:
    """How far each pixel lies below those in the rows either side, and whether it is a speck."""
    depths, is_sharp = np.zeros(z.shape, np.float32), np.zeros(z.shape, np.bool_)
    least, half, sharpness = np.float32(precision_m + 1e-3), np.float32(0.5), np.float32(SHARPNESS)
    for row in range(3, len(z) - 3):
        a, b, c, d = z[row - 3], z[row - 2], z[row - 1], z[row]
        e, f, g, depth, sharp = z[row + 1], z[row + 2], z[row + 3], depths[row], is_sharp[row]
        for i in range(len(d)):
            depth[i] = half * (c[i] + e[i]) - d[i]
            rise = max(abs(a[i] - b[i]), abs(b[i] - c[i]), abs(e[i] - f[i]), abs(f[i] - g[i]))
            sharp[i] = abs(depth[i]) > sharpness * max(rise, half * abs(c[i] - e[i]), least)
    return depths, is_sharp
