"""Warnings for clusters that follow the data, the map or chance, not the terrain."""

import numpy as np
import xarray as xr
from scipy.spatial import KDTree

WARNINGS = {
    "contacts": "Most of its sites lie on contacts between units, so it may be a mixture of "
    "terrains and not a terrain.",
    "unmapped": "Most of its sites lie on ground that the map leaves without a unit.",
    "gaps": "Most of its sites lie beside gaps or edges of the DEM, which can distort features.",
    "tile": "It follows one source tile, so it may reflect how that tile was made.",
    "resolution": "It follows the tiles of one resolution, so it may reflect that and not terrain.",
    "latitude": "It follows one band of latitude. That can be real, but the quality of a DEM "
    "also changes with latitude.",
    "marginal": "It passes the test narrowly, on ground where neighbouring sites are alike. There "
    "a patch can pass by chance two or three times as often as its p-value says.",
}
CLEAR_GAP_SD = 5
PURE_SHARE = 0.95
SECTORS = 8


def warnings_of(
    clusters: np.ndarray, features: xr.Dataset, units: xr.Dataset, points: np.ndarray | None
) -> list[list[str]]:
    """For each cluster (counted from 1), the keys of the ``WARNINGS`` that its sites call for."""
    flags: list[tuple[str, np.ndarray, float]] = []
    if units.sizes["unit"]:
        mapped, codes = units["mapped_share"].fillna(0).values, units["code"].values
        flags.append(("unmapped", mapped < 0.5, 0.5))
        flags.append(("contacts", units["unit_share"].values < PURE_SHARE * mapped, 0.5))
        if points is not None and "valid_share" in features.coords:
            # Features see a site's surroundings, so a contact next door counts too.
            around = codes[KDTree(points).query(points, min(9, len(points)))[1]]
            flags.append(
                ("contacts", ((around != codes[:, None]) & (around >= 0)).any(axis=1), 0.75)
            )
    if "valid_share" in features.coords:
        flags.append(("gaps", features["valid_share"].values < 1, 0.5))
        flags.append(("gaps", features["surroundings_share"].values < 0.85, 0.5))
    found = []
    for number in range(1, int(clusters.max()) + 1):
        inside = clusters == number
        keys = {key for key, flag, most in flags if _mostly(flag, inside, most)}
        for key, name in (("tile", "tile"), ("resolution", "tile_pixel_m")):
            if name in features.coords and _follows_one(features[name].values, inside):
                keys.add(key)
        if points is not None and _follows_band(points, inside):
            keys.add("latitude")
        found.append([key for key in WARNINGS if key in keys])
    return found


def is_marginal(found: xr.Dataset) -> xr.DataArray:
    """By cluster: distinct in a spatially correlated study, but with a gap that is not wide."""
    correlated = bool(found.attrs.get("block_width"))
    return found["distinct"] & (found["gap_sd"] < CLEAR_GAP_SD) & correlated


def _mostly(flag: np.ndarray, inside: np.ndarray, most: float) -> bool:
    """True of most of the cluster, and twice as common there as elsewhere."""
    return bool(not inside.all() and flag[inside].mean() > max(most, 2 * flag[~inside].mean()))


def _follows_one(source: np.ndarray, inside: np.ndarray) -> bool:
    values, counts = np.unique(source[inside], return_counts=True)
    from_it = source == values[counts.argmax()]
    return _mostly(from_it, inside, 0.8) and bool(inside[from_it].mean() >= 0.5)


def _follows_band(points: np.ndarray, inside: np.ndarray) -> bool:
    """Fills a band of latitude, or is common all along a narrow one. Both hemispheres may count."""
    by_longitude = np.argsort(np.arctan2(points[:, 1], points[:, 0]), kind="stable")
    height, inside = points[by_longitude, 2].round(9), inside[by_longitude]
    for values in (height, np.abs(height)):
        low, high = np.quantile(values[inside], [0.05, 0.95], method="nearest")
        band = (values >= low) & (values <= high)
        sectors = np.array_split(inside[band], SECTORS)
        common = sum(sector.sum() > len(sector) / 4 for sector in sectors)
        fills = band.mean() < 0.45 and inside[band].mean() >= 0.75
        if fills or (band.mean() < 0.15 and common >= 0.75 * SECTORS):
            return True
    return False
