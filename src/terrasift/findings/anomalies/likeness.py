"""How far a small region is from its unit and from the others, by Fisher KL distance."""

import numpy as np

from terrasift.findings.novelty.null import residuals
from terrasift.space import gaussians
from terrasift.space.fisher import VARIANCE_FLOOR

Gaussian = tuple[np.ndarray, np.ndarray]

LEAST_UNIT_SITES, SURROUNDING_RINGS = 8, 3
# Two equally wide bell curves, two standard deviations apart, share a third of their area.
RESEMBLES_WITHIN = 2.0


def borrowed_gaussian(x: np.ndarray, lender: np.ndarray) -> Gaussian:
    """A group's mean, and its covariance mixed with the ``lender``'s, as of two sites a feature."""
    mean, borrowed = x.mean(axis=0) if len(x) else np.full(len(lender), np.nan), 2 * len(lender)
    scatter = (x - mean).T @ (x - mean) + borrowed * lender
    return mean, scatter / (max(len(x) - 1, 0) + borrowed)


def fisher_distance(first: Gaussian, second: Gaussian) -> float:
    """The mean of the two KL divergences between the groups on their Fisher axis, in nats."""
    return float(fisher_distances(first[0] - second[0], first[1], second[1]))


def fisher_distances(gaps: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The same from gaps between means, and the two covariances. Leading axes broadcast."""
    floor = VARIANCE_FLOOR * np.eye(gaps.shape[-1]) * (first + second + 1e-12)
    axes = (np.linalg.inv(first + second + floor) @ gaps[..., None])[..., 0]
    one, other = (
        np.maximum(
            (axes[..., None, :] @ (scatter + floor / 2) @ axes[..., None])[..., 0, 0], 1e-300
        )
        for scatter in (first, second)
    )
    apart, origin = (axes * gaps).sum(axis=-1), np.zeros(())
    both = gaussians.kl(apart, one, origin, other) + gaussians.kl(origin, other, apart, one)
    return np.maximum(both / 2, 0)


def reference_of(
    region: np.ndarray, codes: np.ndarray, pairs: np.ndarray
) -> tuple[int, np.ndarray]:
    """The unit that holds most of a region, and the rows of the rest of it.

    With no unit it is -1, and where there is no rest, the rows are those round the region.
    """
    inside = np.isin(np.arange(len(codes)), region)
    own = codes[region][codes[region] >= 0]
    unit = int(np.bincount(own).argmax()) if own.size else -1
    if unit >= 0 and (rest := np.flatnonzero((codes == unit) & ~inside)).size:
        return unit, rest
    near = inside.copy()
    for _ in range(SURROUNDING_RINGS):
        near[pairs[near[pairs].any(axis=1)]] = True
    return unit, np.flatnonzero(near & ~inside if (near != inside).any() else ~inside)


class UnitModels:
    """The units of eight sites or more, as Gaussians that borrow from the scatter of all."""

    def __init__(self, x: np.ndarray, codes: np.ndarray) -> None:
        left = residuals(x, codes)
        self._x, self._codes, self.pooled = x, codes, left.T @ left / len(x)
        large = np.flatnonzero(np.bincount(codes[codes >= 0]) >= LEAST_UNIT_SITES)
        self._models = {
            int(unit): borrowed_gaussian(x[codes == unit], self.pooled) for unit in large
        }

    def resembled(self, region: Gaussian, own_unit: int, own_distance: float) -> tuple[int, float]:
        """The other unit that a region is like, or -1, and its distance from the nearest other."""
        distances = {
            u: fisher_distance(region, m) for u, m in self._models.items() if u != own_unit
        }
        nearest = min(distances, key=distances.__getitem__, default=-1)
        distance = distances.get(nearest, np.nan)
        return nearest if distance < min(own_distance, RESEMBLES_WITHIN) else -1, distance

    def between_neighbours(self, pairs: np.ndarray) -> np.ndarray:
        """The distance between each two units that touch."""
        touching = np.unique(np.sort(self._codes[pairs], axis=1), axis=0).tolist()
        models = self._models
        return np.array(
            [
                fisher_distance(models[a], models[b])
                for a, b in touching
                if a != b and {a, b} <= {*models}
            ]
        )
