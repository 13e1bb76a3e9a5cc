"""What a report's map needs for "Show ground like this", which searches in the browser."""

import numpy as np

from terrasift.pages.figures.palette import RAMP
from terrasift.pages.maps.map_files import MapFiles
from terrasift.pages.maps.map_layer import MapLayer
from terrasift.search.similar.space import AXES

# A very large study is stored more coarsely, and then on fewer axes, to keep within this.
MOST_BYTES, FEWEST_AXES = 6_000_000, 8


def likeness_layer(x: np.ndarray, files: MapFiles) -> MapLayer | None:
    """From where each site lies on the axes of a search."""
    if not x.size:
        return None
    axes = int(np.clip(MOST_BYTES // len(x), FEWEST_AXES, AXES))
    if x.shape[1] > axes:
        x = x @ np.linalg.eigh(np.cov(x.T))[1][:, -axes:]
    x = x - x.mean(axis=0)
    if 2 * x.size <= MOST_BYTES:
        files.add_quantity("likeness", x)
    else:
        # Only the order of distances is shown, so whole numbers on any scale will do.
        step = np.quantile(np.abs(x).max(axis=1), 0.999) / 127 or 1.0
        files.add_array("likeness", np.rint(x / step).clip(-127, 127).astype(np.int8))
    note = "The share of the study that is less like it."
    stops = (50, 80, 92, 98, 100)
    return MapLayer("like", "", note=note, ramp=RAMP, stops=stops, units="%", relief=0.6)
