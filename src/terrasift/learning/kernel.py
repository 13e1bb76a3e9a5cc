"""How much a label says of a place on a map: by nearness, by terrain, and by what lies between.

Each factor is positive definite, so the fit is stable whatever its constants. Distances that follow
the grain of the ground are those of Paciorek and Schervish (2006).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from terrasift.learning.ridge import as_columns, as_rows, squared_distances

# What sets a label apart from its neighbours is mostly an outcrop, this many spacings wide, and
# only for the rest a slip. So it is drawn round the label, and not smoothed away.
OUTCROP, OUTCROP_SHARE = 0.15, 0.75
# Beyond so many spacings nothing is left of it.
OUTCROP_ENDS = 1.5
# Processors are slow to work with tinier numbers.
LEAST_EXPONENT = -20


@dataclass(frozen=True)
class MapPlaces:
    """Unit vectors, with terrain axes of the ground close by (``fine``) and of their parcels.

    ``strike`` points along the grain, and is as long as that is plain. ``sides`` has a column for
    each open contact: 1 and -1 on its two sides, fading with distance. Closed ones part ``face``s.
    """

    points: np.ndarray
    fine: np.ndarray
    coarse: np.ndarray
    strike: np.ndarray
    sides: csr_array
    face: np.ndarray

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: np.ndarray | slice) -> "MapPlaces":
        has_sides = self.sides.shape[1] > 0
        face = self.face[rows]
        return MapPlaces(
            points=self.points[rows],
            fine=self.fine[rows],
            coarse=self.coarse[rows],
            strike=self.strike[rows],
            sides=self.sides[rows] if has_sides else csr_array((len(face), 0)),
            face=face,
        )


@dataclass(frozen=True)
class Kernel:
    """near * (alike + ``nearness_alone``) + ``terrain_alone`` * alike², scaled to about 1.

    ``spacing`` is the typical chord from the ground to its nearest label, and nearness fades by a
    factor of e over ``reach`` of those. ``fine`` and ``coarse`` weigh the two kinds of terrain.
    ``stretch`` is how much farther, squared, a label reaches along a plain grain than across it.
    """

    spacing: float
    reach: float = 6.0
    fine: float = 0.25
    coarse: float = 0.25
    nearness_alone: float = 0.3
    terrain_alone: float = 0.1
    stretch: float = 0.0
    noise: float = 0.15

    def among(self, labelled: MapPlaces) -> np.ndarray:
        """The matrix to fit, with the noise on its diagonal."""
        matrix = self.to(labelled)(labelled).astype(float)
        np.fill_diagonal(matrix, 1 + self.terrain_alone + self.noise)
        return matrix

    def to(self, labelled: MapPlaces) -> Callable[[MapPlaces], np.ndarray]:
        """What gives it by (place, label), in single precision."""
        # On a small DEM the unit vectors agree in most of their digits.
        origin = labelled.points.mean(axis=0)
        positions = (labelled.points - origin) / self.spacing
        ground = as_columns(positions)
        terrain = -as_columns(self._terrain(labelled))
        sides = np.ascontiguousarray(labelled.sides.toarray().T, np.float32)

        def measured(places: MapPlaces) -> np.ndarray:
            own = (places.points - origin) / self.spacing
            squares = squared_distances(own, ground)
            close = np.flatnonzero(squares < OUTCROP_ENDS**2)
            outcrop = _faded(np.sqrt(squares.take(close)), OUTCROP)
            if self.stretch:
                near = self._near_by_grain(squares, own, places.strike, positions, labelled.strike)
            else:
                near = _faded(np.sqrt(squares, out=squares), self.reach)
            alike = as_rows(self._terrain(places)) @ terrain
            np.exp(np.maximum(alike, LEAST_EXPONENT, out=alike), out=alike)
            near *= alike * np.float32(1 - self.nearness_alone) + np.float32(self.nearness_alone)
            near.ravel()[close] += np.float32(OUTCROP_SHARE * self.noise) * outcrop
            alike *= alike
            alike *= np.float32(self.terrain_alone)
            near += alike
            if len(sides):
                near *= _faded(_parting(places.sides, sides), 1)
            if labelled.face.any() or places.face.any():
                near *= places.face[:, None] == labelled.face
            return near

        return measured

    def _terrain(self, places: MapPlaces) -> np.ndarray:
        return np.hstack([places.fine * self.fine**0.5, places.coarse * self.coarse**0.5])

    def _near_by_grain(
        self,
        squares: np.ndarray,
        places: np.ndarray,
        strike: np.ndarray,
        labels: np.ndarray,
        labels_strike: np.ndarray,
    ) -> np.ndarray:
        """Each end has the ellipse I + stretch * s sᵀ, and their mean is inverted by Woodbury."""
        here, there = (np.float32((self.stretch / 2) ** 0.5) * s for s in (strike, labels_strike))
        places, labels = places.astype(np.float32), labels.astype(np.float32)
        along_here = (places * here).sum(axis=1)[:, None] - here @ labels.T
        along_there = places @ there.T - (labels * there).sum(axis=1)
        shared = here @ there.T
        size_here = 1 + (here**2).sum(axis=1)[:, None]
        size_there = 1 + (there**2).sum(axis=1)
        determinant = size_here * size_there - shared**2
        saved = along_here * (along_here * size_there - 2 * along_there * shared)
        saved += along_there**2 * size_here
        squares -= saved / determinant
        distances = np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
        near = _faded(distances, self.reach / (1 + self.stretch / 2) ** 0.25)
        near *= (2 * size_here - 1) ** 0.25
        near *= (2 * size_there - 1) ** 0.25
        near /= np.sqrt(determinant, out=determinant)
        return near


def _faded(distances: np.ndarray, reach: float) -> np.ndarray:
    """In place."""
    distances *= np.float32(-1 / reach)
    return np.exp(np.maximum(distances, LEAST_EXPONENT, out=distances), out=distances)


def _parting(sides: csr_array, labels_sides: np.ndarray) -> np.ndarray:
    """The squared difference of their sides, over all the open contacts."""
    squares = sides @ labels_sides
    squares *= -2
    squares += sides.power(2).sum(axis=1)[:, None]
    squares += (labels_sides**2).sum(axis=0)
    return squares
