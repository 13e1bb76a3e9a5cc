"""How the mapper's contacts part the ground: into faces where they close, and sides where not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from terrasift.ground.outlines.longitudes import from_west
from terrasift.inputs.coordinates import directions
from terrasift.inputs.shapes.polygons import Polygons
from terrasift.mapping.draft.frame import Frame
from terrasift.mapping.labels.lines import is_concealed, is_fault, parts_units, type_of
from terrasift.mapping.work.rows import Row

# An open contact is felt for this share of its length, or so many spacings of the labels if that
# is less. It fades to nothing at twice that.
FELT_LENGTH, FELT_SPACINGS = 1.0, 3.0
# A line that closes a gap runs on by this much, so that it surely crosses the other.
OVERRUN_DEG = 1e-9


@dataclass(frozen=True)
class Partings:
    """Single lines in degrees. ``closings`` bridge the small gaps that the ``contacts`` leave.

    ``faces`` fill the frame, and those that meet at the seam share a ``number``, from 0. Ground
    outside the frame counts as the nearest face's. ``loose`` are the contacts that close nothing.
    """

    contacts: np.ndarray
    faults: np.ndarray
    closings: np.ndarray
    faces: np.ndarray
    number: np.ndarray
    loose: np.ndarray
    west: float
    cell_deg: float

    @property
    def lines(self) -> np.ndarray:
        """All that a boundary of the draft may follow."""
        return np.concatenate([self.contacts, self.closings, self.faults])

    @property
    def is_parted(self) -> bool:
        """Whether there are several faces."""
        return bool(self.number.any())

    def face_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The number of each point's."""
        if not self.is_parted:
            return np.zeros(len(lon), int)
        rows = self._polygons.rows_at(lon, lat)
        outside = shapely.points(from_west(lon[rows < 0], self.west), lat[rows < 0])
        rows[rows < 0] = shapely.STRtree(self.faces).nearest(outside)
        return self.number[rows]

    def sides_at(self, points: np.ndarray, spacing: float) -> csr_array:
        """By (unit vector, loose contact): 1 on its left and -1 on its right, fading away from it.

        Beyond an end the two pass into each other along its last heading, so that it is carried on.
        """
        if not len(self.loose):
            return csr_array((len(points), 0), dtype=np.float32)
        tree = KDTree(points, balanced_tree=False)
        found = [_sides(line, tree, spacing, self.cell_deg) for line in self.loose]
        rows, values = map(np.concatenate, zip(*found, strict=True))
        columns = np.repeat(np.arange(len(found)), [len(own) for own, _ in found])
        return csr_array((values.astype(np.float32), (rows, columns)), (len(points), len(found)))

    @cached_property
    def _polygons(self) -> Polygons:
        rows = np.arange(len(self.faces))
        return Polygons(self.faces, rows, np.full(len(rows), "", dtype=object), rows)


def partings_of(lines: list[Row], frame: Frame, cell_deg: float, gap_deg: float) -> Partings:
    """An end that misses a line or the frame by under ``gap_deg``, short or long, meets it."""
    lines = [row for row in lines if parts_units(type_of(row)) and not is_concealed(row)]
    contacts = np.array([row.shape for row in lines if not is_fault(row)], dtype=object)
    faults = np.array([row.shape for row in lines if is_fault(row)], dtype=object)
    closings = loose = np.empty(0, object)
    faces = shapely.get_parts(frame.outline)
    number = np.zeros(len(faces), int)
    if len(contacts):
        rim = shapely.get_parts(frame.outline.boundary)
        closings = _closings(_noded([*contacts, *rim]), gap_deg)
        bounding = _noded([*contacts, *closings, *rim])
        faces, cuts, dangles, _ = map(shapely.get_parts, shapely.polygonize_full(bounding))
        faces = faces[shapely.intersects(frame.outline, shapely.point_on_surface(faces))]
        number = _joined_at_seam(faces, frame.west)
        loose = shapely.get_parts(shapely.line_merge(shapely.MultiLineString([*cuts, *dangles])))
        loose = loose[shapely.length(loose) > gap_deg]
    return Partings(contacts, faults, closings, faces, number, loose, frame.west, cell_deg)


def free_ends(lines: np.ndarray) -> np.ndarray:
    """By (line, first or last vertex): whether no other of these noded lines ends there."""
    tips = np.stack([shapely.get_coordinates(shapely.get_point(lines, n)) for n in (0, -1)], axis=1)
    _, place, count = np.unique(tips.view(complex).ravel(), return_inverse=True, return_counts=True)
    return (count[place] == 1).reshape(-1, 2)


def _noded(lines: list[shapely.Geometry]) -> np.ndarray:
    return shapely.get_parts(shapely.line_merge(shapely.union_all(lines)))


def _closings(lines: np.ndarray, gap_deg: float) -> np.ndarray:
    """From each free end that is no overshoot to the nearest line, if that is near enough."""
    is_free = free_ends(lines)
    is_overshoot = (is_free.sum(axis=1) == 1) & (shapely.length(lines) < gap_deg)
    lines, is_free = lines[~is_overshoot], is_free[~is_overshoot]
    tree, found = shapely.STRtree(lines), []
    for line, end in zip(*np.nonzero(is_free), strict=True):
        course = shapely.get_coordinates(lines[line])[:: -1 if end else 1]
        tip = shapely.Point(course[0])
        others = [lines[n] for n in tree.query(tip, "dwithin", gap_deg) if n != line]
        # A ring may fail to meet itself, but not just behind its own end.
        along = np.append(0, np.linalg.norm(np.diff(course, axis=0), axis=1).cumsum())
        far = course[along > 3 * gap_deg]
        others += [shapely.LineString(far)] if len(far) > 1 else list(shapely.points(far))
        gaps = shapely.distance(tip, np.array(others, dtype=object))
        if len(gaps) and gaps.min() <= gap_deg:
            found += _bridge(course, others[gaps.argmin()])
    return np.array(found, dtype=object)


def _bridge(course: np.ndarray, other: shapely.Geometry) -> list[shapely.LineString]:
    """From the start of a course. It ends on a vertex that is nearest, or else just crosses."""
    start, end = shapely.get_coordinates(shapely.shortest_line(shapely.Point(course[0]), other))
    corners = shapely.get_coordinates(other)
    misses = np.linalg.norm(corners - end, axis=1)
    if misses.min() < OVERRUN_DEG and (corners[misses.argmin()] != start).any():
        return [shapely.LineString([start, corners[misses.argmin()]])]
    is_touching = np.linalg.norm(end - start) < OVERRUN_DEG / 1000
    heading = course[0] - course[1] if is_touching else end - start
    return [shapely.LineString([start, end + OVERRUN_DEG * heading / np.linalg.norm(heading)])]


def _joined_at_seam(faces: np.ndarray, west: float) -> np.ndarray:
    left, _, right, _ = shapely.bounds(faces).T
    western, eastern = np.flatnonzero(left <= west), np.flatnonzero(right >= west + 360)
    moved = shapely.transform(faces[eastern], lambda xy: xy - (360, 0))
    one, other = shapely.STRtree(moved).query(faces[western], "intersects")
    is_joined = shapely.length(faces[western[one]] & moved[other]) > 100 * OVERRUN_DEG
    pairs = western[one[is_joined]], eastern[other[is_joined]]
    links = coo_array((np.ones(is_joined.sum()), pairs), (len(faces),) * 2)
    return connected_components(links, directed=False)[1]


def _sides(
    line: shapely.LineString, tree: KDTree, spacing: float, cell_deg: float
) -> tuple[np.ndarray, np.ndarray]:
    """The points of the tree that feel a line, and how."""
    line = shapely.segmentize(shapely.simplify(line, cell_deg / 20), cell_deg / 2)
    corners = directions(*shapely.get_coordinates(line).T)
    steps = np.diff(corners, axis=0)
    felt = min(FELT_LENGTH * np.linalg.norm(steps, axis=1).sum(), FELT_SPACINGS * spacing)
    # At a corner, both of its steps say which way is left.
    headings = steps / (np.linalg.norm(steps, axis=1, keepdims=True) + 1e-30)
    headings = np.vstack([headings[:1], headings[1:] + headings[:-1], headings[-1:]])
    lefts = np.cross(corners, headings)
    middle = corners.mean(axis=0)
    radius = np.linalg.norm(corners - middle, axis=1).max() + 2 * felt
    rows = np.array(tree.query_ball_point(middle, radius), dtype=int)
    gaps, nearest = KDTree(corners).query(tree.data[rows], distance_upper_bound=2 * felt)
    rows, gaps, nearest = (each[np.isfinite(gaps)] for each in (rows, gaps, nearest))
    offsets = tree.data[rows] - corners[nearest]
    across = (offsets * lefts[nearest]).sum(axis=1)
    ahead = (offsets * headings[nearest]).sum(axis=1)
    is_beyond = ((nearest == 0) & (ahead < 0)) | ((nearest == len(steps)) & (ahead > 0))
    side = np.where(is_beyond, across / (gaps + 1e-30), np.sign(across))
    return rows, side * (1 - gaps / (2 * felt)) ** 2
