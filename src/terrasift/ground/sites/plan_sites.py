"""Open the DEM, lay out its sites, and group them in batches."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from terrasift.ground.options import PlanOptions
from terrasift.ground.sites.plan import Layout, Plan, choose_layout, plan_batches
from terrasift.inputs.coordinates import Extent
from terrasift.inputs.files import parts_of
from terrasift.inputs.maps.mask import DrawnMask
from terrasift.inputs.places import Places
from terrasift.inputs.rasters.dem import Tile, open_tiles
from terrasift.runtime.digests import digest


def plan_sites(
    options: PlanOptions, tiles: list[Tile] | None = None, layout: Layout | None = None
) -> Plan:
    """The plan, with its batches numbered. ``tiles`` are those of the options, if already known.

    A saved model sets the ``layout``; otherwise it follows from the options.
    """
    tiles = tiles or open_tiles(list(map(Path, options.tiles)), options.dem_crs)
    layout = layout or choose_layout(tiles, options.size_km or options.default_size_km)
    layout = replace(layout, height_step_m=max(tile.height_step_m for tile in tiles))
    plan = Plan(layout, tiles, {}, _places(options, layout), _mask(options, layout))
    batches = plan_batches(plan, Extent.from_edges(*options.region) if options.region else None)
    return replace(plan, batches={str(i): batch for i, batch in enumerate(batches)})


def named_by_content(plan: Plan, method: str, checksum: Callable[[Path], str]) -> Plan:
    """Each batch under a digest of all that its features depend on.

    So it is computed again exactly when one of those changes. ``method`` is the digest of the
    options and the code that compute it.
    """
    tiles = tile_digests(plan, checksum)
    batches, method = {}, digest([method, plan.mask and asdict(plan.mask)])
    for batch in plan.batches.values():
        centres = np.array(plan.centres(batch.sites)).tolist() if plan.places else None
        read = [tiles[i] for i in batch.tiles]
        batches[digest([method, asdict(plan.layout), batch.runs, centres, read])] = batch
    return replace(plan, batches=batches)


def tile_digests(plan: Plan, checksum: Callable[[Path], str]) -> list[str]:
    """Of each tile's content and of how it is read, wherever it lies."""
    return [
        digest([tile.as_dict() | {"path": ""}, list(map(checksum, parts_of(Path(tile.path))))])
        for tile in plan.tiles
    ]


def _places(options: PlanOptions, layout: Layout) -> Places | None:
    if not options.places:
        return None
    from terrasift.inputs.tables.places import read_places

    return read_places(Path(options.places), layout.body)


def _mask(options: PlanOptions, layout: Layout) -> DrawnMask | None:
    if not options.mask:
        return None
    from terrasift.inputs.maps.mask_files import read_drawn_mask

    return read_drawn_mask(Path(options.mask), layout.body)
