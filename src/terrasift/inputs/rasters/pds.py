"""What a PDS, ISIS or VICAR label says that GDAL does not pass on, or gets wrong."""

import json
import re
from pathlib import Path
from typing import Any

from rasterio import Affine
from rasterio.io import DatasetReader

LONGEST_LABEL = 2**17
WEST_POSITIVE = "longitudes are west-positive"


def label_of(dataset: DatasetReader) -> dict[str, Any]:
    """The PDS3 or ISIS label as nested mappings; empty for other formats."""
    if dataset.driver not in ("PDS", "ISIS3", "VICAR"):
        return {}
    # rasterio splits the JSON text at its first colon, as if it were a key and a value.
    ((head, tail),) = dataset.tags(ns=f"json:{dataset.driver}").items()
    return json.loads(f"{head}:{tail}")


def text_of(dataset: DatasetReader) -> str:
    """The start of a label that GDAL does not pass on whole; empty for other formats."""
    if dataset.driver not in ("PDS4", "ISIS2"):
        return ""
    with Path(dataset.name).open("rb") as stream:
        return stream.read(LONGEST_LABEL).decode("latin-1")


def part_of(label: dict[str, Any], name: str) -> dict[str, Any]:
    """The object of this name, however deep it is nested. Empty if there is none."""
    parts = [part for part in label.values() if isinstance(part, dict)]
    if isinstance(own := label.get(name), dict):
        return own
    return next(filter(None, (part_of(part, name) for part in parts)), {})


def degrees_from_limits(label: dict[str, Any], width: int, height: int) -> Affine | None:
    """A cylindrical grid's place in degrees, if the label's limits fit its size exactly.

    Missions count projection offsets from different origins, and GDAL's one reading of them moves
    MOLA by a whole pixel. The limits are unambiguous.
    """
    stated = part_of(label, "IMAGE_MAP_PROJECTION")
    west, east, south, north = (
        number(stated.get(key))
        for key in (
            "WESTERNMOST_LONGITUDE",
            "EASTERNMOST_LONGITUDE",
            "MINIMUM_LATITUDE",
            "MAXIMUM_LATITUDE",
        )
    )
    per_degree = number(stated.get("MAP_RESOLUTION"))
    columns, rows = ((east - west) % 360 or 360) * per_degree, (north - south) * per_degree
    if not (abs(columns - width) < 0.01 and abs(rows - height) < 0.01):
        return None
    return Affine(1 / per_degree, 0, west, 0, -1 / per_degree, north)


def degrees_from_west(
    label: dict[str, Any], plain: Affine, width: int, height: int
) -> Affine | None:
    """The same in east longitudes, from a label whose limits fit only if they run west.

    Such an image still has east to the right. ``plain`` is GDAL's reading, in degrees.
    """
    if stated := part_of(label, "IMAGE_MAP_PROJECTION"):
        keys = "WESTERNMOST_LONGITUDE", "EASTERNMOST_LONGITUDE"
        west, east = (number(stated.get(key)) for key in keys)
        turned = {"IMAGE_MAP_PROJECTION": stated | dict(zip(keys, (-west, -east), strict=True))}
        # A whole turn that counts up to the east contradicts the label's own direction.
        return None if east - west == 360 else degrees_from_limits(turned, width, height)
    stated = part_of(label, "Mapping")
    names = "CenterLongitude", "MinimumLongitude", "MaximumLongitude"
    centre, least, most = (number(stated.get(name)) for name in names)
    x = plain.a * number(stated.get("UpperLeftCornerX")) / number(stated.get("PixelResolution"))
    as_west, as_east = (
        abs((error + 180) % 360 - 180) < 2 * plain.a
        for error in (x - centre + most, x + centre - least)
    )
    return Affine(plain.a, 0, x - centre, 0, plain.e, plain.f) if as_west and not as_east else None


def lacks_offsets(label: dict[str, Any]) -> bool:
    """Whether the label has a projection but no usable offsets, so that GDAL has guessed."""
    stated = part_of(label, "IMAGE_MAP_PROJECTION")
    return bool(stated) and not abs(number(stated.get("LINE_PROJECTION_OFFSET"))) >= 0


def foreign_convention(dataset: DatasetReader) -> str:
    """How a raster says that it departs from east-positive, planetocentric coordinates."""
    text = json.dumps([label_of(dataset), dataset.tags()]) + text_of(dataset)
    if not re.search("(?i)west|graphic", text):
        return ""

    def stated(keys: str) -> str:
        """The first value of any of these keys, in JSON, in a label's own syntax, or in XML."""
        start = rf'(?i)(?:{keys})(?:": (?:{{"value": )?| *= *|(?: unit="\w+")?>)'
        found = re.search(start + r'[\\"\s]*([\w. +-]+)', text)
        return found[1].upper() if found else ""

    polar = number(stated("c_axis_radius|polar_?radius"))
    flattened = polar < number(stated("a_axis_radius|equatorialradius|semi_major_radius"))
    if flattened and "GRAPHIC" in stated("coordinate_system_name|latitude_?type"):
        return "latitudes are planetographic"
    is_west = "WEST" in stated("longitude_?direction|lon(?:gitude)?#units|x#units")
    return WEST_POSITIVE * is_west


def number(entry: Any) -> float:
    """A label's value, without its unit. NaN if it is no number."""
    try:
        return float(entry.get("value", "") if isinstance(entry, dict) else entry)
    except (TypeError, ValueError):
        return float("nan")
