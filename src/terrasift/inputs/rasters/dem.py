"""DEM tiles: what each holds, and its heights in metres."""

import re
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import rasterio
from pyproj import CRS
from pyproj.exceptions import CRSError
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader

from terrasift.errors import InputError
from terrasift.inputs.body import RADIUS_TOLERANCE, Body, body_of, stated_radius_m
from terrasift.inputs.coordinates import checked_crs, is_earth_default
from terrasift.inputs.files import label_for
from terrasift.inputs.rasters import pds
from terrasift.inputs.rasters.gaps import PROBED_WHOLE_PX, Gaps, probed_rows
from terrasift.inputs.rasters.integrity import check_whole
from terrasift.inputs.rasters.plausibility import check_undamaged, notes_on_shape
from terrasift.inputs.rasters.raster import (
    Placement,
    crs_of,
    data_bands,
    format_notes,
    open_briefly,
    place,
)
from terrasift.inputs.rasters.stored_values import StoredValues

SYNTHETIC_TAG, OWN_NOTE = "SYNTHETIC", " says of itself: "
METRES_PER_UNIT = {
    **dict.fromkeys(["", "n/a", "none", "unk", "unknown", "m", "meter", "metre"], 1.0),
    **dict.fromkeys(["km", "kilometer", "kilometre"], 1000.0),
    **dict.fromkeys(["dm", "decimeter", "decimetre"], 0.1),
    **dict.fromkeys(["cm", "centimeter", "centimetre"], 0.01),
    **dict.fromkeys(["mm", "millimeter", "millimetre"], 0.001),
    **dict.fromkeys(["ft", "foot", "feet", "international foot", "intl foot"], 0.3048),
    **dict.fromkeys(["us survey foot", "us survey feet", "us ft", "ftu", "foot u"], 1200 / 3937),
}
BELOW_ALL_MARS_M = -9000
# Well over the relief of any large body; and over any distance from a body's centre.
GREATEST_HEIGHT_M, BEYOND_ANY_BODY_M = 40_000, 10**8
USUAL_ROUNDINGS = (1, 0.5, 0.25, 0.1, 0.01, 0.001)


@dataclass(frozen=True)
class Tile:
    """One DEM file. A stored value times ``scale``, plus ``offset_m``, is a height in metres.

    ``height_step_m`` is what its heights are rounded to, or 0. ``precision_m`` is the same for
    most of its heights, and may be a decimal: those filled in later need not keep to it.
    """

    path: str
    body: Body
    placement: Placement
    scale: float
    offset_m: float
    synthetic: bool
    notes: tuple[str, ...]
    height_step_m: float
    precision_m: float
    gaps: Gaps

    @property
    def pixel_m(self) -> float:
        """The north-south size of a pixel."""
        return self.placement.pixel_m(self.body.radius_m)

    @property
    def resolution_m(self) -> float:
        """``pixel_m`` to three figures, so that tiles of one product compare as equal."""
        return float(f"{self.pixel_m:.3g}")

    def as_dict(self) -> dict[str, Any]:
        """As ``dataclasses.asdict``, whose deep copies are slow for thousands of tiles."""
        stored = {each.name: getattr(self, each.name) for each in fields(self)}
        return stored | {
            name: {each.name: getattr(stored[name], each.name) for each in fields(stored[name])}
            for name in ("body", "placement", "gaps")
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Tile":
        """The inverse of ``as_dict``."""
        body, placement = Body(**stored["body"]), Placement(**stored["placement"])
        lists: dict[str, Any] = {
            name: tuple(stored["gaps"][name]) for name in ("fills", "doubtful")
        }
        gaps = Gaps(**stored["gaps"] | lists)
        parts: dict[str, Any] = {"body": body, "placement": placement, "gaps": gaps}
        return cls(**{**stored, **parts, "notes": tuple(stored["notes"])})

    def heights_m(
        self,
        dataset: DatasetReader,
        rows: range,
        columns: range,
        shape: tuple[int, int] | None = None,
    ) -> np.ndarray:
        """A window of heights above the reference surface, north up, NaN where there are none."""
        heights = self.gaps.read(dataset, self.placement, rows, columns, shape)
        if self.scale != 1:
            heights *= self.scale
        if self.offset_m:
            heights += self.offset_m
        if shape is None:
            check_undamaged(self.path, heights, rows, self.pixel_m)
        return heights


def open_tiles(paths: list[Path], assumed_crs: str | None = None) -> list[Tile]:
    """Describe the tiles of one body, in the order given."""
    with rasterio.Env():
        tiles = [open_tile(path, assumed_crs) for path in paths]
    for tile in tiles:
        if not tiles[0].body.matches(tile.body):
            raise InputError(
                f"{tile.path}: is on {tile.body}, but {tiles[0].path} is on {tiles[0].body}. "
                "Give tiles of one body."
            )
    return tiles


def notes_of(tiles: list[Tile]) -> list[str]:
    """Each note once, however many tiles it holds for."""
    names: dict[str, list[str]] = {}
    for tile in tiles:
        for note in tile.notes:
            name = PurePath(tile.path).name
            names.setdefault(note.removeprefix(name), []).append(name * note.startswith(name))
    return [
        first
        + f" (and {len(more):,} more {'tile' if len(more) == 1 else 'tiles'})"
        * bool(more and first)
        + said
        for said, (first, *more) in names.items()
    ]


def open_tile(path: Path, assumed_crs: str | None = None) -> Tile:
    """Describe a DEM from its header and a few rows, or refuse it."""
    path, assumed = label_for(path), _parse_crs(assumed_crs)
    with open_briefly(path) as dataset:
        _check_holds_heights(dataset)
        crs = crs_of(dataset, assumed, "the setting dem_crs")
        body, placement = body_of(crs), place(dataset, crs)
        if assumed and not body.matches(body_of(assumed)):
            raise InputError(
                f"{path}: is on {body}, but dem_crs is on {body_of(assumed)}. "
                "Remove dem_crs, or correct the file with gdal_edit -a_srs."
            )
        # A small TIFF is about to be read whole, which shows any damage.
        if dataset.driver != "GTiff" or dataset.width * dataset.height > PROBED_WHOLE_PX:
            check_whole(dataset)
        stored, image = StoredValues.of(dataset), pds.part_of(pds.label_of(dataset), "IMAGE")
        rows, tags, notes = probed_rows(dataset, placement), dataset.tags(), format_notes(dataset)
    scale, offset_m = _in_metres(stored, body.radius_m)
    gaps = Gaps.of(rows, stored.scale, BEYOND_ANY_BODY_M / abs(scale))
    probe = gaps.without_fills(rows)
    probe[(probe[..., None] == gaps.unsure).any(axis=-1)] = np.nan
    notes += gaps.notes(path.name)
    if not stored.unit and _follow_offset_in_km(probe, stored, body.radius_m):
        scale *= 1000
        notes.append(f"{path.name} states no unit, and was read as kilometres, like its offset.")
    precision_m = abs(scale) * (1 if gaps.is_rounded else _rounding(probe))
    probe = probe * scale + offset_m
    probe = np.sort(probe[~np.isnan(probe)]) if not np.isnan(probe).all() else np.array([offset_m])
    holds_radius = abs(probe[len(probe) // 2] / body.radius_m - 1) < 0.2
    notes += [f"{path.name}{OWN_NOTE}{tags['SOURCE']}"] if "SOURCE" in tags else []
    if _metres_per(stored.unit) is None:
        notes.append(f"{path.name} states the unit '{stored.unit}', and was read as metres.")
    heights = probe - stated_radius_m(crs) * holds_radius
    notes += notes_on_shape(path, heights, body)
    if np.abs(heights).max() > (GREATEST_HEIGHT_M if body.radius_m > 1e6 else body.radius_m / 2):
        notes.append(
            f"{path.name} gives heights from {heights.min():,.0f} to {heights.max():,.0f} m, which "
            f"is implausible on {body.name}. Check its scale, offset, unit and nodata value."
        )
    if body.name == "Mars" and (
        holds_radius
        or "RADIUS" in str(image.get("NAME", "")).upper()
        or probe[len(probe) // 4] < BELOW_ALL_MARS_M
    ):
        notes.append(
            f"{path.name} seems to hold planetary radius, not topography: that falls about 20 km "
            "from equator to pole, which distorts tilt and drainage. Use heights above the areoid."
        )
    if 0 < np.ptp(probe) <= 255 and placement.height * placement.pixel_m(body.radius_m) > 500_000:
        notes.append(
            f"{path.name} was read as metres, but varies by only about {np.ptp(probe):.3g}. If it "
            "holds kilometres, or a shaded picture, its slopes are wrong: give heights in metres."
        )
    if is_earth_default(crs) and not assumed:
        notes.append(
            f"{path.name} states WGS 84, so it was taken to be on Earth. "
            "If it is of another body, name that body's coordinate system in dem_crs."
        )
    if holds_radius:
        offset_m -= stated_radius_m(crs)
    return Tile(
        path=str(path),
        body=body,
        placement=placement,
        scale=scale,
        offset_m=offset_m,
        synthetic=SYNTHETIC_TAG in tags,
        notes=tuple(notes),
        height_step_m=abs(scale) * gaps.is_rounded,
        precision_m=precision_m,
        gaps=gaps,
    )


def _follow_offset_in_km(values: np.ndarray, stored: StoredValues, radius_m: float) -> bool:
    """Whether the offset is the radius in km, and the values are too small and fine for metres."""
    if abs(1000 * stored.offset / radius_m - 1) > RADIUS_TOLERANCE:
        return False
    known = values[~np.isnan(values)]
    is_fine = abs(stored.scale) < 0.1 or (known % 1).any()
    return bool(is_fine and 1000 * np.abs(known * stored.scale).max(initial=0) < GREATEST_HEIGHT_M)


def _rounding(rows: np.ndarray) -> float:
    """The coarsest of the usual steps that most of the values keep to, or 0."""
    values = rows[:, 1:][np.abs(np.diff(rows)) > 0]
    steps = values[:, None] / USUAL_ROUNDINGS
    kept = (np.abs(steps - np.rint(steps)) < 0.02).sum(axis=0) > 0.7 * len(values)
    return USUAL_ROUNDINGS[kept.argmax()] if kept.any() else 0.0


def _metres_per(unit: str) -> float | None:
    return METRES_PER_UNIT.get(
        re.sub(r"s?( (above|from|relative)\b.*)?$", "", re.sub("[_-]", " ", unit.lower()), count=1)
    )


def _in_metres(stored: StoredValues, radius_m: float) -> tuple[float, float]:
    """The scale and the offset. Labels give the body's radius in km or m, whatever their unit."""
    metres = (_metres_per(stored.unit) or 1.0) * (-1 if stored.is_depth else 1)
    if stored.offset_unit:
        return stored.scale * metres, stored.offset * (_metres_per(stored.offset_unit) or 1.0)
    radii = (stored.offset * f for f in (1, 1000) if abs(stored.offset * f / radius_m - 1) < 0.007)
    return stored.scale * metres, next(radii, stored.offset * metres)


@cache
def _parse_crs(text: str | None) -> CRS | None:
    try:
        return checked_crs(CRS(text), Path("dem_crs")) if text else None
    except CRSError as error:
        raise InputError(
            f"dem_crs: '{text}' is not a coordinate system. "
            "Give a code such as IAU_2015:49900, a PROJ string or WKT."
        ) from error


def _check_holds_heights(dataset: DatasetReader) -> None:
    if not dataset.count:
        names = ", ".join(name.rpartition(":")[2] for name in dataset.subdatasets)
        raise InputError(
            f"{dataset.name}: holds several grids ({names}). "
            "Write the one of heights to a file of its own, as with gdal_translate -sds."
        )
    eight_bit = dataset.dtypes[0] in ("uint8", "int8") and StoredValues.of(dataset).scale == 1
    if data_bands(dataset) != 1 or eight_bit or dataset.colorinterp[0] == ColorInterp.palette:
        raise InputError(
            f"{dataset.name}: looks like an image, not heights (bands: {dataset.count}, type: "
            f"{dataset.dtypes[0]}). Give a one-band DEM, not a shaded or coloured picture of it."
        )
