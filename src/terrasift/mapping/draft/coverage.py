"""The polygons of a draft: the mapper's own, untouched, and the drafted ground round them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from terrasift.ground.outlines.edges import OUTSIDE, Edges, edges_of
from terrasift.ground.outlines.longitudes import areas_km2
from terrasift.ground.outlines.polygons import Polygons
from terrasift.ground.outlines.specks import without_specks
from terrasift.inputs.shapes import polygons as on_the_body
from terrasift.mapping.draft.frame import Frame
from terrasift.mapping.draft.snapping import ribs_of, snapped
from terrasift.mapping.labels.drawn import first_holder
from terrasift.mapping.labels.record import AFRESH, NO_FEATURE, UNMAPPED_ID, Claimed

# A few millimetres.
HAIRLINE_DEG = 3e-8
# Faces are dissolved by group. That of drafted ground is its id, and those of the mapper's shapes
# count down from here. A negative group never takes in a speck, and is never taken for one.
FIRST_CLAIM = UNMAPPED_ID - 1
# Drafted ground in each closed face has groups of its own, so that a contact stays a boundary.
IDS_PER_FACE = 256


@dataclass(frozen=True)
class Coverage:
    """Polygons with no gaps or overlaps, each with its id, and the feature that drew it or -1."""

    shapes: np.ndarray
    ids: np.ndarray
    feature: np.ndarray

    @cached_property
    def polygons(self) -> on_the_body.Polygons:
        """What finds the one under a longitude and latitude."""
        rows = np.arange(len(self.shapes))
        return on_the_body.Polygons(self.shapes, rows, np.full(len(rows), "", dtype=object), rows)


@dataclass(frozen=True)
class Guides:
    """The mapper's points with their ``ids``, their lines, and the faces that those close.

    A drafted boundary within ``reach_deg`` of a line moves onto it.
    """

    marks: np.ndarray
    ids: np.ndarray
    lines: np.ndarray
    faces: np.ndarray
    reach_deg: float


def coverage_of(
    drafted: Polygons,
    claimed: Claimed,
    guides: Guides,
    frame: Frame,
    least_km2: float,
    radius_m: float,
) -> Coverage:
    """The frame, filled exactly. Ground that is neither drafted nor claimed is unmapped.

    What the mapper's shapes or the frame leave of a drafted polygon joins its neighbour if it is
    under the least area, unless one of the mapper's marks touches it. It never joins a polygon
    of theirs: between them it stays, and outside them, as along a coast, it is unmapped.
    """
    is_whole = np.isclose(shapely.area(drafted.shapes).sum(), frame.world.area, rtol=1e-12)
    if is_whole and frame.outline.covers(frame.world) and not len(claimed) + len(guides.lines):
        return Coverage(drafted.shapes, drafted.labels, np.full(len(drafted.labels), NO_FEATURE))
    marks = guides.marks
    faces, groups = _overlaid(drafted, claimed, guides, frame)
    if len(guides.lines):
        face, mark = shapely.STRtree(marks).query(faces, "covers")
        is_held = np.isin(np.arange(len(faces)), face[groups[face] == guides.ids[mark]])
        groups = snapped(faces, groups, guides.lines, guides.reach_deg, is_held)
    groups = _by_face(faces, groups, guides.faces)
    shapes, groups = _without_hairlines(*_dissolved(faces, groups))
    is_reshape = np.isin(FIRST_CLAIM - groups, np.flatnonzero(claimed.feature == NO_FEATURE))
    if is_reshape.any():
        marks = np.append(marks, shapely.point_on_surface(shapes[is_reshape]))
        shapes, groups = _dissolved(
            shapes, _reshaped(shapes, groups, is_reshape, claimed, guides.faces)
        )
    areas = areas_km2(shapes, radius_m)
    shapes, groups = _dissolved(
        shapes, _tidied(shapes, groups, areas, least_km2, marks, guides, frame)
    )
    claim = np.where(groups <= FIRST_CLAIM, FIRST_CLAIM - groups, -1)
    return Coverage(
        shapes=shapes,
        ids=np.where(claim >= 0, np.append(claimed.ids, 0)[claim], _ids_of(groups)),
        feature=np.append(claimed.feature, NO_FEATURE)[claim],
    )


def is_hairline(shapes: np.ndarray) -> np.ndarray:
    """Rounding leaves such between polygons that share an edge, as when they are reprojected."""
    return 2 * shapely.area(shapes) <= HAIRLINE_DEG * shapely.length(shapes)


def _by_face(shapes: np.ndarray, groups: np.ndarray, closed: np.ndarray) -> np.ndarray:
    if not len(closed):
        return groups
    face = first_holder(closed, shapely.point_on_surface(shapes)).clip(0)
    return np.where(groups >= 0, groups + IDS_PER_FACE * face, groups)


def _ids_of(groups: np.ndarray) -> np.ndarray:
    return np.where(groups >= 0, groups % IDS_PER_FACE, groups)


def _overlaid(
    drafted: Polygons, claimed: Claimed, guides: Guides, frame: Frame
) -> tuple[np.ndarray, np.ndarray]:
    """The faces that all the outlines cut the frame into, and the group of each.

    The lines are noded together once, so the faces share their vertices exactly. A drawn polygon
    only gains a vertex where another line meets its edge.
    """
    edges = [frame.outline, frame.dem] if frame.overhangs else [frame.outline]
    cuts = [*shapely.boundary(edges), *shapely.boundary(claimed.shapes), *guides.lines]
    if len(guides.lines):
        cuts += [*ribs_of(guides.lines, guides.reach_deg)]
    # Most drafted edges meet none of these, and are noded already.
    own = edges_of(drafted.shapes).lines
    is_cut = np.zeros(len(own), bool)
    is_cut[shapely.STRtree(own).query(cuts, "intersects")[1]] = True
    lines = shapely.get_parts(shapely.union_all([*cuts, *own[is_cut]]))
    faces = shapely.get_parts(shapely.polygonize(np.append(lines, own[~is_cut])))
    inside = shapely.point_on_surface(faces)
    is_framed = first_holder(np.array([frame.outline]), inside) >= 0
    faces, inside = faces[is_framed], inside[is_framed]
    under = np.append(drafted.labels, UNMAPPED_ID)[first_holder(drafted.shapes, inside)]
    if frame.overhangs:
        under[first_holder(np.array([frame.dem]), inside) < 0] = UNMAPPED_ID
    over = first_holder(claimed.shapes, inside)
    is_claimed = np.append(claimed.ids, AFRESH)[over] != AFRESH
    return faces, np.where(is_claimed, FIRST_CLAIM - over, under)


def _without_hairlines(shapes: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if not (is_thin := is_hairline(shapes)).any():
        return shapes, groups
    sizes, lowest = np.where(is_thin, 0.0, 1.0), groups.min()
    joined = without_specks(groups - lowest, sizes, _touching(edges_of(shapes)), 0.5)
    return _dissolved(shapes, joined + lowest)


def _reshaped(
    shapes: np.ndarray,
    groups: np.ndarray,
    is_reshape: np.ndarray,
    claimed: Claimed,
    closed: np.ndarray,
) -> np.ndarray:
    """Ground that only has an id joins a drawn polygon of that id beside it, or the draft's."""
    is_claim = groups <= FIRST_CLAIM
    ids = np.where(
        is_claim, claimed.ids[np.where(is_claim, FIRST_CLAIM - groups, 0)], _ids_of(groups)
    )
    pairs = _touching(edges_of(shapes))
    pairs = np.vstack([pairs, pairs[:, ::-1]])
    own, other = pairs[ids[pairs[:, 0]] == ids[pairs[:, 1]]].T
    groups = np.where(is_reshape, _by_face(shapes, ids, closed), groups)
    while True:
        is_drawn = groups <= FIRST_CLAIM
        joins = is_reshape[own] & ~is_drawn[own] & is_drawn[other]
        if not joins.any():
            return groups
        groups[own[joins]] = groups[other[joins]]


def _tidied(
    shapes: np.ndarray,
    groups: np.ndarray,
    areas: np.ndarray,
    least_km2: float,
    marks: np.ndarray,
    guides: Guides,
    frame: Frame,
) -> np.ndarray:
    """The groups, once the scraps have joined their neighbours."""
    edges = edges_of(shapes)
    touching = _touching(edges)

    def touches(is_other: np.ndarray) -> np.ndarray:
        pairs = np.vstack([touching, touching[:, ::-1]])
        return np.isin(np.arange(len(shapes)), pairs[is_other[pairs[:, 1]], 0])

    is_at_edge = np.isin(np.arange(len(shapes)), edges.left[edges.right == OUTSIDE])
    is_cut = touches(groups <= FIRST_CLAIM) | is_at_edge
    is_cut[shapely.STRtree(shapes).query(guides.lines, "dwithin", HAIRLINE_DEG)[1]] = True
    # A piece at the seam may be small only because it goes on across it.
    is_loose = is_cut & shapely.contains_properly(frame.world, shapes)
    is_loose[shapely.STRtree(marks).query(shapes, "intersects")[0]] = False
    face = groups // IDS_PER_FACE
    in_one_face = touching[face[touching[:, 0]] == face[touching[:, 1]]]
    joined = without_specks(groups, areas, in_one_face, least_km2, ~is_loose)
    is_scrap = is_loose & (groups >= 0) & (areas < least_km2) & ~touches(groups >= 0)
    is_scrap &= touches(groups <= FIRST_CLAIM) & touches(groups == UNMAPPED_ID)
    return np.where(is_scrap, UNMAPPED_ID, joined)


def _touching(edges: Edges) -> np.ndarray:
    return np.column_stack([edges.left, edges.right])[edges.right != OUTSIDE]


def _dissolved(faces: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The connected pieces of each group of faces, and the group of each."""
    order = np.argsort(groups, kind="stable")
    names, starts = np.unique(groups[order], return_index=True)
    joined = [_joined(faces[own]) for own in np.split(order, starts[1:])]
    pieces, place = shapely.get_parts(joined, return_index=True)
    return pieces, names[place]


def _joined(faces: np.ndarray) -> shapely.Geometry:
    if len(faces) == 1:
        return faces[0]
    # The union of a coverage is quick, but can leave a ring that touches itself.
    joined = shapely.coverage_union_all(faces)
    return joined if joined.is_valid else shapely.union_all(faces)
