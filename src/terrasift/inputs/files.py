"""Which files on disk an input stands for, and whether they have changed."""

import glob
from pathlib import Path

from terrasift.errors import InputError

LABEL_SUFFIXES = (".lbl", ".LBL", ".xml", ".XML")
SIDECAR_SUFFIXES = {
    ".lbl": (".img",),
    ".xml": (".img", ".tif"),
    ".shp": (".dbf", ".shx", ".prj", ".cpg"),
    ".tif": (".tfw", ".prj", ".tif.aux.xml", ".tif.msk"),
}


def find_tiles(patterns: list[str]) -> list[Path]:
    """The DEM files that paths and globs name, each once, in order."""
    found: list[Path] = []
    for pattern in patterns:
        # Path.glob takes no absolute pattern.
        matches = [pattern] if Path(pattern).exists() else sorted(glob.glob(pattern))  # noqa: PTH207
        if not matches:
            raise InputError(f"{pattern}: no such file. Check the DEM's path.")
        found += [label_for(Path(match)) for match in matches]
    return list(dict.fromkeys(found))


def label_for(path: Path) -> Path:
    """The file to open for ``path``: a bare PDS image is opened through the label beside it."""
    if path.suffix.lower() != ".img" or not path.is_file():
        return path
    for suffix in LABEL_SUFFIXES:
        if path.with_suffix(suffix).exists():
            return path.with_suffix(suffix)
    return path


def parts_of(path: Path) -> list[Path]:
    """``path`` with the files that hold the rest of its data."""
    if path.is_dir():
        return sorted(part for part in path.iterdir() if part.is_file() and part.suffix != ".lock")
    suffixes = SIDECAR_SUFFIXES.get(path.suffix.lower(), ())
    beside = [
        path.with_name(case(path.stem) + suffix_case(suffix))
        for suffix in suffixes
        for case in (str, str.lower, str.upper)
        for suffix_case in (str.lower, str.upper)
    ]
    return [part for part in dict.fromkeys([path, *beside, *_sources(path)]) if part.is_file()]


def stamp(paths: list[Path]) -> list[tuple[str, int, int]]:
    """Name, size and time of every part of the inputs. A swap for an older file shows too."""
    return [
        (str(part), part.stat().st_size, part.stat().st_mtime_ns)
        for path in paths
        for part in parts_of(path)
    ]


def _sources(path: Path) -> list[Path]:
    if path.suffix.lower() != ".vrt":
        return []
    from terrasift.inputs.raster import open_raster

    with open_raster(path) as dataset:
        return [part for name in dataset.files[1:] for part in parts_of(Path(name))]
