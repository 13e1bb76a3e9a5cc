"""The names that a raster gives to its values, wherever its format keeps them."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import rasterio.shutil
from rasterio.io import DatasetReader, MemoryFile

from terrasift.inputs.field_names import find_name
from terrasift.inputs.maps.unit import unit_symbol
from terrasift.inputs.tables.reading import read_table

NAME_FIELDS = ("class_name", "class_names", "class", "name", "label", "MapUnit", "Unit")
# GDAL's codes for a column of text, and for the column that holds the values.
TEXT, VALUE = "2", "5"


def class_names(dataset: DatasetReader, band: int = 1) -> dict[int, str]:
    """From categories, an attribute table, or NetCDF's flags. Empty if it has none."""
    # rasterio shows neither categories nor attribute tables, and a VRT of the file lists both.
    with MemoryFile(ext="vrt") as copy:
        rasterio.shutil.copy(dataset, copy.name, driver="VRT")
        element = ElementTree.fromstring(copy.read()).findall("VRTRasterBand")[band - 1]
    names = (
        {value: each.text or "" for value, each in enumerate(element.iter("Category"))}
        or _from_attributes(element)
        or _from_arcgis(Path(f"{dataset.name}.vat.dbf"))
        or _from_flags(dataset.tags(band))
    )
    return {value: symbol for value, name in names.items() if (symbol := unit_symbol(name))}


def _from_attributes(band: ElementTree.Element) -> dict[int, str]:
    fields = list(band.iter("FieldDefn"))
    titles = [each.findtext("Name", "") for each in fields]
    texts = [t for t, each in zip(titles, fields, strict=True) if each.findtext("Type") == TEXT]
    if not texts:
        return {}
    keyed = (t for t, each in zip(titles, fields, strict=True) if each.findtext("Usage") == VALUE)
    key, named = next(keyed, find_name(titles, "value")), _name_field(texts)
    rows = [dict(zip(titles, (f.text or "" for f in r), strict=True)) for r in band.iter("Row")]
    return {int(float(row[key])) if key else i: row[named] for i, row in enumerate(rows)}


def _from_arcgis(path: Path) -> dict[int, str]:
    if not path.is_file():
        return {}
    table = read_table(path)
    key, texts = table.find("value"), [n for n in table.cells if not table.holds_numbers(n)]
    if not (key and texts):
        return {}
    return dict(zip(map(int, table.numbers(key)), table.labels(_name_field(texts)), strict=True))


def _from_flags(tags: dict[str, str]) -> dict[int, str]:
    names = tags.get("flag_meanings", "").split()
    values = np.array(tags.get("flag_values", "").strip("{}[]").replace(",", " ").split(), float)
    return dict(zip(map(int, values), names, strict=False))


def _name_field(texts: list[str]) -> str:
    return find_name(texts, *NAME_FIELDS) or texts[0]
