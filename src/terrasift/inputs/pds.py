"""What a PDS3 label says that GDAL does not pass on, or gets wrong."""

import json
from typing import Any

from rasterio import Affine
from rasterio.io import DatasetReader


def label_of(dataset: DatasetReader) -> dict[str, Any]:
    """The PDS3 label as nested mappings; empty for other formats."""
    if dataset.driver != "PDS":
        return {}
    # rasterio splits the JSON text at its first colon, as if it were a key and a value.
    ((head, tail),) = dataset.tags(ns="json:PDS").items()
    return json.loads(f"{head}:{tail}")


def image_of(label: dict[str, Any]) -> dict[str, Any]:
    """The label's description of the samples."""
    return label.get("UNCOMPRESSED_FILE", label).get("IMAGE", {})


def degrees_from_limits(label: dict[str, Any], width: int, height: int) -> Affine | None:
    """A cylindrical grid's place in degrees, if the label's limits fit its size exactly.

    Missions count projection offsets from different origins, and GDAL's one reading of them moves
    MOLA by a whole pixel. The limits are unambiguous.
    """
    stated = label.get("IMAGE_MAP_PROJECTION", {})
    west, east, south, north = (
        _number(stated.get(key))
        for key in (
            "WESTERNMOST_LONGITUDE",
            "EASTERNMOST_LONGITUDE",
            "MINIMUM_LATITUDE",
            "MAXIMUM_LATITUDE",
        )
    )
    per_degree = _number(stated.get("MAP_RESOLUTION"))
    columns, rows = ((east - west) % 360 or 360) * per_degree, (north - south) * per_degree
    if not (abs(columns - width) < 0.01 and abs(rows - height) < 0.01):
        return None
    return Affine(1 / per_degree, 0, west, 0, -1 / per_degree, north)


def lacks_offsets(label: dict[str, Any]) -> bool:
    """Whether the label has a projection but no usable offsets, so that GDAL has guessed."""
    stated = label.get("IMAGE_MAP_PROJECTION")
    return stated is not None and not abs(_number(stated.get("LINE_PROJECTION_OFFSET"))) >= 0


def is_west_positive(label: dict[str, Any]) -> bool:
    """Whether the label counts longitude westward."""
    direction = label.get("IMAGE_MAP_PROJECTION", {}).get("POSITIVE_LONGITUDE_DIRECTION", "")
    return "WEST" in str(direction).upper()


def _number(entry: Any) -> float:
    value = entry.get("value") if isinstance(entry, dict) else entry
    return float(value) if isinstance(value, int | float) else float("nan")
