"""The folder of downloads: each file is fetched once, verified, and never left half-written."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

import pooch
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from terrasift.errors import InputError
from terrasift.runtime.writing import whole_file, write_whole

# Between tries of a server that is busy: five minutes in all, unless it says how long to wait.
PAUSES_S, LONGEST_WAIT_S = (1, 3, 6, 10, 20, 30, 50, 60, 60, 60), 900
# For what waiting will hardly mend: a wrong file, or no network at all.
FEW_TRIES = 3
# The map's service can think for minutes before it sends a page.
TIMEOUT_S, OPTIONAL_TIMEOUT_S = 300, 30
BUSY, LISTING = (408, 425, 429), "missing.txt"


@dataclass(frozen=True)
class Download:
    """A file's name in the cache and its addresses. A run does not wait for an ``optional`` one.

    Where there is no ``checksum``, such as ``md5:...``, ``is_whole`` tells it from an error page.
    """

    name: str
    urls: tuple[str, ...]
    checksum: str = ""
    is_whole: Callable[[Path], bool] | None = None
    optional: bool = False

    def accepts(self, path: Path) -> bool:
        """Whether the file at ``path`` is this one."""
        algorithm, _, digest = self.checksum.partition(":")
        if not path.is_file() or (digest and pooch.file_hash(str(path), algorithm) != digest):
            return False
        return self.is_whole is None or self.is_whole(path)


class DownloadError(InputError):
    """What failed and why, before it is known what else is missing."""

    def __init__(self, download: Download, cause: str) -> None:
        super().__init__(f"{download.name}: could not be downloaded ({cause}).")
        self.download, self.cause = download, cause


@dataclass(frozen=True)
class _Failure:
    """How many ``tries`` its kind deserves, and how long the server asked to be left."""

    cause: str
    tries: int
    wait_s: float = 0


class Cache:
    """The arguments are the ``downloads`` settings."""

    def __init__(self, cache: str | None, mirror: str | None, offline: bool) -> None:
        self.folder, self._mirror = Path(cache or pooch.os_cache("terrasift")), mirror
        self._offline, self._is_connected = offline, False

    def has(self, download: Download) -> bool:
        """Whether it is here, and whole."""
        return download.accepts(self.folder / download.name)

    def fetch(self, downloads: list[Download]) -> list[Path]:
        """The files' paths, once all are in the cache."""
        missing = [each for each in downloads if not self.has(each)]
        for number, download in enumerate(missing, 1):
            if self._offline:
                raise DownloadError(download, "downloads.offline is set")
            count = f" ({number} of {len(missing)})" * (len(missing) > 1)
            print(f"Downloading {download.name}{count}", file=sys.stderr)
            self._download(download)
        return [self.folder / each.name for each in downloads]

    def refusal(self, error: DownloadError, needed: list[Download], advice: str) -> InputError:
        """List whichever of the ``needed`` files are missing, and say how to go on."""
        missing, listing = [each for each in needed if not self.has(each)], self.folder / LISTING
        lines = (f"{each.urls[0]}\t{self.folder / each.name}\n" for each in missing)
        write_whole(listing, "".join(lines).encode())
        return InputError(
            f"{error} Run this again later, or save {error.download.urls[0]} as "
            f"{self.folder / error.download.name}. {listing} lists all that is missing "
            f"({len(missing)}).{advice}"
        )

    def finish(self) -> None:
        """Nothing is missing now. The cache may be another user's, and read-only."""
        with suppress(OSError):
            (self.folder / LISTING).unlink()

    def _download(self, download: Download) -> None:
        """Try each address in turn, for as long as any of them may yet answer."""
        urls, waited, causes = list(download.urls), 0.0, {}
        for tries, pause in enumerate([*PAUSES_S, 0], 1):
            failures = {}
            for url in urls:
                if not (failure := self._try(download, url)):
                    return
                failures[url], causes[url] = failure, failure.cause
            urls = [url for url, failure in failures.items() if tries < failure.tries]
            wait_s = max([pause, *(failures[url].wait_s for url in urls)])
            is_late = waited + wait_s > (
                OPTIONAL_TIMEOUT_S if download.optional else LONGEST_WAIT_S
            )
            if not urls or is_late or (download.optional and tries == FEW_TRIES):
                break
            print(f"  {failures[urls[0]].cause}; trying again in {wait_s:.0f} s", file=sys.stderr)
            time.sleep(wait_s)
            waited += wait_s
        cause = "; ".join(dict.fromkeys(causes.values()))
        if (self.folder / download.name).exists():
            cause += "; the copy in the cache is damaged too"
        raise DownloadError(download, cause)

    def _try(self, download: Download, url: str) -> _Failure | None:
        agent = {"User-Agent": f"terrasift/{version('terrasift')}"}
        timeout = OPTIONAL_TIMEOUT_S, OPTIONAL_TIMEOUT_S if download.optional else TIMEOUT_S
        get = pooch.HTTPDownloader(sys.stderr.isatty(), timeout=timeout, headers=agent)
        try:
            with whole_file(self.folder / download.name) as partial:
                get(self._address(url), str(partial), None)
                self._is_connected = True
                if not download.accepts(partial):
                    raise ValueError("what the server sent is damaged, or is another file")
        except (OSError, ValueError) as error:
            # An error of our own disk is none of the server's.
            if isinstance(error, OSError) and not hasattr(error, "request"):
                raise
            return self._failure(error)
        return None

    def _failure(self, error: Exception) -> _Failure:
        many = len(PAUSES_S) + 1
        if isinstance(error, ValueError):
            return _Failure(str(error), FEW_TRIES)
        if (response := getattr(error, "response", None)) is None:
            # urllib3 gives a reason only where it could open no connection.
            self._is_connected |= not hasattr(error.args[0], "reason")
            return _Failure("the connection failed", many if self._is_connected else FEW_TRIES)
        status, wait_s, self._is_connected = response.status_code, 0.0, True
        with suppress(InvalidHeader):
            wait_s = Retry().get_retry_after(response) or 0
        asked = f" and asked for a wait of {wait_s:,.0f} s" * bool(wait_s)
        is_busy = status >= 500 or status in BUSY or wait_s > 0
        return _Failure(f"the server answered {status}{asked}", many if is_busy else 1, wait_s)

    def _address(self, url: str) -> str:
        parts = urlsplit(url)
        rest = url.removeprefix(f"{parts.scheme}://{parts.netloc}")
        return self._mirror.rstrip("/") + rest if self._mirror else url
