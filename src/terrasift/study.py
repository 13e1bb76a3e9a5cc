"""From a study's settings to its checked inputs and its plan of work."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from terrasift.digest import code_digest, digest
from terrasift.errors import InputError
from terrasift.inputs.coordinates import Extent
from terrasift.inputs.dem import Tile, open_tiles
from terrasift.inputs.files import find_tiles, stamp
from terrasift.settings import Settings
from terrasift.sites.places import read_places
from terrasift.sites.plan import Layout, Plan, choose_layout, plan_batches

if TYPE_CHECKING:
    from terrasift.inputs.mask import Mask

# The last plan, kept where Snakemake does not delete it before it plans again.
LAST_PLAN = Path(".terrasift/last-plan.json")
FEATURE_CODE = (
    *(f"inputs/{name}.py" for name in ("coordinates", "dem", "mask", "mosaic", "raster")),
    *(f"inputs/{name}.py" for name in ("layers", "polygon_map", "rings")),
    *(f"sites/{name}.py" for name in ("grid", "interpolation", "window")),
    "terrain",
    "features.py",
)


def plan_study(settings: Settings, out: Path) -> Plan:
    """Open the DEM and lay out its sites.

    A batch is named by a digest of all that its features depend on, so it is computed again
    exactly when one of those changes.
    """
    tiles = open_tiles(find_tiles(settings["dem"]), settings["dem_crs"])
    layout = _layout(tiles, settings, out)
    listed = settings["sites"]["path"]
    plan = Plan(layout, tiles, {}, read_places(Path(listed), layout.body) if listed else None)
    region = Extent.from_edges(*settings["region"]) if settings["region"] else None
    shared = [
        asdict(layout),
        sorted(settings["features"]["families"]),
        settings["sites"]["min_valid_share"],
        stamp([Path(settings["mask"])]) if open_mask(settings, layout) else None,
        code_digest("compute_features", *FEATURE_CODE),
    ]
    marks = [digest([asdict(tile), stamp([Path(tile.path)])]) for tile in tiles]
    for batch in plan_batches(plan, region):
        centres = np.array(plan.centres(batch.sites)).tolist() if listed else None
        plan.batches[digest([shared, batch.runs, centres, [marks[i] for i in batch.tiles]])] = batch
    return plan


def open_mask(settings: Settings, layout: Layout) -> "Mask | None":
    """The study's mask, if it has one."""
    if not settings["mask"]:
        return None
    from terrasift.inputs.mask import Mask

    return Mask(Path(settings["mask"]), layout.body)


def check_map(settings: Settings, plan: Plan) -> None:
    """Refuse a map that cannot be read, is of another body, or covers none of the sites."""
    from terrasift.inputs.geology import open_map

    geology = open_map(**settings["geology"])
    geology.check_body(plan.layout.body)
    sites = plan.sites
    for part in np.array_split(sites, len(sites) // 4096 + 1):
        if (geology.units_at(*plan.sample_points(part, 5)) >= 0).any():
            return
    raise geology.no_overlap()


def check_feature_names(settings: Settings) -> None:
    """Refuse a list of features to cluster that the chosen families do not give."""
    wanted, families = settings["features"]["use"], settings["features"]["families"]
    if not wanted:
        return
    from terrasift.terrain.families import features_of

    names = [feature.name for feature in features_of(families)]
    if unknown := [name for name in wanted if name not in names]:
        raise InputError(
            f"features.use: '{unknown[0]}' is not a feature of the chosen families. "
            f"Choose from: {', '.join(names)}."
        )


def _layout(tiles: list[Tile], settings: Settings, out: Path) -> Layout:
    size_km, path = settings["sites"]["size_km"], settings["clustering"]["model"]
    if not path:
        return choose_layout(tiles, size_km, _earlier_layout(tiles, out))
    from terrasift.clustering.model import check_features, check_sites, read_model
    from terrasift.terrain.families import features_of

    model = read_model(path)
    check_sites(model, path, size_km, max(tile.pixel_m for tile in tiles))
    check_features(model, path, [f.name for f in features_of(settings["features"]["families"])])
    return Layout(tiles[0].body, float(model.size_km), int(model.cells))


def _earlier_layout(tiles: list[Tile], out: Path) -> Layout | None:
    """The layout of the last run in this folder, if that run had one of these very tiles."""
    if not (out / LAST_PLAN).exists():
        return None
    earlier = Plan.read(out / LAST_PLAN)
    return earlier.layout if set(earlier.tiles) & set(tiles) else None
