"""Which files on disk an input stands for."""

import glob
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from terrasift.errors import InputError
from terrasift.inputs.content import content_of
from terrasift.inputs.rasters.lone_tiff import is_lone_tiff
from terrasift.inputs.saved_edits import LOG, log_of
from terrasift.runtime.folder import without_results

# What QGIS puts between a file and one of its layers.
LAYER_MARK = "|layername="
LABEL_SUFFIXES = (".lbl", ".xml")
# GDAL lists the parts of most rasters, but not of a vector layer or of a file that is damaged.
SIDECAR_SUFFIXES = {
    ".lbl": (".img",),
    ".xml": (".img", ".tif"),
    ".shp": (".dbf", ".shx", ".cpg"),
    ".tab": (".dat", ".map", ".id"),
    ".mif": (".mid",),
    ".gml": (".xsd", ".gfs"),
    ".csv": (".csvt",),
}
SIDECAR_ENDINGS = (".aux.xml", ".vat.dbf", ".msk", LOG, "-journal")
SELDOM_RASTERS = (
    ".csv",
    ".gpkg",
    ".gz",
    ".txt",
    ".shp",
    ".geojson",
    ".json",
    ".tab",
    ".mif",
    ".gml",
    ".kml",
)
# What a glob such as tiles/* sweeps up beside the tiles.
NEVER_TILES = (".aux.xml", ".vat.dbf", ".tif.xml", ".ovr", ".msk", ".tfw", ".wld", ".prj", ".hdr")


def find_tiles(patterns: Iterable[str], noun: str = "DEM") -> list[Path]:
    """The rasters that paths and globs name, each once, in order. A glob skips results."""
    found: list[Path] = []
    for pattern in patterns:
        if not (matches := _expand(Path(pattern))):
            raise InputError(f"{pattern}: no such file. Check the {noun}'s path.")
        found += map(label_for, matches)
    tiles = _each_once(path for path in found if not path.name.lower().endswith(NEVER_TILES))
    # A product with both labels is one tile.
    labelled = {path.with_suffix("") for path in tiles if path.suffix.lower() == ".lbl"}
    twins = {p for p in tiles if p.suffix.lower() == ".xml" and p.with_suffix("") in labelled}
    return [path for path in tiles if path not in twins] or found


def file_of(path: Path) -> Path:
    """The file itself, where ``path`` goes on to name one of its layers."""
    return Path(str(path).partition(LAYER_MARK)[0])


def layer_of(path: Path) -> str | None:
    """The layer or sheet that ``path`` names, if any."""
    return str(path).partition(LAYER_MARK)[2] or None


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
    """``path`` with every other file that a reader of it would open."""
    if is_lone_tiff(path):
        return [path]
    parts = [file_of(path)]
    for part in parts:
        parts += [other for other in dict.fromkeys(_read_with(part)) if other not in parts]
    return _each_once(filter(Path.is_file, parts))


def all_parts(paths: list[Path]) -> list[Path]:
    """The parts of several inputs, each once."""
    return _each_once(part for path in paths for part in parts_of(path))


def _expand(pattern: Path) -> list[Path]:
    if pattern.exists():
        return [pattern]
    # Brackets in the name of a folder that exists are not part of the pattern.
    folder = next(parent for parent in pattern.parents if parent.exists())
    names = glob.glob(str(pattern.relative_to(folder)), root_dir=folder, recursive=True)  # noqa: PTH207
    return without_results([folder / name for name in sorted(names)])


def _beside(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    names = (
        case(path.stem) + suffix_case(suffix)
        for suffix in suffixes
        for case in (str, str.lower, str.upper)
        for suffix_case in (str.lower, str.upper)
    )
    return _each_once(filter(Path.is_file, map(path.with_name, names)))


def _each_once(files: Iterable[Path]) -> list[Path]:
    """A disk that ignores letter case has one file under many spellings."""
    found: dict[tuple[str, int], Path] = {}
    for file in files:
        found.setdefault((str(file).casefold(), file.stat().st_ino), file)
    return list(found.values())


def _read_with(path: Path) -> list[Path]:
    if path.is_dir():
        return sorted(part for part in path.iterdir() if part.suffix not in (".lock", ".log"))
    suffix, endings = path.suffix.lower(), (Path(f"{path}{end}") for end in SIDECAR_ENDINGS)
    if not path.is_file() or path.name.lower().endswith((*NEVER_TILES, *SIDECAR_ENDINGS)):
        return []
    found = _beside(path, (".prj", *SIDECAR_SUFFIXES.get(suffix, ())))
    # Merely opening a GeoPackage makes an empty log.
    found += [other for other in endings if other.is_file() and other.stat().st_size]
    if path.is_symlink() and (log := log_of(path)):
        found.append(log)
    with suppress(InputError):
        # GDAL would read the whole of a table, to see if it is a grid.
        if suffix in SELDOM_RASTERS and content_of(path) not in ("label", "binary"):
            return found
    return found + _listed_by_gdal(path)


def _listed_by_gdal(path: Path) -> list[Path]:
    from terrasift.inputs.rasters.raster import open_raster

    # Whatever reads the file will say what is wrong with it.
    with suppress(InputError), open_raster(path) as dataset:
        return [Path(os.path.normpath(name)) for name in dataset.files]
    with suppress(ElementTree.ParseError):
        if path.suffix.lower() == ".vrt":
            sources = ElementTree.parse(path).iter("SrcDataSource")
            return [(path.parent / (source.text or "").strip()).resolve() for source in sources]
    return []
