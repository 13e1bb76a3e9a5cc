"""The folder of downloads: each file is fetched once, verified, and never left half-written."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

import pooch

from terrasift.errors import InputError
from terrasift.runtime.writing import whole_file

PAUSES_S = (0, 1, 3)
# The map's service can think for minutes before it sends a page.
TIMEOUT_S = 300


@dataclass(frozen=True)
class Download:
    """A file's name in the cache and its addresses.

    Where there is no checksum, ``is_whole`` tells the file from an error page.
    """

    name: str
    urls: tuple[str, ...]
    md5: str = ""
    is_whole: Callable[[Path], bool] | None = None

    def accepts(self, path: Path) -> bool:
        """Whether the file at ``path`` is this one."""
        if not path.is_file() or (self.md5 and pooch.file_hash(str(path), "md5") != self.md5):
            return False
        return self.is_whole is None or self.is_whole(path)


class Cache:
    """The arguments are the ``downloads`` settings."""

    def __init__(self, cache: str | None, mirror: str | None) -> None:
        self.folder, self._mirror = Path(cache or pooch.os_cache("terrasift")), mirror

    def fetch(self, downloads: list[Download]) -> list[Path]:
        """The files' paths, once all are in the cache."""
        missing = [each for each in downloads if not each.accepts(self.folder / each.name)]
        for done, download in enumerate(missing):
            print(f"Downloading {download.name} ({done + 1} of {len(missing)})", file=sys.stderr)
            if cause := self._try(download):
                raise self._refusal(missing[done:], cause)
        return [self.folder / each.name for each in downloads]

    def _try(self, download: Download) -> str:
        """Why the last attempt failed, or nothing if one succeeded."""
        agent = {"User-Agent": f"terrasift/{version('terrasift')}"}
        get = pooch.HTTPDownloader(sys.stderr.isatty(), timeout=TIMEOUT_S, headers=agent)
        target, cause = self.folder / download.name, ""
        for pause in PAUSES_S:
            time.sleep(pause)
            for url in download.urls:
                try:
                    with whole_file(target) as partial:
                        get(self._address(url), str(partial), None)
                        if not download.accepts(partial):
                            raise ValueError("what the server sent is damaged, or is another file")
                except (OSError, ValueError) as error:
                    cause = _cause(error)
                else:
                    return ""
        return f"{cause}; the copy in the cache is damaged too" if target.exists() else cause

    def _address(self, url: str) -> str:
        parts = urlsplit(url)
        rest = url.removeprefix(f"{parts.scheme}://{parts.netloc}")
        return self._mirror.rstrip("/") + rest if self._mirror else url

    def _refusal(self, missing: list[Download], cause: str) -> InputError:
        first, listing = missing[0], self.folder / "missing.txt"
        lines = [f"{each.urls[0]}\t{self.folder / each.name}\n" for each in missing]
        listing.write_text("".join(lines), encoding="utf-8")
        return InputError(
            f"{first.name}: could not be downloaded ({cause}). Run this again when online, or save "
            f"{first.urls[0]} as {self.folder / first.name}. All that is missing is listed in "
            f"{listing}."
        )


def _cause(error: Exception) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code}"
    if hasattr(error, "request"):
        return "the connection failed"
    return str(error)
