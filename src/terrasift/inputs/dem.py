"""DEM tiles: what each holds, and its heights in metres."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.io import DatasetReader

from terrasift.errors import InputError
from terrasift.inputs import pds
from terrasift.inputs.body import Body, body_of, stated_radius_m
from terrasift.inputs.files import label_for
from terrasift.inputs.raster import Placement, crs_of, open_raster, place, read_window

SYNTHETIC_TAG = "SYNTHETIC"
METRES_PER_UNIT = {"km": 1000.0, "kilometer": 1000.0, "kilometre": 1000.0, "ft": 0.3048}
UNDECLARED_NODATA = (-32768, -32767)


@dataclass(frozen=True)
class Tile:
    """One DEM file. A stored value times ``scale``, plus ``offset_m``, is a height in metres."""

    path: str
    body: Body
    placement: Placement
    scale: float
    offset_m: float
    synthetic: bool
    notes: tuple[str, ...]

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
        return _with_gaps(stored) * self.scale + self.offset_m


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
    path = label_for(path)
    with open_raster(path) as dataset:
        if dataset.count != 1 or (dataset.dtypes[0] == "uint8" and dataset.scales[0] == 1):
            raise InputError(
                f"{path}: looks like an image, not heights (bands: {dataset.count}, type: "
                f"{', '.join(set(dataset.dtypes))}). Give a one-band DEM, not a shaded or "
                "coloured picture of it."
            )
        crs = crs_of(dataset, assumed_crs)
        body, placement = body_of(crs), place(dataset, crs)
        image = pds.image_of(pds.label_of(dataset))
        unit = str(dataset.units[0] or image.get("UNIT", "")).strip('"').lower().removesuffix("s")
        metres = METRES_PER_UNIT.get(unit, 1.0)
        scale, offset_m = dataset.scales[0] * metres, dataset.offsets[0] * metres
        # Reading the first and last rows also finds a truncated file now, not hours later.
        probe = np.concatenate(
            [
                _with_gaps(read_window(dataset, placement, range(r, r + 1), range(dataset.width)))
                for r in np.linspace(0, dataset.height - 1, 5).astype(int)
            ]
        )
        tags = dataset.tags()
    probe = probe[~np.isnan(probe)]
    typical_m = offset_m + (scale * float(np.median(probe)) if probe.size else 0)
    holds_radius = abs(typical_m / body.radius_m - 1) < 0.2
    notes = [f"{path.name}: {tags['SOURCE']}"] if "SOURCE" in tags else []
    if body.name == "Mars" and (holds_radius or "RADIUS" in str(image.get("NAME", "")).upper()):
        notes.append(
            f"{path.name} holds planetary radius, not topography: it falls about 20 km from "
            "equator to pole, which distorts tilt and drainage. Use heights above the areoid."
        )
    if holds_radius:
        offset_m -= stated_radius_m(crs)
    return Tile(str(path), body, placement, scale, offset_m, SYNTHETIC_TAG in tags, tuple(notes))


def _with_gaps(stored: np.ma.MaskedArray) -> np.ndarray:
    values = stored.data.astype(np.float64)
    missing = np.ma.getmaskarray(stored) | ~(np.abs(values) < 1e30)
    for nodata in UNDECLARED_NODATA:
        missing |= stored.data == nodata
    values[missing] = np.nan
    return values
