"""Labelled cells as a coverage: valid polygons that share their edges vertex for vertex."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from affine import Affine
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from terrasift.ground.outlines.crossings import Crossings, Row, crossings_of
from terrasift.ground.outlines.smoothing import smoothed
from terrasift.ground.parcels.runs import RUNS_PER_PASS, Runs

# In cells. A vertex goes if the triangle that it makes with its neighbours is under this, squared.
TOLERANCE = 0.25
# Straight edges need vertices to stay true when a GIS reprojects them.
LONGEST_EDGE_CELLS = 8
NO_GROUND = -1


@dataclass(frozen=True)
class Polygons:
    """One polygon for each connected piece of ground, and its label."""

    shapes: np.ndarray
    labels: np.ndarray

    def of_each(self, labels: Iterable[int]) -> list[shapely.MultiPolygon]:
        """All the ground of each label, which may be none."""
        return [shapely.MultiPolygon([*self.shapes[self.labels == n]]) for n in labels]


def polygons_of_raster(labels: np.ndarray, transform: Affine) -> Polygons:
    """Smooth polygons round the cells of each label. A negative label is no ground.

    ``transform`` takes a column and row to the coordinates wanted.
    """
    height, width = labels.shape
    rows = ((-row - 0.5, np.arange(width) + 0.5, labels[row]) for row in range(height))
    return _polygons(rows, (0, -height, width, 0), transform @ Affine.scale(1, -1))


def polygons_of_parcels(ground: Runs, labels: np.ndarray, west: float) -> Polygons:
    """The same for a label of each parcel, in degrees from ``west`` to ``west`` + 360."""
    grid, runs = ground.grid, np.flatnonzero((labels >= 0)[ground.parcel])
    if not len(runs):
        return Polygons(shapes=np.empty(0, object), labels=np.empty(0, int))
    left, right = _longitudes_of(ground, runs, west)
    # Two bands of no ground each way, and as many of their cells, let an outline close freely.
    top, bottom = grid.band_of(ground.first[runs[[0, -1]]])
    bands = range(max(top - 2, 0), min(bottom + 3, len(grid.counts)))
    margin = 2 * 360 / grid.counts[bands].min()
    left, right = 0 if right > 360 else max(left - margin, 0), min(right + margin, 360)
    del runs

    def rows() -> Iterator[Row]:
        for band in bands:
            # A pole's one cell is taken as several.
            count = grid.counts[band]
            step = 360 / max(count, 6)
            lat = (grid.edges[band] + grid.edges[band + 1]) / 2
            # A centre right beside the seam would leave a sliver there.
            first = math.ceil((west + left) / step - 0.25)
            stop = math.ceil((west + right) / step - 0.75)
            places = np.arange(first, stop)
            lon = (places + 0.5) * step
            cells = places if count >= 6 else (lon * count // 360).astype(int)
            own = ground.labels_along(band, labels).take(cells, mode="wrap")
            yield lat / grid.size_deg, (lon - west) / grid.size_deg, own

    frame = np.array([left, grid.edges[bands.stop], right, grid.edges[bands.start]])
    to_degrees = Affine.translation(west, 0) @ Affine.scale(grid.size_deg)
    return _polygons(rows(), tuple(frame / grid.size_deg), to_degrees)


def _longitudes_of(ground: Runs, runs: np.ndarray, west: float) -> tuple[float, float]:
    """How far east of ``west`` the first of these runs starts, and the last ends."""
    left, right = 360.0, 0.0
    for part in np.array_split(runs, len(runs) // RUNS_PER_PASS + 1):
        start, _, end, _ = ground.grid.bounds(ground.first[part])
        width = (end - start) * ground.length[part]
        start = (start - west) % 360
        left = min(left, start.min())
        right = max(right, (start + width).max())
        if right > 360:
            break  # One crosses the seam, so the frame goes all the way round.
    return left, right


def _polygons(rows: Iterable[Row], frame: tuple[float, ...], transform: Affine) -> Polygons:
    """``frame`` is the left, bottom, right and top of the rows' cells."""
    left, bottom, right, top = frame
    only_label = NO_GROUND

    def out_to_frame() -> Iterator[Row]:
        nonlocal only_label
        for number, (y, x, labels) in enumerate(rows):
            x = np.concatenate([[left], x, [right]])
            labels = np.maximum(np.concatenate([labels[:1], labels, labels[-1:]]), NO_GROUND)
            if number == 0:
                yield top, x, labels
            yield y, x, labels
        only_label = labels[0]
        yield bottom, x, labels

    crossings = crossings_of(out_to_frame())
    x, y = crossings.sides["x"], crossings.sides["y"]
    on_frame = np.isin(x, (left, right)).all(axis=1) | np.isin(y, (bottom, top)).all(axis=1)
    shapes, labels = np.array([shapely.box(*frame)]), np.array([only_label])
    if len(x):
        points = smoothed(crossings, np.asarray(on_frame))
        lines, first = _lines(crossings, points)
        rim = _rim(frame, points[: len(x)][on_frame])
        # The centres on the two sides of each line say what the polygons there are.
        known = crossings.sides[first].ravel()
        del crossings, x, y, points
        shapes = shapely.get_parts(shapely.polygonize(np.concatenate([lines, rim])))
        del lines
        tree = shapely.STRtree(shapely.points(known["x"], known["y"]))
        shape, centre = tree.query(shapes, "intersects")
        labels = np.full(len(shapes), NO_GROUND)
        labels[shape] = known["label"][centre]
    # Gaps are polygons until now, so that only the frame is left as it is.
    shapes = shapely.coverage_simplify(shapes, TOLERANCE, simplify_boundary=False)[labels >= 0]

    def placed(points: np.ndarray) -> np.ndarray:
        # The two sides of an edge divide it from opposite ends, and can differ in the last bit.
        # Rounding makes them equal, given an offset that no simple fraction lands on.
        even = np.floor(points * 2**12 + 1 / np.e) / 2**12
        on_frame = (points == (left, bottom)) | (points == (right, top))
        return np.column_stack(transform @ np.where(on_frame, points, even).T).round(10)

    shapes = shapely.transform(shapely.segmentize(shapes, LONGEST_EDGE_CELLS), placed)
    return Polygons(shapes=shapely.orient_polygons(shapes), labels=labels[labels >= 0])


def _lines(crossings: Crossings, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The steps joined up from junction to junction, and a crossing of each line."""
    (start, end), count = crossings.steps.T, len(crossings.steps)
    leaving = np.full(len(points), -1)
    leaving[start] = np.arange(count)
    leaving[len(crossings.sides) :] = -1
    step = np.flatnonzero(leaving[end] >= 0)
    links = step, leaving[end[step]]
    line = connected_components(_graph(*links, count), directed=False)[1]
    # A loop has no first step, so any will do.
    heads, is_first = np.unique(line, return_index=True)[1], np.ones(count, bool)
    is_first[links[1]] = False
    heads[line[is_first]] = np.flatnonzero(is_first)
    rooted = np.append(links[0], np.full(len(heads), count)), np.append(links[1], heads)
    order = breadth_first_order(_graph(*rooted, count + 1), count, return_predecessors=False)[1:]
    order = order[np.argsort(line[order], kind="stable")]
    at = np.searchsorted(line[order], np.arange(len(heads)))
    vertices = np.insert(end[order], at, start[heads])
    owners = np.insert(line[order], at, np.arange(len(heads)))
    return shapely.linestrings(points[vertices], indices=owners), np.minimum(start, end)[heads]


def _graph(start: np.ndarray, end: np.ndarray, size: int) -> csr_array:
    return csr_array((np.ones(len(start)), (start, end)), (size, size))


def _rim(frame: tuple[float, ...], ends: np.ndarray) -> np.ndarray:
    """The frame, in pieces that meet where lines end on it."""
    corners = shapely.get_coordinates(shapely.box(*frame))[:4]
    points = np.vstack([corners, ends])
    points = points[np.argsort(np.arctan2(*(points - corners.mean(axis=0)).T))]
    return shapely.linestrings(np.stack([points, np.roll(points, 1, axis=0)], axis=1))
