"""Where the 360 degrees start that hold all of a study's GIS files."""

from collections.abc import Sequence

import numpy as np

from terrasift.inputs.coordinates import Extent, extent_of_points
from terrasift.inputs.rasters.raster import Placement

# As a GIS gives them when it reprojects anything to degrees.
USUAL = (-180.0, 180.0)
NEARLY_ROUND_DEG = 340


def western_edge(ground: Extent, tiles: Sequence[Placement] = ()) -> float:
    """A region has the longitudes of its DEM, in one piece. A whole body starts at -180."""
    spans = [(t.left, t.left + t.width * t.step_x) for t in tiles if t.is_in_degrees] or [USUAL]
    first, last = np.min(spans), np.max(spans)
    if ground.east - ground.west > NEARLY_ROUND_DEG:
        is_polar = ground.south * ground.north > 0 and last - first < 361
        return float(round(first)) if is_polar else USUAL[0]

    def misfit(middle: float) -> tuple[bool, float]:
        # Across the DEM's seam no turn fits. Then it is 170 to 190, or -10 to 10.
        reach = 0.4 * (ground.east - ground.west)
        return middle - reach < first or middle + reach > last, abs(middle - 90)

    middle = (ground.west + ground.east) / 2 % 360
    return float(round(min((middle - 360, middle, middle + 360), key=misfit)) - 180)


def western_edge_of_sites(
    lon: np.ndarray, lat: np.ndarray, size_deg: float, tiles: Sequence[Placement] = ()
) -> float:
    """The same for sites of this width."""
    return western_edge(extent_of_points(lon, lat).widened(size_deg / 2), tiles)
