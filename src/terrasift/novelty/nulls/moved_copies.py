"""Testing a shape against copies of itself, moved and turned at random on the same ground.

The real ground is its own null, so no correlation or trend has to be modelled.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.stats import false_discovery_control

from terrasift.runtime.compiled import kernel

# Copies are drawn together, and tried in these lots, as most shapes are soon beaten or never.
COPIES_PER_PASS, LOTS = 100, (slice(0, 20), slice(20, 50), slice(50, 100))
# Some copies fall off the study, so up to this many are drawn for each that is wanted.
MOST_DRAWN = 5
# It gives so many vectors, spread evenly over the ground.
RandomPoints = Callable[[int, np.random.Generator], np.ndarray]


@dataclass(frozen=True)
class Copies:
    """A test tries at ``most`` so many, and stops once it is beaten by ``enough`` of them."""

    most: int
    enough: int

    def turns(
        self, points: np.ndarray, random_points: RandomPoints, rng: np.random.Generator
    ) -> Iterator[np.ndarray]:
        """Lots of rotations. Each takes one of a shape's points to a random place and bearing."""
        for _ in range(MOST_DRAWN * self.most // COPIES_PER_PASS):
            poles = np.empty((2, COPIES_PER_PASS, 3))
            poles[0] = points[rng.integers(len(points), size=COPIES_PER_PASS)]
            poles[1] = random_points(COPIES_PER_PASS, rng)
            before, after = _frames(poles, rng.normal(size=poles.shape))
            turns = before.transpose(0, 2, 1) @ after
            yield from (turns[lot] for lot in LOTS)

    def outcome(self, lots: Iterator[np.ndarray]) -> tuple[float, int]:
        """The p-value and the copies tried, from whether each that landed beat the real shape.

        A test that stops early has the p-value of Besag and Clifford (1991).
        """
        beaten = tried = 0
        for lot in lots:
            for is_beaten in lot.tolist():
                beaten += is_beaten
                tried += 1
                if beaten == self.enough:
                    return beaten / tried, tried
                if tried == self.most:
                    return (beaten + 1) / (tried + 1), tried
        return (beaten + 1) / (tried + 1), tried


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's, among the p-values that are not NaN."""
    found, tested = np.full(len(p_values), np.nan), ~np.isnan(p_values)
    if tested.any():
        found[tested] = false_discovery_control(p_values[tested])
    return found


@kernel(error_model="numpy")
def _frames(poles: np.ndarray, bearings: np.ndarray) -> np.ndarray:
    """Three unit rows at right angles. The first is the pole, and the second across its bearing."""
    frames = np.empty((len(poles), poles.shape[1], 3, 3))
    for i in range(len(poles)):
        for j in range(poles.shape[1]):
            x, y, z = poles[i, j, 0], poles[i, j, 1], poles[i, j, 2]
            a, b, c = bearings[i, j, 0], bearings[i, j, 1], bearings[i, j, 2]
            for row in range(3):
                length = np.sqrt(x * x + y * y + z * z)
                frames[i, j, row, 0] = x / length
                frames[i, j, row, 1] = y / length
                frames[i, j, row, 2] = z / length
                if row:
                    a, b, c = x, y, z
                    x, y, z = poles[i, j, 0], poles[i, j, 1], poles[i, j, 2]
                x, y, z = y * c - z * b, z * a - x * c, x * b - y * a
    return frames
