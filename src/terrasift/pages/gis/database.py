"""A GeoPackage that a GIS may have open, read and changed in place through SQLite.

A GIS keeps its saved edits in a log beside the file, so the file must never be moved or replaced.
pyogrio can neither change a row nor write several layers in one transaction.
"""

import errno
import os
import re
import sqlite3
import struct
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import shapely
from pyproj import CRS

from terrasift.errors import InputError
from terrasift.runtime.writing import whole_file

WAIT_S = 10
# The first id that GDAL gives to a coordinate system with no authority.
OWN_CRS_ID = 100_000
# So that the same results make the same file.
FIXED_DATE = "2000-01-01T00:00:00.000Z"
ENVELOPE_BYTES = (0, 32, 48, 48, 64)
GATHER = {"MULTIPOLYGON": shapely.MultiPolygon, "MULTILINESTRING": shapely.MultiLineString}
# What OGC 12-128r14 asks of every GeoPackage.
EMPTY_GEOPACKAGE = """
PRAGMA application_id = 0x47504B47;
PRAGMA user_version = 10200;
CREATE TABLE gpkg_spatial_ref_sys (
    srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY, organization TEXT NOT NULL,
    organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL, description TEXT);
CREATE TABLE gpkg_contents (
    table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL, identifier TEXT UNIQUE,
    description TEXT DEFAULT '',
    last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
    min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE,
    srs_id INTEGER REFERENCES gpkg_spatial_ref_sys(srs_id));
CREATE TABLE gpkg_geometry_columns (
    table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents(table_name),
    column_name TEXT NOT NULL, geometry_type_name TEXT NOT NULL,
    srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys(srs_id),
    z TINYINT NOT NULL, m TINYINT NOT NULL, PRIMARY KEY (table_name, column_name));
INSERT INTO gpkg_spatial_ref_sys VALUES
    ('Undefined Cartesian SRS', -1, 'NONE', -1, 'undefined', NULL),
    ('Undefined geographic SRS', 0, 'NONE', 0, 'undefined', NULL);
"""


@dataclass(frozen=True)
class Layout:
    """A layer's fields with their SQL types. ``geometry`` is empty for a plain table."""

    name: str
    geometry: str
    fields: Mapping[str, str]


@dataclass(frozen=True)
class Feature:
    """A row of a layer. ``fields`` leaves out those that are null."""

    fields: Mapping[str, Any]
    shape: shapely.Geometry | None = None
    fid: int | None = None


@dataclass(frozen=True)
class _Stored:
    """A layer as the file has it, with the names of its own two columns."""

    layout: Layout
    fid_column: str
    shape_column: str
    crs_id: int


def without_authority(crs: CRS) -> CRS:
    """QGIS 3.22 takes a system that names the IAU as invalid, and draws nothing in it."""
    wkt = crs.to_wkt()
    bare = re.sub(r',ID\["IAU[^]]*\]|,REMARK\["[^"]*"\]', "", wkt)
    return crs if 'ID["IAU' not in wkt else CRS.from_wkt(bare)


@contextmanager
def reading(path: Path) -> Iterator["Database"]:
    """All that is read comes from one moment, with the edits in its log."""
    with _connected(path, path) as database:
        database.sql("BEGIN")
        yield database


@contextmanager
def changing(path: Path) -> Iterator["Database"]:
    """All the changes are made, or none. A file that is not there is made."""
    if path.exists():
        with _connected(path, path) as database:
            database.sql("BEGIN IMMEDIATE")
            yield database
            database.sql("COMMIT")
        return
    for suffix in ("-wal", "-journal"):
        if (log := Path(f"{path}{suffix}")).is_file() and log.stat().st_size:
            raise InputError(
                f"{log}: holds edits to a {path.name} that has been moved or deleted. Put that "
                "file back, or if you meant to discard it, close your GIS and delete this one."
            )
    with whole_file(path) as new:
        new.touch()
        with _connected(new, path) as database:
            database.connection.executescript(f"BEGIN; {EMPTY_GEOPACKAGE}")
            database.add_crs(CRS.from_epsg(4326), "EPSG", 4326)
            yield database
            database.sql("COMMIT")


@contextmanager
def _connected(file: Path, name: Path) -> Iterator["Database"]:
    """Failures are told of ``name``."""
    address = f"{file.absolute().as_uri()}?mode=rw"
    try:
        with closing(sqlite3.connect(address, WAIT_S, isolation_level=None, uri=True)) as opened:
            # The triggers of a spatial index call these.
            opened.create_function("ST_IsEmpty", 1, lambda blob: _shape_of(blob) is None)
            for side, function in enumerate(("ST_MinX", "ST_MinY", "ST_MaxX", "ST_MaxY")):
                opened.create_function(function, 1, partial(_side_of, side))
            yield Database(name, opened)
    except sqlite3.DatabaseError as error:
        raise _explained(error, name) from error


def _explained(error: sqlite3.DatabaseError, path: Path) -> Exception:
    kind = getattr(error, "sqlite_errorname", "")
    # A quota, or a limit on a file's size, comes as a failed write.
    if kind in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"):
        return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))
    if kind.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return InputError(
            f"{path}: another program is writing to it. Let it finish, and try again."
        )
    if kind.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR")):
        return InputError(f"{path}: cannot be used ({error}). Check its disk and its permissions.")
    return InputError(
        f"{path}: is damaged, or is not a GeoPackage ({error}). It was left as it is. Restore it "
        "from a copy, or move it away."
    )


class Database:
    """An open GeoPackage. Names of layers and fields are matched in any letter case."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self.connection = connection

    def sql(self, statement: str, *values: Any) -> list[tuple]:
        """Run one statement."""
        return self.connection.execute(statement, values).fetchall()

    def has(self, table: str) -> bool:
        """Whether it has this table, be it a layer or not."""
        return bool(self.sql("SELECT 1 FROM pragma_table_info(?)", table))

    def layers(self) -> list[str]:
        """The names of those that a GIS lists."""
        return [name for (name,) in self.sql("SELECT table_name FROM gpkg_contents")]

    def layout(self, layer: str) -> Layout | None:
        """That of a layer, if it is there."""
        return self._stored(layer).layout if self.has(layer) else None

    def read(self, layer: str, decoded: dict[tuple, Feature] | None = None) -> list[Feature]:
        """In the order of their ids. A layer that is not there has none.

        Whoever reads a layer often keeps ``decoded``, and gets the same object for the same row.
        """
        if not self.has(layer):
            return []
        stored = self._stored(layer)
        self._check_degrees(stored)
        names = tuple(stored.layout.fields)
        shape = quoted(stored.shape_column) if stored.shape_column else "NULL"
        columns = ", ".join(["rowid", shape, *map(quoted, names)])
        decoded = {} if decoded is None else decoded
        found = {}
        for record in self.sql(f"SELECT {columns} FROM {quoted(layer)} ORDER BY 1"):
            key = names, record
            found[key] = decoded.get(key) or self._feature_of(layer, names, *record)
        decoded.clear()
        decoded.update(found)
        return list(found.values())

    def add_crs(self, crs: CRS, authority: str = "NONE", number: int = OWN_CRS_ID) -> int:
        """Its id in this file."""
        wkt = crs.to_wkt("WKT1_GDAL")
        known = dict(self.sql("SELECT definition, srs_id FROM gpkg_spatial_ref_sys"))
        if wkt in known:
            return known[wkt]
        number = max(number, max(known.values()) + 1)
        row = {
            "srs_name": crs.name,
            "srs_id": number,
            "organization": authority,
            "organization_coordsys_id": number,
            "definition": wkt,
        }
        # GDAL adds this column for systems that need it, and allows no null there.
        if "definition_12_063" in self._stored("gpkg_spatial_ref_sys").layout.fields:
            row["definition_12_063"] = "undefined"
        self._insert("gpkg_spatial_ref_sys", row)
        return number

    def declare(self, layout: Layout, crs: CRS | None = None, description: str = "") -> None:
        """Make a layer, or add the fields that it lacks. Any others stay."""
        if self.has(layout.name):
            present = {name.casefold() for name in self._stored(layout.name).layout.fields}
            for name, kind in layout.fields.items():
                if name.casefold() not in present:
                    self.sql(f"ALTER TABLE {quoted(layout.name)} ADD {quoted(name)} {kind}")
            return
        # AUTOINCREMENT gives no id twice, as a GIS may hold unsaved edits to one that has gone.
        columns = ["fid INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL"]
        if layout.geometry:
            columns.append(f"geom {layout.geometry}")
        columns += [f"{quoted(name)} {kind}" for name, kind in layout.fields.items()]
        self.sql(f"CREATE TABLE {quoted(layout.name)} ({', '.join(columns)})")
        crs_id = self.add_crs(without_authority(crs)) if layout.geometry and crs else 0
        listed = {
            "table_name": layout.name,
            "data_type": "features" if layout.geometry else "attributes",
            "identifier": layout.name,
            "description": description,
            "last_change": FIXED_DATE,
            "srs_id": crs_id,
        }
        self._insert("gpkg_contents", listed)
        if layout.geometry:
            entry = layout.name, layout.geometry, crs_id
            self.sql("INSERT INTO gpkg_geometry_columns VALUES (?, 'geom', ?, ?, 0, 0)", *entry)

    def remake(self, layout: Layout, crs: CRS | None = None, description: str = "") -> None:
        """Put an empty layer in place of one of another layout. Its ids go on from the old ones."""
        stored = self._stored(layout.name)
        ((last,),) = self.sql(f"SELECT max(rowid) FROM {quoted(layout.name)}")
        if self.has("sqlite_sequence"):
            given = self.sql("SELECT seq FROM sqlite_sequence WHERE name = ?", layout.name)
            last = max([last or 0, *(number for (number,) in given)])
        self.sql(f"DROP TABLE {quoted(layout.name)}")
        self.sql(f"DROP TABLE IF EXISTS {quoted(f'rtree_{layout.name}_{stored.shape_column}')}")
        registers = "extensions data_columns metadata_reference ogr_contents geometry_columns"
        for register in [*registers.split(), "contents"]:
            if self.has(f"gpkg_{register}"):
                self.sql(f"DELETE FROM gpkg_{register} WHERE table_name = ?", layout.name)
        self.declare(layout, crs, description)
        self.sql("INSERT INTO sqlite_sequence VALUES (?, ?)", layout.name, last or 0)

    def write(self, layer: str, features: list[Feature]) -> list[int]:
        """One with an id replaces that row, and one without is added. Returns their ids."""
        stored, ids = self._stored(layer), []
        nulls = dict.fromkeys(map(str.casefold, stored.layout.fields))
        for feature in features:
            row = nulls | {name.casefold(): value for name, value in feature.fields.items()}
            if stored.shape_column:
                row[stored.shape_column] = _blob_of(feature.shape, stored)
            if feature.fid is None:
                ids.append(self._insert(layer, row))
                continue
            columns = ", ".join(f"{quoted(name)} = ?" for name in row)
            change = f"UPDATE {quoted(layer)} SET {columns} WHERE rowid = ?"
            self.sql(change, *row.values(), feature.fid)
            ids.append(feature.fid)
        if features:
            # A GIS would go on using the stated extent, and measures one that is not stated.
            unknown = "min_x = NULL, min_y = NULL, max_x = NULL, max_y = NULL"
            self.sql(f"UPDATE gpkg_contents SET {unknown} WHERE table_name = ?", layer)
        return ids

    def delete(self, layer: str, ids: list[int]) -> None:
        """Remove rows."""
        statement = f"DELETE FROM {quoted(layer)} WHERE rowid = ?"
        self.connection.executemany(statement, [(fid,) for fid in ids])

    def recall(self, key: str) -> Any:
        """A value from terrasift's own table, which a GIS does not list; or None."""
        if not self.has("terrasift"):
            return None
        found = self.sql("SELECT value FROM terrasift WHERE key = ?", key)
        return found[0][0] if found else None

    def remember(self, key: str, value: Any) -> None:
        """Set such a value. A file that has it already is not touched."""
        if self.recall(key) != value:
            self.sql("CREATE TABLE IF NOT EXISTS terrasift (key TEXT PRIMARY KEY, value)")
            self.sql("INSERT OR REPLACE INTO terrasift VALUES (?, ?)", key, value)

    def copy_to(self, path: Path) -> None:
        """A whole copy in one file, with the edits in its log."""
        with whole_file(path) as new:
            new.touch()
            with _connected(new, path) as copy:
                self.connection.backup(copy.connection)
                copy.sql("PRAGMA journal_mode = DELETE")

    def _insert(self, table: str, row: Mapping[str, Any]) -> int:
        names, marks = ", ".join(map(quoted, row)), ", ".join("?" * len(row))
        statement = f"INSERT INTO {quoted(table)} ({names}) VALUES ({marks})"
        return self.connection.execute(statement, list(row.values())).lastrowid or 0

    def _stored(self, layer: str) -> _Stored:
        columns = self.sql("SELECT name, type, pk FROM pragma_table_info(?)", layer)
        fid_column = next((name for name, _, is_key in columns if is_key), "")
        spatial = self.sql(
            "SELECT column_name, geometry_type_name, srs_id FROM gpkg_geometry_columns "
            "WHERE table_name = ? COLLATE NOCASE",
            layer,
        )
        shape_column, geometry, crs_id = spatial[0] if spatial else ("", "", 0)
        fields = {name: kind for name, kind, _ in columns if name not in (fid_column, shape_column)}
        return _Stored(Layout(layer, geometry, fields), fid_column, shape_column, crs_id)

    def _check_degrees(self, stored: _Stored) -> None:
        projected = (
            "SELECT 1 FROM gpkg_spatial_ref_sys WHERE srs_id = ? AND definition LIKE 'PROJ%'"
        )
        if self.sql(projected, stored.crs_id):
            raise InputError(
                f"{self.path}: its layer {stored.layout.name} has been saved in a projection. "
                "Save it in longitude and latitude again."
            )

    def _feature_of(
        self, layer: str, names: tuple[str, ...], fid: int, blob: bytes | None, *values: Any
    ) -> Feature:
        fields = {n: v for n, v in zip(names, values, strict=True) if v is not None}
        return Feature(fields=fields, shape=self._decoded(blob, layer, fid), fid=fid)

    def _decoded(self, blob: bytes | None, layer: str, fid: int) -> shapely.Geometry | None:
        try:
            return _shape_of(blob)
        except (shapely.errors.GEOSException, NotImplementedError, LookupError) as error:
            raise InputError(
                f"{self.path}: the shape of feature {fid} of {layer} cannot be read ({error}). "
                "Draw it again with straight segments."
            ) from error


def quoted(name: str) -> str:
    """A name as SQL takes it, whatever a mapper called their field."""
    return '"' + name.replace('"', '""') + '"'


def _shape_of(blob: bytes | None) -> shapely.Geometry | None:
    if blob is None:
        return None
    envelope = ENVELOPE_BYTES[blob[3] >> 1 & 7]
    shape = shapely.from_wkb(blob[8 + envelope :], on_invalid="raise")
    return None if shape.is_empty else shapely.force_2d(shape)


def _side_of(side: int, blob: bytes | None) -> float | None:
    shape = _shape_of(blob)
    return None if shape is None else shape.bounds[side]


def _blob_of(shape: shapely.Geometry | None, stored: _Stored) -> bytes | None:
    if shape is None:
        return None
    if gather := GATHER.get(stored.layout.geometry):
        shape = gather(list(shapely.get_parts(shape)))
    west, south, east, north = shape.bounds
    little_endian_with_envelope = 0b11
    header = b"GP", 0, little_endian_with_envelope, stored.crs_id, west, east, south, north
    return struct.pack("<2sBBi4d", *header) + shapely.to_wkb(shape, byte_order=1)
