"""What a raster's stored numbers stand for: their scale, offset and unit, wherever it says so."""

import re
from dataclasses import dataclass

from rasterio.io import DatasetReader

from terrasift.inputs.rasters import pds

HEIGHT_UNITS = [
    f"{name}_unit{plural}"
    for name in ("z", "vertical", "elevation", "height")
    for plural in ("", "s")
]


@dataclass(frozen=True)
class StoredValues:
    """A number times ``scale``, plus ``offset``, is in ``unit``. An offset may have its own.

    ``is_depth`` says that the values count downward.
    """

    scale: float
    offset: float
    unit: str
    offset_unit: str
    is_depth: bool

    @classmethod
    def of(cls, dataset: DatasetReader, band: int = 1) -> "StoredValues":
        """GDAL's reading, or else the label's or the tags' where it passes none on."""
        image = pds.part_of(pds.label_of(dataset), "IMAGE")
        envi = dataset.tags(ns="ENVI") if dataset.driver == "ENVI" else {}
        tags = envi | dataset.tags() | dataset.tags(band) | image
        stated = {key.lower(): value for key, value in tags.items()}

        def first(*keys: str) -> object:
            return next((stated[key] for key in keys if key in stated), None)

        scale, offset = first("scaling_factor", "scale_factor"), first("offset", "add_offset")
        tagged_unit = first("unit", "units", "unittype", "data_units", *HEIGHT_UNITS)
        unit = dataset.units[band - 1] or tagged_unit
        return cls(
            _chosen(dataset.scales[band - 1], scale, 1),
            _chosen(dataset.offsets[band - 1], offset, 0),
            str(unit or _pds4_unit(dataset)).strip('" '),
            str(offset.get("unit", "")) if isinstance(offset, dict) else "",
            str(first("positive")).lower() == "down",
        )


def _chosen(by_gdal: float, stated: object, neutral: float) -> float:
    number = pds.number(stated)
    return number if by_gdal == neutral and number == number else by_gdal


def _pds4_unit(dataset: DatasetReader) -> str:
    found = re.search(
        r"(?s)<Element_Array>(?:(?!</Element_Array).)*<unit>([^<]*)", pds.text_of(dataset)
    )
    return found[1] if found else ""
