"""The units of a map, learnt from terrain and from nearness to the labels."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from terrasift.learning.evidence import UNTAUGHT, Evidence
from terrasift.learning.kernel import Kernel, MapPlaces
from terrasift.learning.learner import PAIRS_PER_PASS, Learnt, judged
from terrasift.learning.ridge import Gaps, Places, Ridge, as_columns, squared_distances
from terrasift.learning.tuning import chosen_kernel
from terrasift.learning.validation import Labelled

# The labels' likeness to each other is raised by this much before ground is unlike them all.
UNLIKE_MARGIN = 1.5


@dataclass(frozen=True)
class LearntMap:
    """``scores`` are by (place, unit). They are rough probabilities, and the highest wins."""

    learnt: Learnt
    scores: np.ndarray
    kernel: Kernel
    evidence: Evidence


def learn_map(
    places: MapPlaces,
    labelled: MapPlaces,
    labels: Labelled,
    *,
    unit_count: int,
    spacing: float,
    areas: np.ndarray,
    is_wanted: np.ndarray,
) -> LearntMap:
    """Places that are not wanted are settled already, and take their nearest label's unit.

    A face takes only the units that are labelled in it. One with no label learns from them all.
    """
    assert labels.shapes is not None
    kernel = chosen_kernel(labelled, labels.units, labels.shapes, spacing)
    ridge = Ridge.fit(kernel.among(labelled), labels.units, unit_count, 0)
    distance, nearest = KDTree(labelled.points).query(places.points)
    nearest_unit = labels.units[nearest]
    scores = np.eye(unit_count, dtype=np.float32)[nearest_unit]
    is_bare = ~np.isin(places.face, labelled.face)
    _score(scores, places, np.flatnonzero(is_wanted & ~is_bare), labelled, kernel, ridge)
    if (is_wanted & is_bare).any():
        free = _unparted(labelled)
        freely = Ridge.fit(kernel.among(free), labels.units, unit_count, 0)
        _score(scores, _unparted(places), np.flatnonzero(is_wanted & is_bare), free, kernel, freely)
    found = Evidence.of(
        scores,
        nearest_unit,
        nearest_unit=nearest_unit,
        distance=distance,
        unlikeness=_unlikeness(places.coarse, labelled.coarse),
    )
    plain = Places(labelled.coarse, labelled.points)
    gaps = Gaps.to(plain)(plain)
    is_wanted = is_wanted | ~is_wanted.any()
    learnt = judged(found, ridge, gaps, labels, is_wanted=is_wanted, areas=areas, by_unit=True)
    is_unlike = learnt.is_unlike & (found.unlikeness > _usual_unlikeness(gaps, labels.shapes))
    # Where the terrain says nothing of the units, strange terrain is no reason to doubt one.
    is_unlike &= kernel.coarse > 0
    # The likeliest of so many units cannot be less likely than this.
    probability = np.maximum(learnt.probability, 1 / max(learnt.is_taught.sum(), 2))
    learnt = replace(learnt, probability=probability, is_unlike=is_unlike)
    return LearntMap(learnt, scores, kernel, found)


def label_spacing(wanted: np.ndarray, labelled: np.ndarray, least: float) -> float:
    """The typical chord from the wanted ground to its nearest label."""
    if not len(wanted):
        return least
    chords = KDTree(labelled).query(wanted[:: len(wanted) // 2000 + 1])[0]
    return max(float(np.median(chords)), least)


def _score(
    scores: np.ndarray,
    places: MapPlaces,
    rows: np.ndarray,
    labelled: MapPlaces,
    kernel: Kernel,
    ridge: Ridge,
) -> None:
    """Fill in these rows, face by face."""
    for face in np.unique(places.face[rows]):
        own, its_labels = rows[places.face[rows] == face], labelled.face == face
        is_taught = ridge.targets[its_labels].any(axis=0)
        weights = ridge.weights[its_labels].astype(np.float32)
        measured = kernel.to(labelled[its_labels])
        step = max(PAIRS_PER_PASS // 2 // len(weights), 64)
        for part in np.split(own, range(step, len(own), step)):
            scores[part] = np.where(is_taught, measured(places[part]) @ weights, UNTAUGHT)


def _unparted(places: MapPlaces) -> MapPlaces:
    return replace(places, sides=csr_array((len(places), 0)), face=np.zeros_like(places.face))


def _unlikeness(terrain: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """The squared distance to the most alike label. Rows of one parcel are measured once."""
    _, first, same = np.unique(terrain[:, -1], return_index=True, return_inverse=True)
    is_alone = (terrain[first[same]] != terrain).any(axis=1)
    rows = np.append(first, np.flatnonzero(is_alone))
    same[is_alone] = np.arange(len(first), len(rows))
    columns, step = as_columns(labelled), max(PAIRS_PER_PASS // len(labelled), 64)
    parts = np.split(rows, range(step, len(rows), step))
    return np.concatenate([squared_distances(terrain[p], columns).min(axis=1) for p in parts])[same]


def _usual_unlikeness(gaps: Gaps, shapes: np.ndarray) -> float:
    """On ground of noise no label is like another, and being unlike them means nothing."""
    is_apart = (shapes[:, None] != shapes) & (gaps.terrain > 1e-4)
    to_most_alike = np.where(is_apart, gaps.terrain, np.inf).min(axis=1)
    to_most_alike = to_most_alike[np.isfinite(to_most_alike)]
    return UNLIKE_MARGIN * float(np.quantile(to_most_alike, 0.75)) if len(to_most_alike) else 0.0
