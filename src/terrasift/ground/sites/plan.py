"""Which sites a study has, and the batches in which their features are computed."""

from dataclasses import astuple, dataclass

import numpy as np

from terrasift.errors import InputError
from terrasift.ground.sites.grid import SiteGrid, default_size_km
from terrasift.ground.sites.window import Window
from terrasift.inputs.body import Body
from terrasift.inputs.coordinates import Extent, extent_of_points
from terrasift.inputs.maps.mask import DrawnMask
from terrasift.inputs.places import Places
from terrasift.inputs.rasters.dem import Tile

MIN_PIXELS, MAX_PIXELS = 10, 2048
MIN_CELLS, MAX_CELLS = 18, 256
MIN_SITES, MAX_SITES = 10, 2_000_000
BATCH_CELLS_ACROSS = 4200


@dataclass(frozen=True)
class Layout:
    """A study's sites: ``size_km`` wide, each resampled on ``cells`` by ``cells`` points.

    ``height_step_m`` is the coarsest that any tile's heights are rounded to, or 0.
    """

    body: Body
    size_km: float
    cells: int
    height_step_m: float = 0

    @property
    def grid(self) -> SiteGrid:
        """The sites of the whole body."""
        return SiteGrid(self.body.radius_m, self.size_km)

    @property
    def window(self) -> Window:
        """A site's local grid."""
        return Window(self.body.radius_m, self.size_km, self.cells)


@dataclass(frozen=True)
class Batch:
    """The sites of one fixed block of the grid, as runs of ids, and the tiles that they read."""

    runs: list[list[int]]
    tiles: list[int]

    @property
    def sites(self) -> np.ndarray:
        """The ids, in order."""
        return np.concatenate([np.arange(*run) for run in self.runs])


@dataclass(frozen=True)
class Plan:
    """Everything that the feature jobs need to know, with each batch under its name."""

    layout: Layout
    tiles: list[Tile]
    batches: dict[str, Batch]
    places: Places | None = None
    mask: DrawnMask | None = None

    def centres(self, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The longitude and latitude of sites, by id."""
        if self.places is None:
            return self.layout.grid.centres(sites)
        return np.array(self.places.lon)[sites], np.array(self.places.lat)[sites]

    def sample_points(self, sites: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """``count`` points in each site that stand for equal areas: arrays of (sites, count)."""
        if self.places is None:
            return self.layout.grid.sample_points(sites, count)
        return self.layout.window.sample_points(*self.centres(sites), count)

    def rows_on_tiles(self, sites: np.ndarray) -> list[np.ndarray]:
        """For each tile, the places among ``sites`` of those whose centres lie on its grid."""
        lon, lat = self.centres(sites)
        order, found = np.argsort(lat, kind="stable"), []
        rising = lat[order]
        for tile in self.tiles:
            box = tile.placement.extent()
            slack = 0.02 * (box.north - box.south)
            near = order[slice(*rising.searchsorted([box.south - slack, box.north + slack]))]
            found.append(near[tile.placement.cells_at(lon[near], lat[near])[0]])
        return found

    @property
    def sites(self) -> np.ndarray:
        """Every site over the DEM, in order."""
        return np.sort(np.concatenate([batch.sites for batch in self.batches.values()]))


def choose_layout(tiles: list[Tile], size_km: float | None) -> Layout:
    """Sites of the given size, or else of the default.

    Cells are as wide as the coarsest tile's pixels, so that no tile looks rougher than the rest
    for being finer.
    """
    coarsest, finest = (pick(tiles, key=lambda tile: tile.pixel_m) for pick in (max, min))
    body, suggested = tiles[0].body, default_size_km(coarsest.pixel_m)
    size_km = float(size_km or suggested)
    if 1000 * size_km < MIN_PIXELS * coarsest.pixel_m:
        raise InputError(
            f"{coarsest.path}: sites of {size_km:g} km are too small for its "
            f"{coarsest.pixel_m:,.0f} m pixels, as a site needs {MIN_PIXELS} across. "
            f"Set sites.size_km to about {suggested:g}."
        )
    if 1000 * size_km > MAX_PIXELS * finest.pixel_m:
        raise InputError(
            f"{finest.path}: sites of {size_km:g} km span more than {MAX_PIXELS:,} of its pixels. "
            "Lower sites.size_km, or coarsen this tile with gdalwarp -r average."
        )
    cells = round(1000 * size_km / coarsest.pixel_m)
    return Layout(body, size_km, min(max(cells, MIN_CELLS), MAX_CELLS))


def plan_batches(plan: Plan, region: Extent | None = None) -> list[Batch]:
    """The sites centred on the tiles, in blocks that do not move when tiles come and go."""
    layout, grid = plan.layout, plan.layout.grid
    extents = [tile.placement.extent() for tile in plan.tiles]
    boxes = [part for box in extents for part in box.clipped(region)] if region else extents
    if not boxes:
        raise InputError(f"region: {region} misses the DEM, which covers {extents[0]}. Correct it.")
    if plan.places:
        sites = _places_over(plan.places, boxes, extents[0])
    else:
        sites = _sites_over(grid, boxes, plan.tiles[0].path)
    lon, lat = plan.centres(sites)
    side = min(max(30, len(grid.counts) // 6), BATCH_CELLS_ACROSS // layout.cells)
    row = grid.band_of(grid.site_at(lon, lat)) // side
    sectors = np.ceil(np.maximum.reduceat(grid.counts, range(0, len(grid.counts), side)) / side)
    block = row * int(sectors.max()) + (lon / 360 * sectors[row]).astype(np.int64)
    order = np.argsort(block, kind="stable")
    # A site reads its surroundings to their corners, and a few pixels more to interpolate.
    reaches = np.array([astuple(extent.widened(2.6 * grid.size_deg)) for extent in extents])
    batches = []
    for members in np.split(order, np.flatnonzero(np.diff(block[order])) + 1):
        runs = np.split(sites[members], np.flatnonzero(np.diff(sites[members]) > 1) + 1)
        near = boxes_holding(reaches, lon[members], lat[members]).tolist()
        batches.append(Batch([[int(run[0]), int(run[-1]) + 1] for run in runs], near))
    return batches


def boxes_holding(boxes: np.ndarray, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Which rows of (west, south, east, north) hold any of the points."""
    west, south, east, north = boxes.T
    around = extent_of_points(lon, lat)
    start = (around.west - west) % 360
    meets = (start <= east - west + 1e-9) | (start + around.east - around.west >= 360 - 1e-9)
    near = np.flatnonzero(meets & (south <= around.north) & (north >= around.south))
    return near[[Extent(*boxes[i]).holds(lon, lat).any() for i in near]] if near.size else near


def _places_over(places: Places, boxes: list[Extent], dem: Extent) -> np.ndarray:
    lon, lat = np.array(places.lon), np.array(places.lat)
    sites = np.flatnonzero(np.any([box.holds(lon, lat) for box in boxes], axis=0))
    if not MIN_SITES <= len(sites) <= MAX_SITES:
        raise InputError(
            f"sites.path: {len(sites):,} of its {len(lon):,} places lie on the DEM ({dem}) and in "
            f"the region. Give from {MIN_SITES} to {MAX_SITES:,}, with longitudes east."
        )
    return sites


def _sites_over(grid: SiteGrid, boxes: list[Extent], path: str) -> np.ndarray:
    parts, held = [], 0
    for box in dict.fromkeys(boxes):
        count = int(grid.runs_in(box)[2].sum())
        if count <= MAX_SITES:
            parts.append(grid.sites_in(box))
        # Tiles may overlap, so what is held is counted exactly only when it seems too many.
        if (held := held + count) > MAX_SITES >= count:
            parts = [np.unique(np.concatenate(parts))]
            held = len(parts[0])
        if held > MAX_SITES:
            raise InputError(
                f"{path}: sites of {grid.size_km:g} km would number more than {MAX_SITES:,}, the "
                "limit. Raise sites.size_km, or set a region."
            )
    sites = np.unique(np.concatenate(parts))
    if len(sites) < MIN_SITES:
        raise InputError(
            f"{path}: holds only {len(sites)} sites of {grid.size_km:g} km, too few to cluster "
            f"(at least {MIN_SITES}). Lower sites.size_km, or cover more ground."
        )
    return sites
