"""``terrasift inspect``: how a DEM or a map is understood."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.enums import ColorInterp

from terrasift.ground.sites.grid import default_size_km
from terrasift.inputs.files import label_for
from terrasift.inputs.kinds import is_raster
from terrasift.inputs.maps.geology import GeologicMap, open_map
from terrasift.inputs.rasters.dem import Tile, open_tile
from terrasift.inputs.rasters.raster import open_raster
from terrasift.settings import Settings

PIXELS_PER_READ = 2**23


def show(path: Path, settings: Settings, as_json: bool) -> None:
    """Print what was understood of a file."""
    if settings["geology"]["legend"] or _is_map(path):
        facts = _describe_map(open_map(**settings["geology"] | {"path": path}))
    else:
        facts = _describe_dem(open_tile(path, settings["dem_crs"]))
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    for name, value in facts.items():
        text = " ".join(value) if isinstance(value, list) else value
        if text not in ("", None):
            print(f"{name:<16}{text:.10g}" if isinstance(text, float) else f"{name:<16}{text}")


def _is_map(path: Path) -> bool:
    if not is_raster(path):
        return True
    with open_raster(label_for(path)) as dataset:
        return dataset.colorinterp == (ColorInterp.palette,)


def _describe_dem(tile: Tile) -> dict[str, Any]:
    size = tile.placement
    lowest, highest, valid = np.inf, -np.inf, 0
    step = max(PIXELS_PER_READ // size.width, 1)
    with open_raster(Path(tile.path)) as dataset:
        for top in range(0, size.height, step):
            rows = range(top, min(top + step, size.height))
            heights = tile.heights_m(dataset, rows, range(size.width))
            lowest = np.fmin.reduce(heights, axis=None, initial=lowest)
            highest = np.fmax.reduce(heights, axis=None, initial=highest)
            valid += int((~np.isnan(heights)).sum())
    return {
        "kind": "DEM",
        "body": tile.body.name,
        "radius_m": tile.body.radius_m,
        **{name: float(edge) for name, edge in asdict(size.extent()).items()},
        "columns": size.width,
        "rows": size.height,
        "pixel_m": tile.pixel_m,
        "min_m": float(lowest) if valid else None,
        "max_m": float(highest) if valid else None,
        "valid_share": valid / (size.width * size.height),
        "default_site_km": default_size_km(tile.pixel_m),
        "notes": list(tile.notes),
    }


def _describe_map(geology: GeologicMap) -> dict[str, Any]:
    return {
        "kind": "geologic map",
        "body": geology.body.name if geology.body else "not stated; taken to be the DEM's",
        "radius_m": geology.body.radius_m if geology.body else None,
        **{name: float(edge) for name, edge in asdict(geology.source.extent()).items()},
        "unit_count": len(geology.units),
        "units": [geology.units[code].symbol for code in geology.listed],
        "notes": [geology.source.note] if geology.source.note else [],
    }
