"""A draft that answers a new label at once, before the whole of it is made again.

The scores near the label move as the fit's would, were its constants held and the labels far away
of no account. So an answer costs the same however large the map is.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import vstack
from scipy.spatial import KDTree

from terrasift.ground.parcels.runs import Runs
from terrasift.inputs.coordinates import directions
from terrasift.learning.kernel import Kernel, MapPlaces
from terrasift.mapping.draft.teaching import HELD_CELLS

MOST_NEW, NEAR_LABELS = 12, 40
# Cells are redrawn within so many of the labels' spacings, up to so many of them.
NEAR_SPACINGS, NEAR_CELLS = 6, 20_000
# A change of the scores that is smaller than this redraws nothing, and is not kept.
LEAST_CHANGE = 0.02


@dataclass(frozen=True)
class Sketch:
    """``ids`` and ``probability`` are by cell, as a draft's are. Only open cells follow the model.

    ``changes`` are what later labels have added to the ``scores``, each at some rising cells.
    """

    runs: Runs
    ids: np.ndarray
    probability: np.ndarray
    is_open: np.ndarray
    places: MapPlaces
    labelled: MapPlaces
    kernel: Kernel
    scores: np.ndarray
    changes: tuple[tuple[np.ndarray, np.ndarray], ...] = ()

    def cells_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The cell that holds each point, or -1."""
        return self.runs.rows_at(lon, lat)

    def taught(self, lon: np.ndarray, lat: np.ndarray, unit_id: int) -> "Sketch":
        """With these places labelled. The id counts from 1, and may be that of a new unit."""
        lon, lat = np.atleast_1d(lon), np.atleast_1d(lat)
        under = self.cells_at(lon, lat)
        touched = np.unique(under[under >= 0])
        if not len(touched):
            return self
        cells = touched[:: -(-len(touched) // MOST_NEW)]
        new = self.places[cells]
        near = self._near(new.points)
        held = np.union1d(touched, self._beside(near[self.is_open[near]], lon, lat))
        count = max(unit_id, self.scores.shape[1], *(each.shape[1] for _, each in self.changes))
        misses = np.eye(count)[unit_id - 1] - self._scores_at(cells, count)
        change = self._influence(new, near) @ misses.astype(np.float32)
        is_moved = np.abs(change).max(axis=1) > LEAST_CHANGE
        near, change = near[is_moved], change[is_moved]
        before = self._scores_at(near, count)
        after = before + change
        is_redrawn = self.is_open[near] & (after.argmax(axis=1) != before.argmax(axis=1))
        is_redrawn |= (self.ids[near] == 0) & (change[:, unit_id - 1] > 0.25)
        ids, probability, is_open = self.ids.copy(), self.probability.copy(), self.is_open.copy()
        redrawn = after[is_redrawn]
        ids[near[is_redrawn]] = redrawn.argmax(axis=1) + 1
        probability[near[is_redrawn]] = redrawn.max(axis=1) / (redrawn.clip(0).sum(axis=1) + 1e-9)
        ids[held], probability[held], is_open[held] = unit_id, 1, False
        return replace(
            self,
            ids=ids,
            probability=probability,
            is_open=is_open,
            labelled=_joined(self.labelled, new),
            changes=(*self.changes, (near, change)) if len(near) else self.changes,
        )

    def _near(self, new: np.ndarray) -> np.ndarray:
        reach, middle = NEAR_SPACINGS * self.kernel.spacing, new[len(new) // 2]
        widest = reach + np.linalg.norm(new - middle, axis=1).max()
        cells = np.flatnonzero(self.places.points @ middle >= 1 - widest**2 / 2)
        squares = 2 - 2 * (new @ self.places.points[cells].T).max(axis=0)
        most = min(NEAR_CELLS, len(cells)) - 1
        return cells[squares <= min(reach**2, np.partition(squares, most)[most])]

    def _beside(self, cells: np.ndarray, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """Those of the cells that a draft gives to these places, whatever the scores."""
        reach = HELD_CELLS * 1000 * self.runs.grid.size_km / self.runs.grid.radius_m
        marks = KDTree(directions(lon, lat))
        gaps = marks.query(self.places.points[cells], distance_upper_bound=reach)[0]
        return cells[np.isfinite(gaps)]

    def _influence(self, new: MapPlaces, cells: np.ndarray) -> np.ndarray:
        """By (cell, new label): how much of that label's miss the cell takes up."""
        closeness = (self.labelled.points @ new.points.T).max(axis=1)
        both = _joined(self.labelled[np.argsort(-closeness)[:NEAR_LABELS]], new)
        columns = np.linalg.solve(self.kernel.among(both), np.eye(len(both))[:, -len(new) :])
        return self.kernel.to(both)(self.places[cells]) @ columns.astype(np.float32)

    def _scores_at(self, cells: np.ndarray, count: int) -> np.ndarray:
        scores = np.zeros((len(cells), count), np.float32)
        scores[:, : self.scores.shape[1]] = self.scores[cells]
        # A unit that no label had taught there starts level with the others.
        scores[scores < -1] = 0
        for changed, change in self.changes:
            place = np.searchsorted(changed, cells).clip(max=len(changed) - 1)
            is_changed = changed[place] == cells
            scores[is_changed, : change.shape[1]] += change[place[is_changed]]
        return scores


def _joined(one: MapPlaces, other: MapPlaces) -> MapPlaces:
    return MapPlaces(
        points=np.vstack([one.points, other.points]),
        fine=np.vstack([one.fine, other.fine]),
        coarse=np.vstack([one.coarse, other.coarse]),
        strike=np.vstack([one.strike, other.strike]),
        sides=vstack([one.sides, other.sides], format="csr"),
        face=np.append(one.face, other.face),
    )
