"""Gather the blocks as the parcels of one study."""

import numpy as np

from terrasift.ground.layers.raster_values import raster_features, with_transform
from terrasift.ground.options import ParcelOptions
from terrasift.ground.parcels import measuring
from terrasift.ground.parcels.blocks import CutBlock
from terrasift.ground.parcels.cut_parcels import raster_layers
from terrasift.ground.parcels.plan_parcels import layout_of
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.parcels.runs import Runs
from terrasift.ground.parcels.sides import distinct_pairs
from terrasift.ground.sites.footprints import Cells
from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.sites.plan import Plan
from terrasift.ground.space.neighbours import distinct


def merge_parcels(blocks: list[CutBlock], plan: Plan, options: ParcelOptions) -> Parcels | None:
    """The parcels in the order of their seeds, if any. The list is emptied, to spare memory."""
    if not any(len(block.seeds) for block in blocks):
        return None
    layout, layers = layout_of(plan, options), raster_layers(options.layers, plan)
    seeds = distinct(np.concatenate([block.seeds for block in blocks]))
    runs, neighbours = _runs(blocks, seeds, layout.cells), _neighbours(blocks, seeds)
    sums = np.zeros((len(seeds), measuring.SUMS))
    layer_sums = np.zeros((len(seeds), len(layers), 2))
    extremes = np.full((len(seeds), 2), [np.inf, -np.inf])
    followed = [each for each, is_so in zip(layers, blocks[0].is_followed, strict=True) if is_so]
    while blocks:
        rows = np.searchsorted(seeds, (block := blocks.pop()).seeds)
        sums[rows] += block.sums
        layer_sums[rows] += block.layer_sums
        extremes[rows, 0] = np.minimum(extremes[rows, 0], block.extremes_m[:, 0])
        extremes[rows, 1] = np.maximum(extremes[rows, 1], block.extremes_m[:, 1])
    level_m = measuring.level_m(layout.spacing_m, plan.layout.height_step_m)
    measures = measuring.measures_of(sums, extremes, level_m / layout.spacing_m)
    own = measuring.descriptors_of(sums, level_m)
    for source, (total, count) in zip(layers, layer_sums.transpose(1, 2, 0), strict=True):
        measures[f"{source.name}_mean"] = mean = total / np.where(count, count, np.nan)
        about = raster_features(source.name, "", 0)[0]
        is_skewed = count.any() and with_transform(about, mean).transform == "log"
        own[f"{source.name}_level"] = np.log(mean) if is_skewed else mean
    (lon, lat), sites = runs.inner_points(), plan.sites
    return Parcels(
        ground=runs,
        sites=Cells(*plan.centres(sites), plan.layout.grid, sites),
        is_cut=True,
        radius_m=layout.radius_m,
        size_km=layout.size_km,
        lon=lon,
        lat=lat,
        area_km2=np.bincount(runs.parcel, runs.length) * layout.cells.area_km2,
        neighbours=neighbours,
        measures={name: values.astype(np.float32) for name, values in measures.items()},
        own={name: values.astype(np.float32) for name, values in own.items()},
        followed=tuple(f"{source.name}_level" for source in followed),
    )


def _runs(blocks: list[CutBlock], seeds: np.ndarray, cells: SiteGrid) -> Runs:
    first = np.concatenate([block.run_first for block in blocks])
    length = np.concatenate([block.run_length for block in blocks])
    parcel = np.concatenate([np.searchsorted(seeds, b.run_seed).astype(np.int32) for b in blocks])
    order = np.argsort(first, kind="stable")
    return Runs(cells, first[order], length[order], parcel[order]).joined()


def _neighbours(blocks: list[CutBlock], seeds: np.ndarray) -> np.ndarray:
    pairs = np.concatenate([block.touching for block in blocks])
    rows = np.searchsorted(seeds, pairs).clip(max=len(seeds) - 1)
    return distinct_pairs(*rows[(seeds[rows] == pairs).all(axis=1)].T)
