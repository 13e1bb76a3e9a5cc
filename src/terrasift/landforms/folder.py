"""The files that a landform map owns in the results folder, which it may share with a run."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from terrasift.errors import InputError
from terrasift.results import REPORT_FILES, locked, not_ours

WORK = Path(".terrasift-landforms")
MAP, STYLE, TABLE, RECORD = (f"landforms.{suffix}" for suffix in ("tif", "qml", "csv", "json"))
CONFIDENCE = "landforms-confidence.tif"
PAGE = Path("landforms-report/index.html")
PAGE_FILES = ("report.css", "landforms-map.svg", "confidence-map.svg")
# In the order in which they appear. With the record in place, the set is whole.
RESULTS = (
    *(MAP, CONFIDENCE, STYLE, TABLE),
    *(f"{PAGE.parent}/{REPORT_FILES}/{name}" for name in PAGE_FILES),
    *(str(PAGE), RECORD),
)
# A GIS leaves these beside a raster, and would go on showing the old map from them.
GIS_SIDECARS = (".aux.xml", ".ovr")


@contextmanager
def replacing_results(out: Path, inputs: list[Path]) -> Iterator[Path]:
    """A hidden folder to write in, whose files replace all earlier results if nothing fails."""
    for folder in (out, out / PAGE.parent):
        if folder.is_file():
            raise InputError(f"{folder}: is a file, not a folder for results. Give another --out.")
    _check_free(out, inputs)
    staging = out / WORK / "partial"
    with locked(out / WORK):
        shutil.rmtree(staging, ignore_errors=True)
        try:
            staging.mkdir()
            yield staging
            _check_free(out, inputs)
            _publish(staging, out)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _owned(out: Path) -> list[str]:
    listed = out / WORK / "files.txt"
    names = listed.read_text(encoding="utf-8").split() if listed.exists() else []
    return [name for name in RESULTS if name in names]


def _check_free(out: Path, inputs: list[Path]) -> None:
    owned, read = _owned(out), {path.resolve() for path in inputs}
    for name in RESULTS:
        if (path := out / name).exists() and (name not in owned or path.resolve() in read):
            raise not_ours(path)


def _publish(staging: Path, out: Path) -> None:
    """All the old files go before any new one comes, so that a kill never leaves a mixture."""
    new = [name for name in RESULTS if (staging / name).exists()]
    (staging / "files.txt").write_text("\n".join(new), encoding="utf-8")
    for name in reversed(_owned(out)):
        for suffix in ("", *GIS_SIDECARS) if name.endswith(".tif") else ("",):
            (out / f"{name}{suffix}").unlink(missing_ok=True)
    (staging / "files.txt").replace(out / WORK / "files.txt")
    for name in new:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staging / name, out / name)
