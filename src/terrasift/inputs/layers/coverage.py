"""The ground that a layer is to be trusted on."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from terrasift.inputs.body import Body
from terrasift.inputs.coordinates import Extent
from terrasift.inputs.layers.source import LayerSource

Covers = Callable[[np.ndarray, np.ndarray], np.ndarray]


def read_covers(source: LayerSource, body: Body) -> Covers | None:
    """A test of which longitudes and latitudes it covers, or None if it states no limit."""
    if isinstance(source.covers, str):
        from terrasift.inputs.maps.mask_files import read_mask

        return read_mask(Path(source.covers), body).covers
    if source.covers:
        return Extent.from_edges(*source.covers, key=f"covers of {source.name}").holds
    return None
