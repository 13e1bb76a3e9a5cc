"""What is known of a study's sites besides their features: how they were cut, and how whole."""

from dataclasses import dataclass, field

import numpy as np

from terrasift.ground.flaws.kinds import Flaws
from terrasift.ground.sites.grid import SiteGrid


@dataclass(frozen=True)
class Scale:
    """Features can be set beside each other only if they were measured at one scale."""

    radius_m: float
    size_km: float
    cells: int
    pixel_m: float

    @property
    def grid(self) -> SiteGrid:
        """The sites of the whole body."""
        return SiteGrid(self.radius_m, self.size_km)


@dataclass(frozen=True)
class Coverage:
    """By site: the share of it, and of its surroundings, that has heights, and its tile."""

    valid_share: np.ndarray
    surroundings_share: np.ndarray
    tile: np.ndarray
    tile_pixel_m: np.ndarray


@dataclass(frozen=True)
class Survey:
    """Sites cut from a DEM: cells of the grid, by id, or the ``listed`` places, by their row.

    ``columns`` are the other columns of the list of places, as text. ``flaws`` is None if they
    were not looked for. GIS files have longitudes from ``west`` to ``west`` + 360.
    """

    scale: Scale
    coverage: Coverage
    ids: np.ndarray
    listed: bool
    sites_with_gaps: int
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    flaws: Flaws | None = None
    west: float = -180.0
