"""The cells that a draft gives units to: pixels on a small DEM, and on a huge one its parcels."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from scipy.spatial import KDTree

from terrasift.ground.outlines.longitudes import from_west
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.parcels.runs import Runs, counted_from
from terrasift.ground.sites.grid import SiteGrid
from terrasift.inputs.coordinates import directions
from terrasift.inputs.rasters.dem import Tile
from terrasift.mapping.draft.frame import Frame, past_the_edge
from terrasift.mapping.draft.relief import Lattice, measure_relief
from terrasift.study.saved_ground import tiles_of
from terrasift.study.saved_study import SavedStudy

# A DEM with no more pixels than this is drafted pixel by pixel, and a larger one in fewer cells.
MOST_PIXELS, USUAL_CELLS, LEAST_CELLS = 200_000, 80_000, 2500
# Parcels follow the terrain, so they serve better than cells that are not this much narrower.
NARROWER = 0.6
# On a map of a stated scale.
CELL_MM = 0.5


@dataclass(frozen=True)
class Ground:
    """Every array has a row for each cell, but ``neighbours``: the pairs of rows that touch.

    ``fine`` and ``strike`` are as ``measure_relief`` gives them; parcels have none. In a study,
    ``parcel`` is the one under each cell, and ``cover`` all the ground that it measured.
    """

    runs: Runs
    lon: np.ndarray
    lat: np.ndarray
    area_km2: np.ndarray
    neighbours: np.ndarray
    size_km: float
    fine: np.ndarray
    strike: np.ndarray
    parcel: np.ndarray | None = None
    cover: Runs | None = None

    def __len__(self) -> int:
        return len(self.lon)

    @property
    def radius_m(self) -> float:
        """The body's."""
        return self.runs.grid.radius_m

    @property
    def is_parcels(self) -> bool:
        """Whether the cells are a study's stored parcels."""
        return not self.fine.shape[1]

    @cached_property
    def points(self) -> np.ndarray:
        """The unit vectors of ``lon`` and ``lat``."""
        return directions(self.lon, self.lat)

    @cached_property
    def tree(self) -> KDTree:
        """Of ``points``."""
        return KDTree(self.points, balanced_tree=False, compact_nodes=False)

    def rows_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The cell that holds each point, or -1. Measured ground beside them takes the nearest."""
        rows = self.runs.rows_at(lon, lat)
        if self.cover is not None and (is_missed := rows < 0).any():
            is_missed[is_missed] = self.cover.rows_at(lon[is_missed], lat[is_missed]) >= 0
            rows[is_missed] = self.tree.query(directions(lon[is_missed], lat[is_missed]))[1]
        return rows


def ground_of_tiles(
    tiles: list[Tile],
    size_km: float,
    is_wanted: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> Ground:
    """Cells of equal area. ``is_wanted`` says which longitudes and latitudes have ground to map."""
    grid = SiteGrid(tiles[0].body.radius_m, size_km)
    cells = np.unique(np.concatenate([grid.sites_in(tile.placement.extent()) for tile in tiles]))
    return _measured(tiles, Lattice(grid, cells[is_wanted(*grid.centres(cells))]))


# Measuring is the slow part, and a page that redraws asks again and again for the same.
_LAST: list[tuple[Parcels, int, Ground]] = []


def ground_of_study(study: SavedStudy, frame: Frame, scale: int = 0) -> Ground:
    """For a map of 1:``scale``, or of no stated scale. Without its DEM, the stored parcels."""
    if not any(parcels is study.parcels and made_for == scale for parcels, made_for, _ in _LAST):
        _LAST[:] = [(study.parcels, scale, _of_study(study, frame, scale))]
    return _LAST[0][2]


def _of_study(study: SavedStudy, frame: Frame, scale: int) -> Ground:
    parcels, tiles = study.parcels, tiles_of(study)
    assert isinstance(parcels.ground, Runs)
    size_km = _size_km(parcels, tiles, scale) if tiles else None
    if size_km is None:
        return Ground(
            runs=parcels.ground,
            lon=parcels.lon,
            lat=parcels.lat,
            area_km2=parcels.area_km2,
            neighbours=parcels.neighbours,
            size_km=parcels.size_km,
            fine=np.empty((len(parcels), 0), np.float32),
            strike=np.zeros((len(parcels), 3), np.float32),
            parcel=np.arange(len(parcels)),
        )
    grid = SiteGrid(parcels.radius_m, size_km)
    cover = past_the_edge(parcels.ground, frame)
    cells = _cells_round(cover, grid)
    lon, lat = grid.centres(cells)
    parcel = cover.rows_at(lon, lat)
    is_kept = (parcel >= 0) & shapely.intersects_xy(frame.dem, from_west(lon, frame.west), lat)
    ground = _measured(tiles, Lattice(grid, cells[is_kept]))
    return replace(ground, parcel=parcel[is_kept], cover=parcels.ground)


def _size_km(parcels: Parcels, tiles: list[Tile], scale: int) -> float | None:
    """Of the cells, or None if the parcels serve as well."""
    area_km2 = float(parcels.area_km2.sum())
    size_km = min(tile.pixel_m for tile in tiles) / 1000
    if area_km2 / size_km**2 > MOST_PIXELS:
        size_km = (area_km2 / USUAL_CELLS) ** 0.5
    at_scale_km = min(CELL_MM * scale / 1e6, (area_km2 / LEAST_CELLS) ** 0.5)
    if at_scale_km > max(size_km, parcels.size_km):
        return at_scale_km
    size_km = max(size_km, at_scale_km)
    return size_km if size_km <= NARROWER * parcels.size_km else None


def _cells_round(cover: Runs, grid: SiteGrid) -> np.ndarray:
    """Those of ``grid`` whose middles lie on the runs, without listing any far from them."""
    west, south, east, north = cover.bounds()
    top = np.searchsorted(-grid.latitudes, -north)
    bands = np.searchsorted(-grid.latitudes, -south, "right") - top
    run, band = np.repeat(np.arange(len(top)), bands), counted_from(top, bands)
    first = np.ceil(west[run] / 360 * grid.counts[band] - 0.5)
    stop = np.ceil(east[run] / 360 * grid.counts[band] - 0.5)
    return np.unique(
        counted_from(grid.starts[band] + first.astype(int), (stop - first).astype(int))
    )


def _measured(tiles: list[Tile], lattice: Lattice) -> Ground:
    grid, count = lattice.grid, len(lattice.cells)
    fine, strike = measure_relief(tiles, lattice)
    lon, lat = lattice.centres
    return Ground(
        runs=Runs.of_cells(grid, lattice.cells, np.arange(count, dtype=np.int32)),
        lon=lon,
        lat=lat,
        area_km2=np.full(count, grid.area_km2),
        neighbours=lattice.neighbours(),
        size_km=grid.size_km,
        fine=fine,
        strike=strike,
    )
