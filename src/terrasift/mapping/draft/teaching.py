"""From labels on the ground to the unit of each cell."""

from dataclasses import dataclass

import numpy as np
import shapely

from terrasift.ground.outlines.specks import without_specks
from terrasift.ground.parcels.descriptors import describe
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.parcels.surroundings import Scale, averaging
from terrasift.inputs.coordinates import directions
from terrasift.inputs.shapes.points import Points
from terrasift.learning.axes import sharpened, terrain_axes
from terrasift.learning.kernel import MapPlaces
from terrasift.learning.map_learner import LearntMap, label_spacing, learn_map
from terrasift.learning.sampling import MOST_LABELS, sampled_labels
from terrasift.learning.validation import Labelled
from terrasift.mapping.draft import relief
from terrasift.mapping.draft.ground import Ground
from terrasift.mapping.draft.partings import Partings
from terrasift.mapping.labels.record import Claimed, Labels, width_deg

# Of the cells under strokes and polygons, so many are learnt from: more if strokes are many.
MOST_CELLS, CELLS_PER_STROKE = 1200, 4
# Whether ground is unlike every label is averaged with its neighbours so many times.
UNLIKE_STEPS = 4
# A label keeps the cells whose middles are within this share of a cell, so outlines pass round it.
HELD_CELLS = 0.9


@dataclass(frozen=True)
class Taught:
    """What the learner made of the ``places``, which are the cells, from the ``labelled`` ones.

    ``feature`` is that of each of the labelled. ``settled`` are the faces whose labels are all of
    one unit. By cell, ``is_open`` is where the model had a say, and ``known`` the unit that the
    mapper's word gives, or -1. ``links`` are the pairs of cells that no contact parts.
    """

    found: LearntMap
    places: MapPlaces
    labelled: MapPlaces
    feature: np.ndarray
    settled: Claimed
    is_open: np.ndarray
    known: np.ndarray
    links: np.ndarray


def teach(
    parcels: Parcels,
    ground: Ground,
    labels: Labels,
    partings: Partings,
    is_framed: np.ndarray,
    seed: int,
) -> Taught:
    """Points and strokes teach from where they are, and polygons by the cells under them."""
    covered = np.flatnonzero((labels.feature >= 0) & ~labels.is_marked)
    inner = Points(ground.lon[covered], ground.lat[covered], labels.feature[covered])
    given = Points.joined(labels.marks, inner)
    cells = np.append(ground.rows_at(labels.marks.lon, labels.marks.lat), covered)
    units = labels.features["unit"].to_numpy()[given.rows]
    face = partings.face_at(ground.lon, ground.lat)
    given_face = np.append(partings.face_at(labels.marks.lon, labels.marks.lat), face[covered])
    face_unit, settled = _settled_faces(partings, given_face, units, given.rows)
    known = np.where(face_unit[face] >= 0, face_unit[face], labels.unit)
    is_open = is_framed & (known < 0)

    is_point = np.isin(given.rows, labels.owners[shapely.get_dimensions(labels.shapes) == 0])
    # Each face is sampled, or a small one might be left with nothing to learn from.
    strata = np.unique(given_face * len(labels.units) + units, return_inverse=True)[1]
    rng = np.random.default_rng([seed, 21])
    strokes = np.unique(labels.owners[shapely.get_dimensions(labels.shapes) == 1])
    most = max(MOST_CELLS, min(CELLS_PER_STROKE * len(strokes), MOST_LABELS))
    rows, stands_for = sampled_labels(strata, is_point, rng, most)
    given, cells, units, given_face = given[rows], cells[rows], units[rows], given_face[rows]
    points = directions(given.lon, given.lat)
    spacing = label_spacing(ground.points[is_open], points, np.radians(width_deg(ground)))
    fine, coarse = _axes(parcels, ground, cells, units, given.rows)
    sides = partings.sides_at(np.vstack([ground.points, points]), spacing)
    places = MapPlaces(ground.points, fine, coarse, ground.strike, sides[: len(ground)], face)
    labelled = MapPlaces(
        points, fine[cells], coarse[cells], ground.strike[cells], sides[len(ground) :], given_face
    )
    # A shape counts for more the more it covers, but its parts are far from separate evidence.
    sizes = np.bincount(given.rows, stands_for)[given.rows]
    areas = stands_for / np.where(is_point[rows], 1, np.sqrt(sizes))
    found = learn_map(
        places,
        labelled,
        Labelled(cells, units, points, areas, given.rows, face_unit[given_face] >= 0),
        unit_count=len(labels.units),
        spacing=spacing,
        areas=ground.area_km2,
        is_wanted=is_open,
    )
    found.scores[known >= 0] = np.eye(len(labels.units), dtype=np.float32)[known[known >= 0]]
    links = _links(ground.neighbours, places)
    return Taught(found, places, labelled, given.rows, settled, is_open, known, links)


def drafted_ids(ground: Ground, labels: Labels, taught: Taught, least_km2: float) -> np.ndarray:
    """Each cell's unit from 1, or 0 if it is unlike every label. Labelled ones keep theirs."""
    learnt = taught.found.learnt
    is_unlike = learnt.is_unlike & taught.is_open
    if not ground.is_parcels and is_unlike.any():
        step, unlike = averaging(taught.links, ground.area_km2), is_unlike.astype(np.float32)
        for _ in range(UNLIKE_STEPS):
            unlike = step @ unlike
        is_unlike = unlike > 0.5
    known = np.where(taught.known >= 0, taught.known, _beside_marks(ground, labels))
    ids = 1 + np.where(known >= 0, known, np.where(is_unlike, -1, learnt.unit))
    return without_specks(ids, ground.area_km2, taught.links, least_km2, known >= 0)


def _beside_marks(ground: Ground, labels: Labels) -> np.ndarray:
    """By cell, the unit of a point or stroke that passes close to its middle, or -1."""
    known, marks = np.full(len(ground), -1), labels.marks
    if ground.is_parcels or not marks:
        return known
    reach = HELD_CELLS * np.radians(width_deg(ground))
    gaps, cells = ground.tree.query(directions(marks.lon, marks.lat), 4, distance_upper_bound=reach)
    units = np.repeat(labels.features["unit"].to_numpy()[marks.rows], 4)
    nearest_last = np.argsort(-gaps.ravel(), kind="stable")[np.isinf(gaps).sum() :]
    known[cells.ravel()[nearest_last]] = units[nearest_last]
    return known


def _settled_faces(
    partings: Partings, faces: np.ndarray, units: np.ndarray, features: np.ndarray
) -> tuple[np.ndarray, Claimed]:
    """By face, its labels' one unit or -1. Such a face is a polygon of its first label's."""
    count = int(partings.number.max()) + 1
    unit, feature = np.full((2, count), -1)
    if partings.is_parted:
        labelled, first = np.unique(faces, return_index=True)
        unit[labelled], feature[labelled] = units[first], features[first]
        unit[faces[units != unit[faces]]] = -1
    own = np.flatnonzero(unit[partings.number] >= 0)
    number = partings.number[own]
    return unit, Claimed(partings.faces[own], unit[number] + 1, feature[number])


def _axes(
    parcels: Parcels, ground: Ground, cells: np.ndarray, units: np.ndarray, shapes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By cell: of its own relief, and of its parcel. Sites are wide, and need no surroundings."""
    assert ground.parcel is not None
    table = describe(parcels).where(lambda column: parcels.is_cut or column.scale is Scale.OWN)
    # A shape shows which descriptors matter only once in each parcel.
    under = ground.parcel[cells]
    once = np.unique(shapes * len(parcels) + under, return_index=True)[1]
    coarse = terrain_axes(table.matrix(), table.weights, under[once], units[once])
    coarse = sharpened(coarse, under[once], units[once])
    if ground.is_parcels:
        return ground.fine, coarse
    fine = terrain_axes(ground.fine, relief.WEIGHTS, cells[once], units[once])
    return sharpened(fine, cells[once], units[once]), coarse[ground.parcel]


def _links(neighbours: np.ndarray, places: MapPlaces) -> np.ndarray:
    links = neighbours[places.face[neighbours[:, 0]] == places.face[neighbours[:, 1]]]
    if not places.sides.shape[1]:
        return links
    steps = abs(places.sides[links[:, 0]] - places.sides[links[:, 1]])
    return links[steps.max(axis=1).toarray().ravel() < 1]
