"""What a PDS3 or ISIS label says that GDAL does not pass on, or gets wrong."""

import json
from typing import Any

from rasterio import Affine
from rasterio.io import DatasetReader


def label_of(dataset: DatasetReader) -> dict[str, Any]:
    """The PDS3 or ISIS label as nested mappings; empty for other formats."""
    if dataset.driver not in ("PDS", "ISIS3"):
        return {}
    # rasterio splits the JSON text at its first colon, as if it were a key and a value.
    ((head, tail),) = dataset.tags(ns=f"json:{dataset.driver}").items()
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


def foreign_convention(label: dict[str, Any]) -> str:
    """How the label departs from east-positive, planetocentric coordinates, if it does."""
    stated = label.get("IMAGE_MAP_PROJECTION") or label.get("IsisCube", {}).get("Mapping", {})

    def either(pds3: str, isis: str) -> Any:
        return stated.get(pds3, stated.get(isis))

    if "WEST" in str(either("POSITIVE_LONGITUDE_DIRECTION", "LongitudeDirection")).upper():
        return "longitudes are west-positive"
    polar = _number(either("C_AXIS_RADIUS", "PolarRadius"))
    flattened = polar < _number(either("A_AXIS_RADIUS", "EquatorialRadius"))
    if flattened and "GRAPHIC" in str(either("COORDINATE_SYSTEM_NAME", "LatitudeType")).upper():
        return "latitudes are planetographic"
    return ""


def _number(entry: Any) -> float:
    value = entry.get("value") if isinstance(entry, dict) else entry
    return float(value) if isinstance(value, int | float) else float("nan")
