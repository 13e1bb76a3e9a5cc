"""Divide the cutting of parcels among jobs."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from terrasift.ground.options import ParcelOptions
from terrasift.ground.parcels.blocks import Block
from terrasift.ground.parcels.layout import ParcelLayout, choose_parcel_layout
from terrasift.ground.parcels.patches import MARGIN
from terrasift.ground.sites.plan import Plan
from terrasift.ground.sites.plan_sites import tile_digests
from terrasift.inputs.coordinates import Extent
from terrasift.runtime.digests import digest


def layout_of(plan: Plan, options: ParcelOptions) -> ParcelLayout:
    """The grids of this study's parcels."""
    return choose_parcel_layout(plan.layout, len(plan.sites), options.size_km)


def plan_parcels(plan: Plan, options: ParcelOptions) -> list[Block]:
    """The blocks that hold any of the ground. Listed places are not cut, so they have none."""
    if plan.places:
        return []
    layout, extents = layout_of(plan, options), [t.placement.extent() for t in plan.tiles]
    blocks = []
    for number in layout.blocks_over(within_region(extents, options)):
        reach = layout.reach_of(number).widened(MARGIN * layout.cells.size_deg)
        blocks.append(Block(number, [i for i, box in enumerate(extents) if box.clipped(reach)]))
    return blocks


def blocks_by_content(
    plan: Plan, options: ParcelOptions, method: str, checksum: Callable[[Path], str]
) -> dict[str, Block]:
    """Each under a digest of all that its parcels depend on, as the batches of sites are."""
    tiles, blocks = tile_digests(plan, checksum), plan_parcels(plan, options)
    shared = [method, asdict(plan.layout), blocks and asdict(layout_of(plan, options))]
    return {digest([shared, b.number, [tiles[i] for i in b.tiles]]): b for b in blocks}


def within_region(boxes: list[Extent], options: ParcelOptions) -> list[Extent]:
    """The parts of them that the study covers."""
    if not options.region:
        return boxes
    return [part for box in boxes for part in box.clipped(Extent.from_edges(*options.region))]
