"""DEM tiles: what each holds, and its heights in metres."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pyproj import CRS
from pyproj.exceptions import CRSError
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader

from terrasift.errors import InputError
from terrasift.inputs.body import Body, body_of, stated_radius_m
from terrasift.inputs.coordinates import checked_crs, is_earth_default
from terrasift.inputs.files import label_for
from terrasift.inputs.rasters import pds
from terrasift.inputs.rasters.integrity import check_whole
from terrasift.inputs.rasters.raster import (
    Placement,
    crs_of,
    data_bands,
    format_notes,
    open_raster,
    place,
    read_window,
)
from terrasift.inputs.rasters.stored_values import StoredValues

SYNTHETIC_TAG, OWN_NOTE = "SYNTHETIC", " says of itself: "
METRES_PER_UNIT = {
    **dict.fromkeys(["", "n/a", "none", "unk", "unknown", "m", "meter", "metre"], 1.0),
    **dict.fromkeys(["km", "kilometer", "kilometre"], 1000.0),
    **dict.fromkeys(["dm", "decimeter", "decimetre"], 0.1),
    **dict.fromkeys(["cm", "centimeter", "centimetre"], 0.01),
    **dict.fromkeys(["mm", "millimeter", "millimetre"], 0.001),
    **dict.fromkeys(["ft", "foot", "feet", "us survey foot"], 0.3048),
}
UNDECLARED_NODATA = (-32768, -32767, 32767, 65535)
# Nodata by custom among plain metres, but an ordinary height among LOLA's half metres.
UNSCALED_NODATA = (*UNDECLARED_NODATA, -9999)
BELOW_ALL_MARS_M = -9000
# Well over the relief of any large body; and over any distance from a body's centre.
GREATEST_HEIGHT_M, BEYOND_ANY_BODY_M = 40_000, 10**8


@dataclass(frozen=True)
class Tile:
    """One DEM file. A stored value times ``scale``, plus ``offset_m``, is a height in metres.

    ``height_step_m`` is what its heights are rounded to, or 0.
    """

    path: str
    body: Body
    placement: Placement
    scale: float
    offset_m: float
    synthetic: bool
    notes: tuple[str, ...]
    height_step_m: float = 0

    @property
    def pixel_m(self) -> float:
        """The north-south size of a pixel."""
        return self.placement.pixel_m(self.body.radius_m)

    @property
    def resolution_m(self) -> float:
        """``pixel_m`` to three figures, so that tiles of one product compare as equal."""
        return float(f"{self.pixel_m:.3g}")

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Tile":
        """The inverse of ``dataclasses.asdict``."""
        body, placement = Body(**stored["body"]), Placement(**stored["placement"])
        notes = tuple(stored["notes"])
        return cls(**{**stored, "body": body, "placement": placement, "notes": notes})

    def heights_m(
        self,
        dataset: DatasetReader,
        rows: range,
        columns: range,
        shape: tuple[int, int] | None = None,
    ) -> np.ndarray:
        """A window of heights above the reference surface, north up, NaN where there are none."""
        stored = read_window(dataset, self.placement, rows, columns, shape)
        heights = _with_gaps(stored, self.scale)
        if self.scale != 1:
            heights *= self.scale
        heights += self.offset_m
        return heights


def open_tiles(paths: list[Path], assumed_crs: str | None = None) -> list[Tile]:
    """Describe the tiles of one body, in the order given."""
    tiles = [open_tile(path, assumed_crs) for path in paths]
    for tile in tiles:
        if not tiles[0].body.matches(tile.body):
            raise InputError(
                f"{tile.path}: is on {tile.body}, but {tiles[0].path} is on {tiles[0].body}. "
                "Give tiles of one body."
            )
    return tiles


def open_tile(path: Path, assumed_crs: str | None = None) -> Tile:
    """Describe a DEM from its header and a few rows, or refuse it."""
    path, assumed = label_for(path), _parse_crs(assumed_crs)
    with open_raster(path) as dataset:
        _check_holds_heights(dataset)
        crs = crs_of(dataset, assumed, "the setting dem_crs")
        body, placement = body_of(crs), place(dataset, crs)
        if assumed and not body.matches(body_of(assumed)):
            raise InputError(
                f"{path}: is on {body}, but dem_crs is on {body_of(assumed)}. "
                "Remove dem_crs, or correct the file with gdal_edit -a_srs."
            )
        check_whole(dataset)
        stored, image = StoredValues.of(dataset), pds.part_of(pds.label_of(dataset), "IMAGE")
        scale, offset_m = _in_metres(stored, body.radius_m)
        rows = [
            read_window(dataset, placement, range(row, row + 1), range(dataset.width))
            for row in np.linspace(0, dataset.height - 1, 5).astype(int)
        ]
        tags, notes = dataset.tags(), format_notes(dataset)
    probe = _with_gaps(np.ma.concatenate(rows), scale)
    is_rounded = rows[0].dtype.kind != "f" or (
        np.isfinite(probe).any() and not np.nansum(probe % 1)
    )
    probe = probe * scale + offset_m
    probe = probe[~np.isnan(probe)] if not np.isnan(probe).all() else np.array([offset_m])
    holds_radius = abs(np.median(probe) / body.radius_m - 1) < 0.2
    notes += [f"{path.name}{OWN_NOTE}{tags['SOURCE']}"] if "SOURCE" in tags else []
    if _metres_per(stored.unit) is None:
        notes.append(f"{path.name} states the unit '{stored.unit}', and was read as metres.")
    heights = probe - stated_radius_m(crs) * holds_radius
    if np.abs(heights).max() > (GREATEST_HEIGHT_M if body.radius_m > 1e6 else body.radius_m / 2):
        notes.append(
            f"{path.name} gives heights from {heights.min():,.0f} to {heights.max():,.0f} m, which "
            f"is implausible on {body.name}. Check its scale, offset, unit and nodata value."
        )
    if body.name == "Mars" and (
        holds_radius
        or "RADIUS" in str(image.get("NAME", "")).upper()
        or np.quantile(probe, 0.25) < BELOW_ALL_MARS_M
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
    about = SYNTHETIC_TAG in tags, tuple(notes), abs(scale) if is_rounded else 0.0
    return Tile(str(path), body, placement, scale, offset_m, *about)


def _metres_per(unit: str) -> float | None:
    return METRES_PER_UNIT.get(
        re.sub(r"s?( (above|from|relative)\b.*)?$", "", unit.lower(), count=1)
    )


def _in_metres(stored: StoredValues, radius_m: float) -> tuple[float, float]:
    """The scale and the offset. Labels give the body's radius in km or m, whatever their unit."""
    metres = _metres_per(stored.unit) or 1.0
    if stored.offset_unit:
        return stored.scale * metres, stored.offset * (_metres_per(stored.offset_unit) or 1.0)
    radii = (stored.offset * f for f in (1, 1000) if abs(stored.offset * f / radius_m - 1) < 0.007)
    return stored.scale * metres, next(radii, stored.offset * metres)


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


def _with_gaps(stored: np.ma.MaskedArray, scale: float) -> np.ndarray:
    values = stored.data.astype(np.float64)
    missing = np.ma.getmaskarray(stored)
    if stored.itemsize > 2:
        missing = missing | ~(np.abs(values) < BEYOND_ANY_BODY_M / abs(scale))
    for nodata in UNSCALED_NODATA if scale == 1 else UNDECLARED_NODATA:
        # A finely scaled grid of 32 bits passes through all these values.
        if stored.itemsize <= 2 or scale == 1 or nodata < 0:
            missing = missing | (stored.data == nodata)
    values[missing] = np.nan
    return values
