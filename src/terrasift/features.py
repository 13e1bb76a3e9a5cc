"""The feature store: every site's features, with their units and meaning."""

import json
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from terrasift.errors import InputError
from terrasift.inputs.dem import Tile
from terrasift.inputs.mosaic import open_mosaics
from terrasift.sites.plan import MIN_SITES, Layout, Plan
from terrasift.sites.window import cut_windows
from terrasift.terrain.families import features_of, measure
from terrasift.terrain.surface import Sites

if TYPE_CHECKING:
    from terrasift.inputs.mask import Mask

CELLS_PER_PASS = 2**18  # Small enough to stay in the processor's cache.


def compute_features(
    tiles: list[Tile],
    layout: Layout,
    sites: np.ndarray,
    families: list[str],
    min_valid: float,
    mask: "Mask | None" = None,
    centres: tuple[np.ndarray, np.ndarray] | None = None,
) -> xr.Dataset:
    """Features of those ``sites`` that have heights in at least ``min_valid`` of their cells.

    ``centres`` is for sites that are not those of the grid.
    """
    (lon, lat), window = centres or layout.grid.centres(sites), layout.window
    features = features_of(families)
    values = {feature.name: np.full(len(sites), np.nan) for feature in features}
    valid_share, around_share = np.zeros((2, len(sites)))
    step = CELLS_PER_PASS // layout.cells**2
    with open_mosaics(tiles, mask) as mosaics:
        for start in range(0, len(sites), step):
            part = np.arange(start, min(start + step, len(sites)))
            heights = cut_windows(mosaics, window, lon[part], lat[part])
            valid_share[part] = (~np.isnan(heights)).mean(axis=(1, 2))
            enough = valid_share[part] >= min_valid
            if (kept := part[enough]).size:
                around = cut_windows(mosaics, window.surroundings(), lon[kept], lat[kept])
                around_share[kept] = (~np.isnan(around)).mean(axis=(1, 2))
                found = measure(Sites.of(heights[enough], around, 1000 * layout.size_km), families)
                for name, column in found.items():
                    values[name][kept] = column
    described = {
        f.name: (
            "site",
            values[f.name],
            {
                "long_name": f.description,
                "units": f.units,
                "transform": f.transform,
                "default": int(f.core or (len(families) == 1 and f.name != "elevation_m")),
            },
        )
        for f in features
    }
    positions = {
        "site": sites,
        "lon": ("site", lon, {"units": "degrees_east"}),
        "lat": ("site", lat, {"units": "degrees_north"}),
        "valid_share": ("site", valid_share, {"long_name": "Share of cells that have a height"}),
        "surroundings_share": ("site", around_share, {"long_name": "The same, round the site"}),
    }
    return xr.Dataset(described, positions).isel(site=valid_share >= min_valid)


def merge_features(batches: list[xr.Dataset], plan: Plan) -> xr.Dataset:
    """One store for the study, which also records how its sites were cut."""
    store = xr.concat(batches, "site").sortby("site")
    layout, count, planned = plan.layout, store.sizes["site"], len(plan.sites)
    if count < MIN_SITES:
        raise InputError(
            f"{plan.tiles[0].path}: only {count} of its {planned} sites have enough valid heights, "
            "too few to cluster. Lower sites.size_km or sites.min_valid_share."
        )
    pixel_m = max(tile.pixel_m for tile in plan.tiles)
    notes = list(dict.fromkeys(note for tile in plan.tiles for note in tile.notes))
    if (pixels := 1000 * layout.size_km / pixel_m) < 0.9 * layout.cells:
        notes.append(
            f"A site is only {pixels:.0f} pixels across, so its finest features partly describe "
            "the interpolation between pixels. A larger sites.size_km avoids this."
        )
    tile, resolutions = np.full(count, -1), np.array([tile.resolution_m for tile in plan.tiles])
    for i in np.argsort(resolutions, kind="stable")[::-1]:
        tile[plan.tiles[i].placement.cells_at(store["lon"].values, store["lat"].values)[0]] = i
    store = store.assign_coords(
        tile=(
            "site",
            tile,
            {"long_name": "Place in the list of tiles of the one under the centre"},
        ),
        tile_pixel_m=("site", resolutions[tile], {"units": "m"}),
    )
    if plan.places:
        rows, names = store["site"].values, np.array(plan.places.names)
        store = store.assign_coords(site=names[rows], place=("site", rows))
        if outside := len(names) - planned:
            notes.append(f"{outside:,} of the listed places lie outside the DEM or the region.")
    return store.assign_attrs(
        listed=int(plan.places is not None),
        body=layout.body.name,
        radius_m=layout.body.radius_m,
        size_km=layout.size_km,
        cells=layout.cells,
        pixel_m=pixel_m,
        sites_with_gaps=planned - count,
        synthetic=int(any(tile.synthetic for tile in plan.tiles)),
        notes=json.dumps(notes),
    )
