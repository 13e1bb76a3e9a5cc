"""What a file holds, going by its first bytes and never by its name."""

import re
import zipfile
from codecs import BOM_BE, BOM_LE
from pathlib import Path
from typing import Literal, NamedTuple

from terrasift.errors import InputError
from terrasift.inputs.text import open_bytes

Content = Literal[
    "folder",
    "xlsx",
    "ods",
    "foreign",
    "zip",
    "sqlite",
    "shapefile",
    "binary",
    "label",
    "json",
    "xml",
    "text",
]
SIGNATURES: dict[bytes, Content] = {
    b"SQLite format 3": "sqlite",
    b"\x00\x00\x27\x0a": "shapefile",
}


class Foreign(NamedTuple):
    """A format of tables or shapes that is read only if GDAL has this driver."""

    name: str
    fix: str
    driver: str = ""


TO_GEOPACKAGE = "Save it as a GeoPackage, in QGIS or with: ogr2ogr NEW.gpkg FILE"
FOREIGN = {
    b"PAR1": Foreign("Parquet or GeoParquet", TO_GEOPACKAGE, "Parquet"),
    b"ARROW1": Foreign("Arrow or Feather", TO_GEOPACKAGE, "Arrow"),
    b"\x00\x01\x00\x00Standard ": Foreign("an Access or personal geodatabase", TO_GEOPACKAGE),
    b"\xd0\xcf\x11\xe0": Foreign("in an old format of Excel", "Save it as .xlsx or CSV."),
    b"7z\xbc\xaf": Foreign("a 7-Zip archive", "Unpack it."),
    b"Rar!\x1a": Foreign("a RAR archive", "Unpack it."),
    b"\xfd7zXZ": Foreign("an xz archive", "Unpack it."),
    b"BZh91AY": Foreign("a bzip2 archive", "Unpack it."),
}
# The first rows of a bare grid of heights may all be printable, and a table may have a stray byte.
HEAD_BYTES, MOST_CONTROLS = 2**16, 0.005
LABEL = r"PDS_VERSION_ID|ODL_VERSION_ID|Object *= *IsisCube|<VRTDataset|pds\.nasa\.gov/pds4"


def content_of(path: Path) -> Content:
    """A ``label`` is text that describes data in another file."""
    if not path.exists():
        raise InputError(f"{path}: no such file. Check the path.")
    if path.is_dir():
        return "folder"
    with open_bytes(path) as stream:
        head = stream.read(HEAD_BYTES)
    if not head:
        raise InputError(f"{path}: is empty, with no rows or values. Save or download it again.")
    if head.startswith(b"PK\x03\x04"):
        if b"opendocument.spreadsheet" in head[:200]:
            return "ods"
        return "xlsx" if "xl/workbook.xml" in members_of(path) else "zip"
    if head.startswith(tuple(FOREIGN)):
        return "foreign"
    if known := [kind for start, kind in SIGNATURES.items() if head.startswith(start)]:
        return known[0]
    text = head.decode("utf-16" if head[:2] in (BOM_LE, BOM_BE) else "utf-8-sig", "replace")
    if re.search(rf"(?m)^(?!#).*({LABEL})", text[:2048]):
        return "label"
    if re.match(r"(?i)\s*(<!doctype html|<html|version https://git-lfs)", text):
        raise InputError(f"{path}: is a web page or a link, and not the data. Download it again.")
    if len(re.findall(r"[\x01-\x08\x0e-\x19]", text)) > MOST_CONTROLS * len(text):
        return "binary"
    if re.match(r"\s*<(\?xml|kml)", text):
        return "xml"
    return "json" if re.match(r'(//.*\n|```.*\n)*[\s\x1e[]*\{\s*"', text) else "text"


def foreign_format(path: Path) -> Foreign:
    """That of a file whose content is ``foreign``."""
    with open_bytes(path) as stream:
        head = stream.read(HEAD_BYTES)
    return next(found for start, found in FOREIGN.items() if head.startswith(start))


def members_of(path: Path) -> list[str]:
    """The files in a zip, without those that macOS adds."""
    try:
        with zipfile.ZipFile(path) as archive:
            return [name for name in archive.namelist() if "__MACOSX" not in name]
    except zipfile.BadZipFile as error:
        raise InputError(
            f"{path}: is not a whole zip file ({error}). Download or export it again."
        ) from error
