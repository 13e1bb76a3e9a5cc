"""The names that a GIS shows in place of a field's numbers: its coded-value domain."""

import re
from collections.abc import Callable, Iterator
from xml.etree import ElementTree

import pandas as pd

# By field, the name of each code.
Domains = dict[str, dict[float, str]]
# A field, one of its codes, and the name of that code.
Entry = tuple[str, str, str]
# It takes pyogrio's options, and reads from the layer's file. pyogrio itself shows no domain.
Reader = Callable[..., pd.DataFrame]

GEOPACKAGE_TABLES = "SELECT name FROM sqlite_master WHERE name LIKE 'gpkg_data_column%'"
GEOPACKAGE_ENTRIES = """
    SELECT table_name, column_name, value, codes.description FROM gpkg_data_columns
    JOIN gpkg_data_column_constraints AS codes USING (constraint_name)
    WHERE constraint_type = 'enum' AND codes.description IS NOT NULL
"""


def domains_of(driver: str, layer: str, read: Reader) -> Domains:
    """Only numbers are codes: where the stored value is a word, such as Ap, it is the symbol."""
    entries = {"GPKG": _in_geopackage, "OpenFileGDB": _in_geodatabase}.get(driver)
    domains: Domains = {}
    for field, code, name in entries(layer, read) if entries else ():
        if re.fullmatch(r"-?\d+(\.\d*)?", code) and name.strip():
            domains.setdefault(field, {})[float(code)] = name
    return domains


def _in_geopackage(layer: str, read: Reader) -> Iterator[Entry]:
    if {"gpkg_data_columns", "gpkg_data_column_constraints"} <= {*read(sql=GEOPACKAGE_TABLES).name}:
        for table, field, code, name in read(sql=GEOPACKAGE_ENTRIES).itertuples(index=False):
            if table.casefold() == layer.casefold():
                yield field, str(code), name


def _in_geodatabase(layer: str, read: Reader) -> Iterator[Entry]:
    items = read(layer="GDB_Items", LIST_ALL_TABLES="YES", columns=["Name", "Definition"]).dropna()
    coded = items[items["Definition"].str.contains("<CodedValue", regex=False)]
    domains = dict(zip(coded["Name"], coded["Definition"], strict=True))
    for definition in items["Definition"][items["Name"] == layer] if domains else ():
        for field in ElementTree.fromstring(definition).iter("GPFieldInfoEx"):
            domain = domains.get(field.findtext("DomainName"), "<none/>")
            column = field.findtext("Name", "")
            for value in ElementTree.fromstring(domain).iter("CodedValue"):
                yield column, value.findtext("Code", ""), value.findtext("Name", "")
