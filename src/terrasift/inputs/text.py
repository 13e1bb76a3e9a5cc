"""Reading the text files that users write."""

import gzip
import zlib
from pathlib import Path

from terrasift.errors import InputError

MAX_CHARACTERS = 10**9


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, with or without a byte-order mark. A .gz file is unpacked."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as stream:
            text = stream.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: is not UTF-8 text. Save it again as UTF-8.") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: is not a whole gzip file ({error}). Fetch it again.") from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path}: holds over 1 GB of text. Leave out rows or columns.")
    return text
