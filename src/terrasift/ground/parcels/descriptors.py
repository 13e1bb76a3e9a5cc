"""The table of what each parcel looks like. Drafts, the audit and searches take their columns here.

A column is one measure at one scale: inside the parcel, or averaged over the ground round it.
Values are worked out a few columns at a time, as a million parcels have 400 MB of them.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import groupby

import numpy as np

from terrasift.ground.features.record import Features
from terrasift.ground.parcels.measure_names import STEEPNESS_MEASURES, TEXTURE_MEASURES
from terrasift.ground.parcels.record import Parcels, transformed_features
from terrasift.ground.parcels.surroundings import Scale, averaging, means_around, relative_height

MEASURES_PER_PASS = 4


class Family(Enum):
    """What a column measures."""

    HEIGHT = auto()  # At the wider scales, it is the height above the surroundings.
    STEEPNESS = auto()
    TEXTURE = auto()
    LAYER = auto()  # A raster's mean over the parcel.
    SITE = auto()  # A feature of the site that the parcel lies on.


# How much a column counts with a learner before any label is seen: inside the parcel, and round it.
WEIGHTS = {
    Family.HEIGHT: (12, 1),
    Family.STEEPNESS: (12, 5),
    Family.TEXTURE: (1, 1),
    Family.LAYER: (3, 3),
    Family.SITE: (3, 3),
}
TERRAIN_FAMILIES = {
    "height": Family.HEIGHT,
    **dict.fromkeys(STEEPNESS_MEASURES, Family.STEEPNESS),
    **dict.fromkeys(TEXTURE_MEASURES, Family.TEXTURE),
}


@dataclass(frozen=True)
class Column:
    """One measure at one scale."""

    measure: str
    family: Family
    scale: Scale

    @property
    def weight(self) -> float:
        """How much it counts with a learner before any label is seen."""
        inside, around = WEIGHTS[self.family]
        return inside if self.scale is Scale.OWN else around

    @property
    def is_elevation(self) -> bool:
        """Whether it is a height above the datum, rather than above the ground nearby."""
        return self.family is Family.HEIGHT and self.scale is Scale.OWN


@dataclass(frozen=True)
class Descriptors:
    """Some columns of the table. Their values are transformed, but not brought to one spread.

    ``of_sites`` holds the ``SITE`` measures by site. Without it they are the parcels' own.
    """

    parcels: Parcels
    columns: tuple[Column, ...]
    of_sites: Mapping[str, np.ndarray] | None = None

    @property
    def weights(self) -> np.ndarray:
        """Of each column."""
        return np.array([column.weight for column in self.columns], dtype=float)

    def where(self, is_wanted: Callable[[Column], bool]) -> "Descriptors":
        """Only these columns."""
        return replace(self, columns=tuple(filter(is_wanted, self.columns)))

    def with_site_features(self, features: Features) -> "Descriptors":
        """With every feature of the sites, and not only those of layers that parcels lack."""
        of_sites = transformed_features(features, list(features.values))
        kept = self.where(lambda column: column.family is not Family.SITE).columns
        added = _columns(self.parcels, dict.fromkeys(of_sites, Family.SITE))
        return Descriptors(self.parcels, kept + added, of_sites)

    def values(self) -> Iterator[np.ndarray]:
        """Of each column in turn. A gap in a measure is a gap at every scale."""
        by_measure = [list(same) for _, same in groupby(self.columns, _measure_of)]
        step = averaging(self.parcels.neighbours, self.parcels.area_km2)
        for start in range(0, len(by_measure), MEASURES_PER_PASS):
            group = by_measure[start : start + MEASURES_PER_PASS]
            inside = np.array([self._inside(columns[0]) for columns in group])
            scales = {column.scale for columns in group for column in columns}
            means = means_around(inside, step, scales)
            for row, columns in enumerate(group):
                for column in columns:
                    mean = means[column.scale][row]
                    is_relative = column.family is Family.HEIGHT and not column.is_elevation
                    yield relative_height(inside[row], mean) if is_relative else mean

    def matrix(
        self, rescale: Callable[[np.ndarray], np.ndarray] = np.asarray, dtype: type = np.float32
    ) -> np.ndarray:
        """As (parcels, columns), with ``rescale`` applied to each column."""
        matrix: np.ndarray = np.empty((len(self.parcels), len(self.columns)), dtype, order="F")
        for place, values in enumerate(self.values()):
            matrix[:, place] = rescale(values)
        return matrix

    def _inside(self, column: Column) -> np.ndarray:
        if column.family is not Family.SITE or self.of_sites is None:
            return self.parcels.own[column.measure]
        site = self.parcels.site
        return np.where(site >= 0, self.of_sites[column.measure][site], np.float32("nan"))


def describe(parcels: Parcels) -> Descriptors:
    """The whole table: all that the parcels hold, at every scale."""
    families = {name: TERRAIN_FAMILIES.get(name, Family.LAYER) for name in parcels.own}
    families |= dict.fromkeys(parcels.from_sites, Family.SITE)
    if not parcels.is_cut and "elevation_m" in families:
        families["elevation_m"] = Family.HEIGHT
    return Descriptors(parcels, _columns(parcels, families))


def standard_scores(values: np.ndarray) -> np.ndarray:
    """One column, with mean 0 and variance 1. A gap counts as average."""
    known = values[np.isfinite(values)]
    spread = known.std(dtype=float) if len(known) else 0
    if not spread:
        return np.zeros(len(values), np.float32)
    return np.nan_to_num((values - known.mean(dtype=float)) / spread).astype(np.float32)


def _columns(parcels: Parcels, families: Mapping[str, Family]) -> tuple[Column, ...]:
    """Parcels that touch no others, as listed places do not, have no surroundings."""
    scales = list(Scale) if len(parcels.neighbours) else [Scale.OWN]
    return tuple(
        Column(measure, family, scale) for measure, family in families.items() for scale in scales
    )


def _measure_of(column: Column) -> tuple[str, Family]:
    return column.measure, column.family
