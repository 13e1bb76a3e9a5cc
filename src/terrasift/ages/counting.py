"""Craters on regions of the ground, and those regions' areas.

A crater belongs to the region that holds its centre. Areas are measured by the same test, at the
centres of equal cells, so ground that is left out of one is left out of the other.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from terrasift.ground.outlines.longitudes import areas_km2
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.parcels.runs import Runs, counted_from
from terrasift.ground.sites.footprints import Cells, Squares
from terrasift.ground.sites.grid import SiteGrid
from terrasift.inputs.layers.coverage import Covers
from terrasift.inputs.layers.craters import Craters
from terrasift.inputs.shapes.polygons import Polygons

# With so many samples, a thousandth of the study is measured to about 2%, which is far closer than
# its craters are counted. Within these limits there are some for each parcel, and always a few.
FEWEST_SAMPLES, MOST_SAMPLES = 100_000, 250_000
USUAL_PER_PARCEL, FEWEST_PER_PARCEL = 12, 2
# The label at each longitude and latitude, or -1.
LabelsAt = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Regions:
    """The label of each sample and of each crater, or -1, and each label's whole area."""

    of_sample: np.ndarray
    of_crater: np.ndarray
    whole_km2: dict[int, float]


@dataclass(frozen=True)
class CrateredGround:
    """A study's ground as ``samples``, of which the catalogue covers some, and its craters.

    ``craters`` are in order of size. Each sample and each crater has the row of its parcel, which
    for a crater may be -1.
    """

    parcels: Parcels
    samples: Cells
    sample_parcel: np.ndarray
    is_covered: np.ndarray
    craters: Craters
    crater_parcel: np.ndarray

    @classmethod
    def of(cls, parcels: Parcels, craters: Craters, covers: Covers) -> "CrateredGround":
        """``craters`` are those on covered ground."""
        count = np.clip(USUAL_PER_PARCEL * len(parcels), FEWEST_SAMPLES, MOST_SAMPLES)
        count = max(count, FEWEST_PER_PARCEL * len(parcels))
        grid = SiteGrid(parcels.radius_m, np.sqrt(parcels.area_km2.sum(dtype=float) / count))
        cells = _cells_in_boxes(grid, *_boxes(parcels.ground))
        lon, lat = grid.centres(cells)
        parcel = parcels.rows_at(lon, lat)
        held = parcel >= 0
        return cls(
            parcels=parcels,
            samples=Cells(lon[held], lat[held], grid, cells[held]),
            sample_parcel=parcel[held],
            is_covered=covers(lon[held], lat[held]),
            craters=craters,
            crater_parcel=parcels.rows_at(craters.lon, craters.lat),
        )

    @property
    def sample_km2(self) -> float:
        """The area that each sample stands for."""
        return self.samples.grid.area_km2

    @cached_property
    def whole(self) -> Regions:
        """All the ground, as region 0."""
        area_km2 = len(self.sample_parcel) * self.sample_km2
        of_crater = np.where(self.crater_parcel >= 0, 0, -1)
        return Regions(np.zeros(len(self.sample_parcel), int), of_crater, {0: area_km2})

    def mapped(self, labels_at: LabelsAt) -> Regions:
        """The study's part of each unit of a map, which may reach beyond it."""
        of_sample = labels_at(self.samples.lon, self.samples.lat)
        held = self.crater_parcel >= 0
        of_crater = np.full(len(held), -1, np.int32)
        of_crater[held] = labels_at(self.craters.lon[held], self.craters.lat[held])
        labels, samples = np.unique(of_sample[of_sample >= 0], return_counts=True)
        areas = dict(zip(labels.tolist(), (samples * self.sample_km2).tolist(), strict=True))
        return Regions(of_sample, of_crater, areas)

    def outlined(self, shapes: np.ndarray, labels: np.ndarray) -> Regions:
        """Polygons in degrees that lie on the study, and whose own areas are therefore exact."""
        drawn = Polygons(shapes, labels, np.full(len(shapes), "", object), labels)
        pieces_km2 = areas_km2(shapes, self.parcels.radius_m)
        return Regions(
            of_sample=drawn.rows_at(self.samples.lon, self.samples.lat).astype(np.int32),
            of_crater=drawn.rows_at(self.craters.lon, self.craters.lat).astype(np.int32),
            whole_km2={n: float(pieces_km2[labels == n].sum()) for n in np.unique(labels).tolist()},
        )


def _boxes(ground: Runs | Squares) -> tuple[np.ndarray, ...]:
    """The west, south, east and north edges of boxes that hold all the ground."""
    if isinstance(ground, Runs):
        return ground.bounds()
    reach = 0.75 * ground.size_deg
    poleward = np.minimum(np.abs(ground.lat) + reach, 90)
    across = np.minimum(reach / np.cos(np.radians(poleward)), 180)
    return ground.lon - across, ground.lat - reach, ground.lon + across, ground.lat + reach


def _cells_in_boxes(
    grid: SiteGrid, west: np.ndarray, south: np.ndarray, east: np.ndarray, north: np.ndarray
) -> np.ndarray:
    """The ids, in order, of the cells that are centred in any. Scattered ground costs no more."""
    first_band = np.searchsorted(-grid.latitudes, -north)
    bands_in_box = np.searchsorted(-grid.latitudes, -south, side="right") - first_band
    band = counted_from(first_band, bands_in_box)
    count = grid.counts[band]
    first = np.ceil(np.repeat(west, bands_in_box) / 360 * count - 0.5).astype(np.int64)
    stop = np.ceil(np.repeat(east, bands_in_box) / 360 * count - 0.5).astype(np.int64)
    place = counted_from(first, stop - first)
    band = np.repeat(band, stop - first)
    ids = np.sort(grid.starts[band] + place % grid.counts[band])
    return ids[np.diff(ids, prepend=-1) > 0]
