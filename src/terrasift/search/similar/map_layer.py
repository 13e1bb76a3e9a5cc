"""What a report's map needs for "Show ground like this", which searches in the browser."""

import numpy as np

from terrasift.pages.figures.palette import RAMP
from terrasift.pages.maps.map_files import MapFiles
from terrasift.pages.maps.map_layer import MapLayer
from terrasift.search.similar.space import AXES


def likeness_layer(x: np.ndarray, files: MapFiles) -> MapLayer | None:
    """From where each site lies on the axes of a search."""
    if not x.size:
        return None
    if x.shape[1] > AXES:
        x = x @ np.linalg.eigh(np.cov(x.T))[1][:, -AXES:]
    files.add_quantity("likeness", x - x.mean(axis=0))
    note = "The share of the study that is less like it."
    stops = (50, 80, 92, 98, 100)
    return MapLayer("like", "", note=note, ramp=RAMP, stops=stops, units="%", relief=0.6)
