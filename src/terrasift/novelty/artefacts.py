"""Warnings for clusters that follow the data, the map or chance, not the terrain."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from terrasift.ground.flaws.kinds import FILLED, Flaw, Flaws
from terrasift.ground.flaws.texture_edges import Course, Texture
from terrasift.ground.sites.survey import Coverage
from terrasift.inputs.coordinates import directions

# The nouns in braces are filled in by the report, as a table has rows and classes.
WARNINGS = {
    "seam": "Most of its {sites} lie on a seam of the DEM, where its sources differ in height. "
    "So it is not taken as significant.",
    "interpolated": "Most of its {sites} touch ground that is interpolated or dead flat. So it is "
    "not taken as significant.",
    "texture_edge": "It ends along a straight line, across which the finest relief changes at "
    "once. A DEM does that where its source changes. So it is not taken as significant.",
    "contacts": "Most of its {sites} lie on contacts between {units}, so it may be a mixture "
    "of {terrains} and not a {terrain}.",
    "unmapped": "Most of its {sites} lie on ground that the map leaves without a {unit}.",
    "gaps": "Most of its {sites} lie beside gaps or edges of the DEM, which can distort features.",
    "layer_gaps": "It follows the gaps of a layer, or the ground that the layer covers. So it may "
    "show where there are data, and not a {terrain}.",
    "tile": "It follows one source tile, so it may reflect how that tile was made.",
    "resolution": "It follows the tiles of one resolution, so it may reflect that and not "
    "{terrain}.",
    "latitude": "It follows one band of latitude. That can be real, but the quality of a DEM "
    "also changes with latitude.",
    "marginal": "It passes the test narrowly, on ground where neighbouring {sites} are alike. "
    "There the random planets are only an estimate, so its p-value may be too hopeful.",
    "borderline": "It is borderline: even after many random planets, its p-value could lie on "
    "either side of the threshold. So it is not taken as significant.",
}
SHORT_WARNINGS = {
    "seam": "follows a seam",
    "interpolated": "follows filled ground",
    "texture_edge": "follows a straight change of texture",
    "contacts": "mostly on contacts",
    "unmapped": "mostly unmapped",
    "gaps": "beside gaps in the DEM",
    "layer_gaps": "follows a layer's gaps",
    "tile": "follows one tile",
    "resolution": "follows one resolution",
    "latitude": "follows a band of latitude",
    "marginal": "only just beats chance",
    "borderline": "borderline",
}
CLEAR_GAP_SD = 5
PURE_SHARE = 0.95
SECTORS = 8
# A band is at least this many times as long as it is wide.
LEAST_ELONGATION = 4


@dataclass(frozen=True)
class Flag:
    """The sites that have a trait, and the share of a group above which it calls for a warning."""

    key: str
    sites: np.ndarray
    most: float = 0.5


def map_flags(
    codes: np.ndarray, unit_share: np.ndarray, mapped_share: np.ndarray, points: np.ndarray | None
) -> list[Flag]:
    """The sites that lie off the map or on its contacts. ``points`` are for a DEM's sites."""
    mapped = np.nan_to_num(mapped_share)
    flags = [Flag("unmapped", mapped < 0.5), Flag("contacts", unit_share < PURE_SHARE * mapped)]
    if points is not None:
        # Features see a site's surroundings, so a contact next door counts too.
        around = codes[KDTree(points).query(points, min(9, len(points)))[1]]
        flags.append(
            Flag("contacts", ((around != codes[:, None]) & (around >= 0)).any(axis=1), 0.75)
        )
    return flags


def flaw_flags(flaws: Flaws, points: np.ndarray, reach: float) -> list[Flag]:
    """The sites that touch a flaw, or lie within the chord ``reach`` of one left out for a step."""
    on_seam, out = flaws.touches & (Flaw.SEAM | Flaw.STEP) > 0, flaws.left_out
    if reach and (stepped := out.flaw == Flaw.STEP).any():
        on_seam |= KDTree(directions(out.lon, out.lat)[stepped]).query(points)[0] < reach
    return [Flag("seam", on_seam), Flag("interpolated", flaws.touches & FILLED > 0)]


def warnings_of(
    groups: np.ndarray,
    flags: list[Flag],
    coverage: Coverage | None,
    points: np.ndarray | None,
    layer_gaps: Sequence[np.ndarray] = (),
    texture: Texture | None = None,
) -> list[list[str]]:
    """For each group (counted from 1), the keys of the ``WARNINGS`` that its sites call for."""
    sources = {}
    if coverage:
        gaps = (coverage.valid_share < 1, coverage.surroundings_share < 0.85)
        flags = flags + [Flag("gaps", sites) for sites in gaps]
        sources = {"tile": coverage.tile, "resolution": coverage.tile_pixel_m}
    found = []
    for number in range(1, int(groups.max()) + 1):
        inside = groups == number
        keys = {flag.key for flag in flags if _mostly(flag.sites, inside, flag.most)}
        keys |= {key for key, source in sources.items() if _follows_one(source, inside)}
        if any(gap[inside].mean() > 0.5 or _mostly(~gap, inside, 0.8) for gap in layer_gaps):
            keys.add("layer_gaps")
        edges = texture.edges_round(inside) if texture else set()
        if edges:
            keys.add("texture_edge")
        if Course.PARALLEL in edges or (points is not None and _follows_band(points, inside)):
            keys.add("latitude")
        found.append([key for key in WARNINGS if key in keys])
    return found


def _mostly(flag: np.ndarray, inside: np.ndarray, most: float) -> bool:
    """True of most of the cluster, and twice as common there as elsewhere."""
    return bool(not inside.all() and flag[inside].mean() > max(most, 2 * flag[~inside].mean()))


def _follows_one(source: np.ndarray, inside: np.ndarray) -> bool:
    values, counts = np.unique(source[inside], return_counts=True)
    from_it = source == values[counts.argmax()]
    return _mostly(from_it, inside, 0.8) and bool(inside[from_it].mean() >= 0.5)


def _follows_band(points: np.ndarray, inside: np.ndarray) -> bool:
    """Fills a band of latitude, or is common all along a narrow one. Both hemispheres may count."""
    if inside.sum() < SECTORS:
        return False
    lon = np.arctan2(points[:, 1], points[:, 0])
    by_longitude = np.argsort(lon, kind="stable")
    height, inside = points[by_longitude, 2].round(9), inside[by_longitude]
    own = lon[by_longitude][inside]
    turn = 2 * np.pi - np.diff(own, append=own[0] + 2 * np.pi).max()
    length = turn * np.sqrt(1 - np.median(height[inside] ** 2))
    for values in (height, np.abs(height)):
        low, high = np.quantile(values[inside], [0.05, 0.95], method="nearest")
        if length < LEAST_ELONGATION * (np.arcsin(high) - np.arcsin(low)):
            continue
        band = (values >= low) & (values <= high)
        sectors = np.array_split(inside[band], SECTORS)
        common = sum(sector.sum() > len(sector) / 4 for sector in sectors)
        fills = band.mean() < 0.45 and inside[band].mean() >= 0.75
        if fills or (band.mean() < 0.15 and common >= 0.75 * SECTORS):
            return True
    return False
