"""Editing a GeoPackage as a GIS does, from another process and with none of terrasift's code."""

import pickle
import sqlite3
import struct
import subprocess
import sys
from contextlib import chdir, closing, contextmanager

import pyogrio
import shapely
from typer.testing import CliRunner

from terrasift.cli.main import app

SERVER = """
import pickle, sqlite3, sys
held = {}
while True:
    try:
        path, stays_open, statement, values = pickle.load(sys.stdin.buffer)
    except EOFError:
        break
    file = held.get(path) or sqlite3.connect(path, isolation_level=None)
    for name in ("ST_IsEmpty", "ST_MinX", "ST_MaxX", "ST_MinY", "ST_MaxY"):
        file.create_function(name, 1, lambda shape: 0)
    if stays_open and path not in held:
        held[path] = file
        file.executescript("PRAGMA journal_mode=WAL; PRAGMA wal_autocheckpoint=0")
    cursor = file.execute(statement, values)
    pickle.dump((cursor.fetchall(), cursor.lastrowid), sys.stdout.buffer)
    sys.stdout.flush()
    if not stays_open:
        file.close()
"""


class Gis:
    """If it ``stays_open``, it holds each file in WAL mode and keeps its edits in the log."""

    def __init__(self, process, stays_open):
        self._process, self._stays_open = process, stays_open

    def sql(self, path, statement, *values):
        return self._ask(path, statement, values)[0]

    def add(self, path, layer, shape=None, **fields):
        fields = self._with_shape(path, layer, shape, fields)
        marks = ", ".join("?" * len(fields))
        statement = f"INSERT INTO {layer} ({', '.join(fields)}) VALUES ({marks})"
        return self._ask(path, statement, list(fields.values()))[1]

    def change(self, path, layer, fid, shape=None, **fields):
        fields = self._with_shape(path, layer, shape, fields)
        columns = ", ".join(f"{name} = ?" for name in fields)
        self.sql(path, f"UPDATE {layer} SET {columns} WHERE fid = {fid}", *fields.values())

    def delete(self, path, layer, fid):
        self.sql(path, f"DELETE FROM {layer} WHERE fid = {fid}")

    def _with_shape(self, path, layer, shape, fields):
        if shape is None:
            return fields
        query = "SELECT srs_id FROM gpkg_geometry_columns WHERE table_name = ?"
        ((crs,),) = self.sql(path, query, layer)
        return fields | {"geom": struct.pack("<2sBBi", b"GP", 0, 1, crs) + shape.wkb}

    def _ask(self, path, statement, values):
        pickle.dump((str(path), self._stays_open, statement, values), self._process.stdin)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)


@contextmanager
def a_gis(stays_open=False):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-I", "-c", SERVER], **pipes) as process:
        yield Gis(process, stays_open)


def layer_of(path, name):
    """By feature id."""
    return pyogrio.read_dataframe(path, layer=name, fid_as_index=True)


def polygon_at(path, lon, lat):
    polygons = layer_of(path, "MapUnitPolys")
    (fid,) = polygons.index[shapely.contains_xy(polygons.geometry.to_numpy(), lon, lat)]
    return polygons.loc[fid]


def dump_of(path):
    """All that the file holds, with the edits in its log."""
    with closing(sqlite3.connect(path)) as file:
        assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return list(file.iterdump())


def command(folder, *words):
    """What it prints. It runs in this process, and bad input raises."""
    with chdir(folder):
        return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).output
