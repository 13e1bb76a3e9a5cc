"""Steps in the heights that no ground makes: one pixel wide, and of one height all along.

A real scarp falls across the pixels now one way and now another, and its height varies. A *link*
joins two pixels side by side. Its *jump* is the rise along it, less the mean rise along the links
before and after it. So a step of height h has the jumps -h/2, h and -h/2, and none farther off.
The search looks at every pixel, and no library follows such lines, so it is a kernel.
"""

import numpy as np

from terrasift.ground.flaws.kinds import Flaw
from terrasift.runtime.compiled import kernel

# A profile is the rises along this many links each side of one.
SIDE = 5
STRETCH_PX, LEAST_PX = 48, 12
# How clear a step must be. No scarp on Mars is clearer than 10 on a straight line, or 20 on any.
CLEAR_IF_STRAIGHT, CLEAR_IF_RAGGED, WORTH_STRAIGHTENING = 13.0, 30.0, 9.0
# A line's score keeps this share from row to row, and pays so much to move sideways.
MEMORY, SIDESTEP, LEAST_SCORE, MOST_GAIN = 0.96, 0.3, 55.0, 4.0
ROWS_BETWEEN_LOOKS = 12


def clearness(profiles: np.ndarray, precision_m: float, repeats: np.ndarray | float) -> np.ndarray:
    """How clearly each line is a step, from (lines, places along it, rises across it).

    It is the step's height in standard errors, where all that a step does not explain is error.
    Near a pole, narrow pixels sample each piece of a line ``repeats`` times.
    """
    jumps = jumps_of(profiles)
    height = _median(jumps[:, :, SIDE - 1])
    shape = np.zeros(2 * SIDE - 1)
    shape[SIDE - 2 : SIDE + 1] = -0.5, 1, -0.5
    left = np.abs(jumps - height[:, None, None] * shape)[:, :, 1:-1]
    error = np.fmax(1.48 * np.fmax.reduce(_median(left), axis=1), precision_m / 2 + 1e-3)
    count = (~np.isnan(jumps[:, :, SIDE - 1])).sum(axis=1)
    # Rounding makes terraces, and resampling repeats or skips a row of a slope.
    slope = np.abs(_median(profiles[:, :, SIDE - 1] + profiles[:, :, SIDE + 1])) / 2
    counts = (count >= LEAST_PX) & (np.abs(height) > 2 * precision_m + 1.1 * slope)
    return np.where(counts, np.abs(height) * np.sqrt(count / np.maximum(repeats, 1)) / error, 0)


def jumps_of(rises: np.ndarray) -> np.ndarray:
    """The jumps of all but the first and last of the rises along the last axis."""
    return rises[..., 1:-1] - (rises[..., :-2] + rises[..., 2:]) / 2


def _median(values: np.ndarray) -> np.ndarray:
    """Along the second axis, of what is not NaN. NumPy's own is ten times as slow on short rows."""
    middle = (~np.isnan(values)).sum(axis=1, keepdims=True) // 2
    return np.take_along_axis(np.sort(values, axis=1), middle, axis=1)[:, 0]


def find_steps(heights_m: np.ndarray, precision_m: float, narrowing: np.ndarray) -> np.ndarray:
    """By pixel, the ``Flaw`` of a step that runs for some ``STRETCH_PX``, straight or not.

    A glaring one is a ``STEP``, and a slight one a ``SEAM``.
    ``narrowing`` is, by row, how many times as tall as wide a pixel is on the ground.
    """
    found = np.zeros(heights_m.shape, np.uint8)
    for axis, marks, is_across in ((1, found, False), (0, found.T, True)):
        rises = np.diff(heights_m, axis=axis).astype(np.float32)
        rises = np.ascontiguousarray(rises.T if is_across else rises)
        last, ragged = _likely_lines(rises, np.float32(precision_m))
        rows, links = last[:, None] - np.arange(STRETCH_PX), ragged
        for least in (CLEAR_IF_RAGGED, CLEAR_IF_STRAIGHT):
            if not len(rows):
                break
            links = links.clip(SIDE, rises.shape[1] - SIDE - 1)
            profiles = rises[rows[..., None], links[..., None] + np.arange(-SIDE, SIDE + 1)]
            clear = clearness(profiles, precision_m, narrowing[links[:, 0]] if is_across else 1.0)
            jumps = jumps_of(profiles)[:, :, SIDE - 1]
            height = _median(jumps)[:, None]
            on_it = (np.abs(jumps - height) < np.abs(height) / 2) & (clear >= least)[:, None]
            kind = np.where(clear >= CLEAR_IF_RAGGED, Flaw.STEP, Flaw.SEAM).astype(np.uint8)
            for side in (0, 1):
                at = rows[on_it], links[on_it] + side
                np.bitwise_or.at(marks, at, kind[np.nonzero(on_it)[0]])
            again = (clear >= WORTH_STRAIGHTENING) & (clear < least)
            rows, links = rows[again], _straightened(links[again])
    return found


def _straightened(links: np.ndarray) -> np.ndarray:
    """The straight line through most of each, fitted again without the places that stray."""
    along, weights = np.arange(STRETCH_PX), np.ones(links.shape)
    terms = np.column_stack([np.ones(STRETCH_PX), along])
    for _ in range(4):
        weighted = weights[:, None, :] * terms.T
        line = np.linalg.solve(weighted @ terms, weighted @ links[..., None])[..., 0] @ terms.T
        weights = 1 / (1 + (links - line) ** 4)
    return np.rint(line).astype(np.int64)


@kernel()
def _likely_lines(rises: np.ndarray, precision_m: np.float32) -> tuple[np.ndarray, np.ndarray]:
    """The last row of each line that scores well, and its link in that row and those before."""
    gains, lasts, lines = _gains(rises, precision_m), [], []
    rows, links = rises.shape
    scores = np.zeros(rises.shape, np.float32)
    for sign in (np.float32(1), np.float32(-1)):
        for row in range(1, rows):
            above, here, gain = scores[row - 1], scores[row], gains[row]
            for i in range(links - 2):
                best = max(above[i + 1], max(above[i], above[i + 2]) - np.float32(SIDESTEP))
                here[i + 1] = np.float32(MEMORY) * best + sign * gain[i + 1]
            if row < STRETCH_PX or (rows - 1 - row) % ROWS_BETWEEN_LOOKS:
                continue
            for end in range(SIDE, links - SIDE):
                if here[end] > LEAST_SCORE and here[end - 1] < here[end] >= here[end + 1]:
                    lasts.append(row)
                    link = end
                    for back in range(STRETCH_PX):
                        lines.append(link)
                        above = scores[row - back - 1]
                        other = link - 1 if above[link - 1] > above[link + 1] else link + 1
                        if above[other] - SIDESTEP > above[link] and 0 < other < links - 1:
                            link = other
    return np.array(lasts), np.array(lines).reshape(-1, STRETCH_PX)


@kernel(error_model="numpy")
def _gains(rises: np.ndarray, precision_m: np.float32) -> np.ndarray:
    """Each link's jump, in the size of what a step there leaves unexplained; 0 beside a gap."""
    gains, jumps = np.zeros(rises.shape, np.float32), np.zeros(rises.shape[1], np.float32)
    half, most = np.float32(0.5), np.float32(MOST_GAIN)
    floor = precision_m * precision_m + np.float32(1e-6)
    for row in range(len(rises)):
        rise, gain = rises[row], gains[row]
        for i in range(len(rise) - 2):
            jumps[i + 1] = rise[i + 1] - half * (rise[i] + rise[i + 2])
        for i in range(len(rise) - 8):
            jump = jumps[i + 4]
            a, b = jumps[i + 3] + half * jump, jumps[i + 5] + half * jump
            c, d, e, f = jumps[i + 1], jumps[i + 2], jumps[i + 6], jumps[i + 7]
            left = a * a + b * b + c * c + d * d + e * e + f * f + floor
            ratio = jump / np.sqrt(left * np.float32(1 / 6))
            gain[i + 4] = min(max(ratio, -most), most) if ratio == ratio else np.float32(0)
    return gains
