"""The global geologic map of Mars: from the USGS's service a page at a time, or its archive."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from terrasift.inputs.presets.cache import Cache, Download, DownloadError

PAGE_POLYGONS, MARS_DEGREES = 50, "IAU_2015:49900"
# The service may come to hold a few polygons more or fewer than were counted.
COUNT_WITHIN = 0.01
RESERVED = ("fid", "geom", "geometry")


@dataclass(frozen=True)
class GlobalMap:
    """``about`` is its entry in resources/presets.yaml."""

    store: Cache
    about: dict[str, Any]

    @property
    def path(self) -> Path:
        """Where it is kept."""
        return self.store.folder / "sim3292.gpkg"

    @property
    def archive(self) -> Download:
        """The official database, which is five times the download."""
        url, digest = self.about["archive"]["url"], self.about["archive"]["sha256"]
        return Download(url.rpartition("/")[2], (url,), f"sha256:{digest}")

    def fetch(self) -> None:
        """Make ``path``, from what is in the cache if that is enough."""
        is_given = self.store.has(self.archive)
        if not is_given:
            try:
                return self._from_pages()
            except DownloadError as error:
                print(f"{error} Trying the official archive, of 809 MB.", file=sys.stderr)
                try:
                    self.store.fetch([self.archive])
                except DownloadError as second:
                    cause = f"{error.cause}; for the official archive, {second.cause}"
                    raise DownloadError(error.download, cause) from second
        self._from_archive(archive := self.store.folder / self.archive.name)
        if not is_given:
            archive.unlink()

    def missing_pages(self) -> list[Download]:
        """Those after the last one that came, if the rest are as full as it is."""
        offset, size = 0, PAGE_POLYGONS
        while (page := _read(self.store.folder / self._page(offset).name)) and page["features"]:
            offset, size = offset + len(page["features"]), len(page["features"])
        return [self._page(n) for n in range(offset, self.about["polygons"], size) or [offset]]

    def _page(self, offset: int) -> Download:
        url = f"{self.about['url']}?f=json&limit={PAGE_POLYGONS}&offset={offset}"
        return Download(f"sim3292_from_{offset}.json", (url,), is_whole=lambda p: bool(_read(p)))

    def _from_pages(self) -> None:
        """A server may send fewer polygons than were asked for, so each page starts after the last.

        Pages are kept until all have come, so a download resumes. Only one is in memory at a time.
        """
        expected, pages, goes_on = self.about["polygons"], list[Path](), True
        digests, fields = list[int](), dict[str, None]()
        while goes_on:
            pages += self.store.fetch([last := self._page(len(digests))])
            page = _read(pages[-1])
            digests += [hash(json.dumps(polygon)) for polygon in page["features"]]
            for polygon in page["features"]:
                fields |= dict.fromkeys(polygon.get("properties") or {})
            if len(set(digests)) < len(digests) or len(digests) > expected * (1 + COUNT_WITHIN):
                self._remove_pages()
                cause = "the server repeats polygons, or has more than the map does"
                raise DownloadError(self._page(0), cause)
            goes_on = _goes_on(page, len(digests), expected)
        if len(digests) < expected * (1 - COUNT_WITHIN):
            pages[-1].unlink()
            raise DownloadError(
                last, f"the server ends at {len(digests):,} of {expected:,} polygons"
            )
        if len(digests) != expected:
            note = (
                f"The USGS's service has {len(digests):,} polygons, where {expected:,} are known."
            )
            print(f"Note: {note} All that it has were taken.", file=sys.stderr)
        self._merge(pages, list(fields))

    def _merge(self, pages: list[Path], fields: list[str]) -> None:
        import geopandas as gpd

        # A GeoPackage ignores letter case, and has columns of its own for ids and shapes.
        names = [n for n in dict.fromkeys(map(str.lower, fields)) if n not in RESERVED]
        with TemporaryDirectory(dir=self.store.folder, prefix=".partial-") as folder:
            for polygons in filter(None, (_read(page)["features"] for page in pages)):
                for polygon in polygons:
                    given = {k.lower(): v for k, v in (polygon.get("properties") or {}).items()}
                    polygon["properties"] = {name: given.get(name) for name in names}
                frame = gpd.GeoDataFrame.from_features(polygons, MARS_DEGREES)
                # A page's columns of nulls have no type.
                frame = frame.astype(dict.fromkeys(names, "string"))
                partial = Path(folder, self.path.name)
                frame.to_file(partial, mode="a", geometry_type="Unknown", index=False)
            partial.replace(self.path)
        self._remove_pages()

    def _from_archive(self, archive: Path) -> None:
        import geopandas as gpd

        frame = gpd.read_file(f"/vsizip/{{{archive}}}/{self.about['archive']['member']}")
        frame = frame.drop(
            columns=[n for n in frame.columns.drop("geometry") if n.lower() in RESERVED]
        )
        with TemporaryDirectory(dir=self.store.folder, prefix=".partial-") as folder:
            frame.to_file(partial := Path(folder, self.path.name), index=False)
            partial.replace(self.path)
        self._remove_pages()

    def _remove_pages(self) -> None:
        for page in self.store.folder.glob("sim3292_from_*.json"):
            page.unlink(missing_ok=True)


def _read(path: Path) -> dict[str, Any]:
    """A page, or nothing if the file is missing or is something else."""
    try:
        page = json.loads(path.read_bytes())
        return page if all("geometry" in each for each in page["features"]) else {}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}


def _goes_on(page: dict[str, Any], count: int, expected: int) -> bool:
    """pygeoapi links to a next page after every full one, and may give no total."""
    if not page["features"]:
        return False
    if isinstance(matched := page.get("numberMatched"), int):
        return count < matched
    if "links" in page:
        return any(link.get("rel") == "next" for link in page["links"])
    return count < expected
