"""Which files on disk an input stands for, and whether they have changed."""

import glob
from contextlib import suppress
from pathlib import Path

from terrasift.errors import InputError

LABEL_SUFFIXES = (".lbl", ".xml")
SIDECAR_SUFFIXES = {
    ".lbl": (".img",),
    ".xml": (".img", ".tif"),
    ".shp": (".dbf", ".shx", ".prj", ".cpg"),
    ".tif": (".tfw", ".prj", ".tif.aux.xml", ".tif.msk"),
}
# What a glob such as tiles/* sweeps up beside the tiles.
NEVER_TILES = (".aux.xml", ".tif.xml", ".ovr", ".msk", ".tfw", ".wld", ".prj", ".hdr")
# Formats that keep data in files of any name, which only GDAL can list.
LINKING_SUFFIXES = (".vrt", ".lbl", ".xml", ".cub", ".img", ".bil", ".tiff", ".jp2", ".nc")


def find_tiles(patterns: list[str]) -> list[Path]:
    """The DEM files that paths and globs name, each once, in order."""
    found: list[Path] = []
    for pattern in patterns:
        if not (matches := _expand(Path(pattern))):
            raise InputError(f"{pattern}: no such file. Check the DEM's path.")
        found += map(label_for, matches)
    tiles = dict.fromkeys(path for path in found if not path.name.lower().endswith(NEVER_TILES))
    # A product with both labels is one tile.
    labelled = {path.with_suffix("") for path in tiles if path.suffix.lower() == ".lbl"}
    twins = {p for p in tiles if p.suffix.lower() == ".xml" and p.with_suffix("") in labelled}
    return [path for path in tiles if path not in twins] or found


def label_for(path: Path) -> Path:
    """The file to open for ``path``: a bare PDS image is opened through the label beside it."""
    if path.suffix.lower() != ".img" or not path.is_file():
        return path
    for label in _beside(path, LABEL_SUFFIXES):
        # GIS programs leave XML beside their own .img files too.
        if label.suffix.lower() == ".lbl" or b"pds.nasa.gov/pds4" in label.read_bytes():
            return label
    return path


def parts_of(path: Path) -> list[Path]:
    """``path`` with the files that hold the rest of its data."""
    if path.is_dir():
        return sorted(part for part in path.iterdir() if part.is_file() and part.suffix != ".lock")
    beside = _beside(path, SIDECAR_SUFFIXES.get(path.suffix.lower(), ()))
    return [part for part in dict.fromkeys([path, *beside, *_linked(path)]) if part.is_file()]


def stamp(paths: list[Path]) -> list[tuple[str, int, int]]:
    """Name, size and time of every part of the inputs. A swap for an older file shows too."""
    return [
        (str(part), part.stat().st_size, part.stat().st_mtime_ns)
        for path in paths
        for part in parts_of(path)
    ]


def _expand(pattern: Path) -> list[Path]:
    if pattern.exists():
        return [pattern]
    # Brackets in the name of a folder that exists are not part of the pattern.
    folder = next(parent for parent in pattern.parents if parent.exists())
    names = glob.glob(str(pattern.relative_to(folder)), root_dir=folder, recursive=True)  # noqa: PTH207
    return [folder / name for name in sorted(names)]


def _beside(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    names = (
        case(path.stem) + suffix_case(suffix)
        for suffix in suffixes
        for case in (str, str.lower, str.upper)
        for suffix_case in (str.lower, str.upper)
    )
    return [path.with_name(name) for name in names if path.with_name(name).is_file()]


def _linked(path: Path) -> list[Path]:
    if path.suffix.lower() not in LINKING_SUFFIXES:
        return []
    from terrasift.inputs.raster import open_raster

    # Whatever reads the file will say what is wrong with it.
    with suppress(InputError), open_raster(path) as dataset:
        files = [Path(name) for name in dataset.files[1:]]
        return [p for file in files for p in parts_of(file)] if dataset.driver == "VRT" else files
    return []
