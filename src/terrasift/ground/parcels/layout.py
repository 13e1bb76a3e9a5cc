"""The grids that parcels are cut on. They depend on the body and the sizes, not on the tiles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from terrasift.errors import InputError
from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.sites.plan import Layout
from terrasift.inputs.coordinates import Extent

MAX_PARCELS = 1_000_000
# In steps, so that a new tile seldom changes the size.
DEFAULT_SHARES_OF_A_SITE = (0.5, 0.7, 1.0, 1.5)
CELLS_ACROSS, LEAST_CELLS_ACROSS, MOST_SITES_ACROSS = 6, 3, 4
PATCH_CELLS, WIDEST_PATCH_DEG, BLOCK_CELLS = 112, 30, 1000
# Ground farther off than this many parcels has no say in a cut.
REACH_PARCELS = 8


@dataclass(frozen=True)
class ParcelLayout:
    """Parcels about ``size_km`` wide, of cells ``cell_km`` wide."""

    radius_m: float
    size_km: float
    cell_km: float

    @cached_property
    def cells(self) -> SiteGrid:
        """What parcels are made of."""
        return SiteGrid(self.radius_m, self.cell_km)

    @cached_property
    def seeds(self) -> SiteGrid:
        """The ground on which each parcel starts. Its id is the parcel's."""
        return SiteGrid(self.radius_m, self.size_km)

    @cached_property
    def patches(self) -> SiteGrid:
        """Pieces of the sphere that are small enough to be filtered as flat rasters."""
        widest_km = float(np.radians(WIDEST_PATCH_DEG)) * self.radius_m / 1000
        return SiteGrid(self.radius_m, min(PATCH_CELLS * self.cell_km, widest_km))

    @cached_property
    def blocks(self) -> SiteGrid:
        """The ground of one job."""
        return SiteGrid(self.radius_m, BLOCK_CELLS * self.cell_km)

    @property
    def spacing_m(self) -> float:
        """Of the heights that are filtered: two to a cell, each way."""
        return 500 * self.cell_km

    def blocks_over(self, boxes: list[Extent]) -> list[int]:
        """Those that overlap any of the boxes."""
        if self._is_one_block:
            return [0]
        near = (self.blocks.sites_in(box.widened(2 * self.blocks.size_deg)) for box in boxes)
        return sorted(
            {
                int(block)
                for box, blocks in zip(boxes, near, strict=True)
                for block in blocks
                if box.clipped(self.box_of(block))
            }
        )

    def block_at(self, bands: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """The block that holds each cell, from its band and its longitude."""
        if self._is_one_block:
            return np.zeros(len(lon), int)
        return self.blocks.holding(self.cells, bands, lon)

    @property
    def _is_one_block(self) -> bool:
        # A grid of the sphere has at least three pieces.
        return bool(self.cells.starts[-1] <= BLOCK_CELLS**2)

    def box_of(self, block: int) -> Extent:
        """A block's edges."""
        if self._is_one_block:
            return Extent(0, -90, 360, 90)
        return Extent(*map(float, self.blocks.bounds(np.array(block))))

    def reach_of(self, block: int) -> Extent:
        """A block and the ground round it that is cut with it."""
        return self.box_of(block).widened(REACH_PARCELS * self.seeds.size_deg)


def choose_parcel_layout(sites: Layout, site_count: int, size_km: float | None) -> ParcelLayout:
    """Parcels of the given size, or else half a site wide, unless there would be too many."""
    least_km = sites.size_km * np.sqrt(site_count / MAX_PARCELS)
    default_km = next(
        share * sites.size_km
        for share in DEFAULT_SHARES_OF_A_SITE
        if share * sites.size_km >= least_km
    )
    two_pixels_km = 2 * sites.window.cell_m / 1000
    size_km = float(size_km or default_km)
    least_km = max(least_km, LEAST_CELLS_ACROSS * two_pixels_km)
    if not least_km * (1 - 1e-9) <= size_km <= MOST_SITES_ACROSS * sites.size_km:
        raise InputError(
            f"parcels.size_km: {size_km:g} km does not suit this DEM. A parcel is at least "
            f"{2 * LEAST_CELLS_ACROSS} pixels and at most {MOST_SITES_ACROSS} sites wide, and a "
            f"study has at most {MAX_PARCELS:,}. Give from {1.005 * least_km:.3g} to "
            f"{MOST_SITES_ACROSS * sites.size_km:g}, or leave it unset for {default_km:g}."
        )
    cell_km = max(two_pixels_km, min(size_km, default_km) / CELLS_ACROSS)
    return ParcelLayout(sites.body.radius_m, size_km, cell_km)
