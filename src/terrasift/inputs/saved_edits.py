"""GeoPackages whose latest edits are in a log beside them, where GDAL would not find it."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from terrasift.errors import InputError

LOG = "-wal"


def log_of(path: Path) -> Path | None:
    """Its log, if that holds anything. SQLite keeps it beside the file that a link leads to."""
    log = Path(f"{path.resolve()}{LOG}")
    return log if log.is_file() and log.stat().st_size else None


def with_log(path: Path, database: bytes, log: bytes) -> bytes:
    """One file that holds both. The user's own are left as they are."""
    with TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        copy.write_bytes(database)
        Path(f"{copy}{LOG}").write_bytes(log)
        try:
            with closing(sqlite3.connect(copy)) as connection:
                connection.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{path}: cannot be read with its {LOG} file ({error}). "
                "Open it in the GIS that saved it, and close it again."
            ) from error
        return copy.read_bytes()
