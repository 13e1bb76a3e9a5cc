"""Reading a mask of either kind."""

from pathlib import Path

import shapely

from terrasift.inputs.body import Body
from terrasift.inputs.kinds import is_raster
from terrasift.inputs.maps.mask import DrawnMask, Mask
from terrasift.inputs.shapes.reading import read_shapes


def read_mask(path: Path, body: Body) -> Mask:
    """Polygons or a raster on ``body``."""
    return Mask(path, body, read_drawn_mask(path, body))


def read_drawn_mask(path: Path, body: Body) -> DrawnMask | None:
    """Its polygons, or None if it is a raster."""
    if is_raster(path):
        return None
    shapes = read_shapes(path, body, kinds=["polygon"])
    return DrawnMask(
        parts=shapely.to_wkb(shapes.polygons.parts, hex=True).tolist(),
        planes=shapes.polygons.planes.tolist(),
        notes=list(shapes.notes),
    )
