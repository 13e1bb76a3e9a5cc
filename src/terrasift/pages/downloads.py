"""The tables and GIS files that pages offer, kept in the report so that it can be sent alone."""

import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

DOWNLOADS, GIS, OUTLINES = "downloads", "gis.zip", "outlines.gpkg"
# The files that grow with the sites. Past so many they would be most of a report, and too large to
# mail, so they stay in the results folder. Each is given with its name there.
MOST_SITES, BULKY = 30_000, {"sites.csv": "sites.csv", GIS: "clusters.gpkg"}
# The tables in which a GeoPackage lists its layers, and the column of each that names them.
LISTS_OF_LAYERS = {
    "gpkg_contents": "table_name",
    "gpkg_extensions": "table_name",
    "gpkg_geometry_columns": "table_name",
    "gpkg_metadata_reference": "table_name",
    "gpkg_ogr_contents": "table_name",
    "layer_styles": "f_table_name",
}


def left_behind(sites: int) -> dict[str, str]:
    """The downloads that a study of so many sites does not offer, and where to look instead."""
    return BULKY if sites > MOST_SITES else {}


def pack_downloads(files: Sequence[Path], folder: Path, sites: int) -> None:
    """Copy the tables, and zip the rest, since a raster and its style must stay together."""
    folder.mkdir(parents=True)
    for path in files:
        download = path.name if path.suffix == ".csv" else GIS
        if download in left_behind(sites):
            continue
        if download != GIS:
            shutil.copyfile(path, folder / download)
        elif path.suffix == ".gpkg":
            _add(folder / GIS, OUTLINES, _without_sites(path))
        else:
            _add(folder / GIS, path.name, path.read_bytes())


def _add(archive: Path, name: str, content: bytes) -> None:
    with ZipFile(archive, "a") as packed:
        # A ZipInfo has no date, so a rerun gives the same bytes.
        packed.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=6)


def _without_sites(path: Path) -> bytes:
    """A GeoPackage without the square and the features of every site, which are over half of it."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as package:
        package.deserialize(path.read_bytes())
        package.executescript("DROP TABLE sites; DROP TABLE IF EXISTS rtree_sites_geom")
        tables = {name for (name,) in package.execute("SELECT name FROM sqlite_master")}
        for table, column in LISTS_OF_LAYERS.items():
            if table in tables:
                package.execute(f"DELETE FROM {table} WHERE {column} = 'sites'")
        package.execute("VACUUM")
        return package.serialize()
