"""Reading the text files that users write."""

import gzip
import io
import logging
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from terrasift.errors import InputError

MAX_BYTES = 10**9
SAMPLE_BYTES = 2**20
# It would print that a damaged character was replaced, without naming the file.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


@contextmanager
def open_bytes(path: Path, member: str | None = None) -> Iterator[IO[bytes]]:
    """A file, unpacked if it is gzipped, or a ``member`` of a zip."""
    try:
        with ExitStack() as stack:
            stream: Any = stack.enter_context(path.open("rb"))
            if member:
                stream = stack.enter_context(zipfile.ZipFile(stream).open(member))
            elif stream.peek(2).startswith(b"\x1f\x8b"):
                stream = stack.enter_context(gzip.open(stream))
            yield stream
    except (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error) as error:
        kind = "zip" if member else "gzip"
        raise InputError(
            f"{path}: is not a whole {kind} file ({error}). Fetch it again."
        ) from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error


def read_text(path: Path, member: str | None = None) -> str:
    """The whole of a file in UTF-8, UTF-16 or Windows-1252."""
    with open_bytes(path, member) as stream:
        data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: holds over 1 GB of text. Leave out rows or columns.")
    return decoded(data)[0].replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def open_text(path: Path, member: str | None = None) -> Iterator[IO[str]]:
    """A file too large to hold, in the encoding of its beginning. Its numbers are exact."""
    with open_bytes(path, member) as stream:
        encoding = decoded(stream.read(SAMPLE_BYTES))[1]
        stream.seek(0)
        yield io.TextIOWrapper(stream, encoding, errors="replace")


def decoded(data: bytes) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    from bs4.dammit import UnicodeDammit

    # A detector that goes by statistics takes some short UTF-8 tables for Windows-1252.
    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    return (found.unicode_markup or "") if data else "", found.original_encoding or "utf-8"
