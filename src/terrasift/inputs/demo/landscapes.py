"""Landforms for the demo planet, as heights in metres on a global grid in degrees."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra

from terrasift.inputs.demo.noise import fractal


@dataclass(frozen=True)
class Globe:
    """A grid of ``rows`` by twice as many pixels, from 0 E and 90 N."""

    radius_km: float
    rows: int
    cores: int = 1

    @cached_property
    def points(self) -> np.ndarray:
        """The unit vector of each pixel."""
        centres = (np.arange(2 * self.rows) + 0.5) * 180 / self.rows
        lon = np.radians(centres)
        lat = np.radians(90 - centres[: self.rows, None])
        # Each sine is taken once for its row or column.
        axes = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)
        return np.stack(np.broadcast_arrays(*axes), axis=-1)

    @property
    def pixel_km(self) -> float:
        """The north-south size of a pixel."""
        return np.pi * self.radius_km / self.rows

    def noise(
        self,
        where: np.ndarray,
        longest_km: float,
        shortest_km: float,
        hurst: float,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Self-affine noise of unit variance where ``where`` is positive, and 0 elsewhere."""
        field = np.zeros(where.shape)
        is_inside = where > 0
        points = self.points.reshape(-1, 3).compress(is_inside.ravel(), axis=0) * self.radius_km
        field[is_inside] = fractal(points, longest_km, shortest_km, hurst, rng, self.cores)
        return field

    def strewn(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """The colatitude, row and column of so many points, spread evenly over the sphere."""
        per_radian = self.rows / np.pi
        colatitudes = np.arccos(rng.uniform(-1, 1, count))
        longitudes = rng.uniform(0, 2 * np.pi, count)
        rows = (colatitudes * per_radian).astype(int)
        return colatitudes, rows, (longitudes * per_radian).astype(int)

    def stamp(
        self,
        where: np.ndarray,
        radii_km: np.ndarray,
        profile: Callable[[np.ndarray, float], np.ndarray],
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Round landforms strewn evenly over the sphere, and kept where ``where`` is positive.

        ``profile`` gives height from distance in radii (up to 2) and the radius.
        """
        heights, per_radian = np.zeros(where.shape), self.rows / np.pi
        colatitudes, rows, columns = self.strewn(len(radii_km), rng)
        for i in np.flatnonzero(where[rows, columns] > 0):
            reach = int(2 * radii_km[i] / self.pixel_km) + 1
            sine = np.sin(colatitudes[i]) - reach / per_radian
            wide = min(int(reach / max(sine, 1e-9)) + 1, self.rows)
            down = slice(max(rows[i] - reach, 0), rows[i] + reach + 1)
            across: slice | np.ndarray = slice(columns[i] - wide, columns[i] + wide)
            if not wide <= columns[i] <= 2 * self.rows - wide:
                across = np.arange(columns[i] - wide, columns[i] + wide) % (2 * self.rows)
            squares = (self.points[down, across] - self.points[rows[i], columns[i]]) ** 2
            chord = np.sqrt(squares[..., 0] + squares[..., 1] + squares[..., 2])
            distance = chord * self.radius_km / radii_km[i]
            heights[down, across] += profile(np.minimum(distance, 2), radii_km[i])
        return heights


def crater(distance: np.ndarray, radius_km: float) -> np.ndarray:
    """A flat-floored bowl with a raised rim and an ejecta blanket."""
    depth_m = 210 * radius_km**0.6
    bowl = np.maximum(distance**2.5, 0.15) * 1.3 - 1
    blanket = 0.3 * (np.maximum(distance, 1) ** -3 - 0.125) / 0.875
    return depth_m * np.where(distance < 1, bowl, blanket)


def knob(distance: np.ndarray, radius_km: float) -> np.ndarray:
    """A steep-sided, flat-topped hill."""
    return 170 * radius_km * np.clip(2 - 1.6 * distance, 0, 1)


def valleys(globe: Globe, inside: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Branching valleys: the cheapest paths over random ground, cut as deep as they are fed."""
    cells = np.flatnonzero(inside)
    node = np.full(inside.shape, -1)
    node[inside] = np.arange(len(cells))
    cost = np.exp(1.5 * globe.noise(inside, 24, 6, 0.0, rng))[inside]
    points, links = globe.points[inside], []
    for shift in ((0, 1), (1, 0), (1, 1), (1, -1)):
        other = np.roll(node, shift, axis=(0, 1))[inside]
        here, there = np.flatnonzero(other >= 0), other[other >= 0]
        length = np.linalg.norm(points[here] - points[there], axis=1)
        links.append((length * (cost[here] + cost[there]), here, there))
    weights, here, there = map(np.concatenate, zip(*links, strict=True))
    graph = sparse.csr_matrix((weights, (here, there)), shape=(len(cells),) * 2)
    mouths = node[inside & ~ndimage.binary_erosion(inside)]
    distance, downstream, _ = dijkstra(
        graph, directed=False, indices=mouths[::40], min_only=True, return_predecessors=True
    )
    fed, receiver = [1] * len(cells), downstream.tolist()
    for cell in np.argsort(-distance).tolist():
        if receiver[cell] >= 0:
            fed[receiver[cell]] += fed[cell]
    depth = np.zeros(inside.shape)
    depth[inside] = 130 * np.clip(np.log(np.array(fed) / 6), 0, 4.5)
    narrow, broad = (ndimage.gaussian_filter(depth, width, mode="wrap") for width in (0.8, 2.5))
    return -narrow - broad


def ridges(
    globe: Globe, where: np.ndarray, axis: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Sinuous wrinkle ridges that ring ``axis``, where ``where`` is positive."""
    is_wanted = where > 0
    across_km = np.arccos(np.clip((globe.points @ axis)[is_wanted], -1, 1)) * globe.radius_km
    across_km += 11 * globe.noise(where, 240, 15, 0.9, rng)[is_wanted]
    crest = np.zeros(where.shape)
    crest[is_wanted] = np.exp(-(((across_km % 26 - 13) / 4) ** 2))
    return 130 * crest * np.maximum(1 + 0.5 * globe.noise(where, 60, 30, 0.5, rng), 0)
