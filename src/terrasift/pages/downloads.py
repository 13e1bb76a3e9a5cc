"""The tables and GIS files that pages offer, kept in the report so that it can be sent alone."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

DOWNLOADS, GIS = "downloads", "gis.zip"


def pack_downloads(files: Sequence[Path], folder: Path) -> None:
    """Copy the tables, and zip the rest, since a raster and its style must stay together."""
    folder.mkdir(parents=True)
    for path in files:
        if path.suffix == ".csv":
            shutil.copyfile(path, folder / path.name)
            continue
        with ZipFile(folder / GIS, "a") as packed:
            # A ZipInfo has no date, so a rerun gives the same bytes.
            packed.writestr(ZipInfo(path.name), path.read_bytes(), ZIP_DEFLATED, compresslevel=6)
