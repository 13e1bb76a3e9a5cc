"""Cut and measure the parcels of one block of the ground."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from terrasift.ground.options import ParcelOptions
from terrasift.ground.parcels import measuring
from terrasift.ground.parcels.blocks import Block, CutBlock
from terrasift.ground.parcels.layout import ParcelLayout
from terrasift.ground.parcels.patches import Patch, patches_under
from terrasift.ground.parcels.plan_parcels import layout_of, within_region
from terrasift.ground.parcels.runs import Runs
from terrasift.ground.parcels.sides import sides_on_sphere, touching
from terrasift.ground.parcels.superpixels import cut, despeckled
from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.sites.plan import Plan
from terrasift.ground.space.neighbours import distinct
from terrasift.inputs.coordinates import directions
from terrasift.inputs.kinds import is_raster
from terrasift.inputs.layers.coverage import read_covers
from terrasift.inputs.layers.field import Field
from terrasift.inputs.layers.raster import by_band, read_raster_field
from terrasift.inputs.layers.source import LayerSource
from terrasift.inputs.rasters.mosaic import open_mosaics

# A layer with wider pixels than this would draw their edges, not the ground's.
COARSEST_EDGE_CELLS = 2
ROWS_FOR_SPREAD = 24


@dataclass(frozen=True)
class Cells:
    """Those that have heights, in the order of their ids, with the ``edges`` that terrain gives."""

    ids: np.ndarray
    bands: np.ndarray
    lon: np.ndarray
    lat: np.ndarray
    positions: np.ndarray
    edges: np.ndarray


def cut_block(plan: Plan, block: Block, options: ParcelOptions) -> CutBlock:
    """Ground round the block is cut with it, so that parcels run on across its edges."""
    layout = layout_of(plan, options)
    cells, patches = measure_cells(plan, block, options)
    layers = [
        _layer_values(source, plan, layout, cells) for source in raster_layers(options.layers, plan)
    ]
    sides = sides_on_sphere(layout.cells, cells.ids)
    home = layout.seeds.holding(layout.cells, cells.bands, cells.lon)
    seeds = distinct(home)
    values = np.column_stack([cells.edges, *(edge for _, edge in layers if edge is not None)])
    parcel = cut(
        despeckled(values, sides),
        cells.positions,
        sides,
        np.searchsorted(seeds, home),
        sides_on_sphere(layout.seeds, seeds),
        layout.size_km / layout.cell_km,
    )
    is_own = (layout.block_at(cells.bands, cells.lon) == block.number) & (parcel >= 0)
    own = np.where(is_own, parcel, -1)
    sums, extremes = np.zeros((len(seeds), measuring.SUMS)), np.zeros((len(seeds), 2))
    extremes[:] = np.inf, -np.inf
    for patch in patches:
        # A cell without a height has the row -1.
        if (rows := np.where(patch.cells >= 0, own[patch.cells], -1)).max() >= 0:
            measuring.add_patch(patch, rows, cells.edges[patch.cells], sums, extremes)
    layer_sums = np.zeros((len(seeds), len(layers), 2))
    for i, (found, _) in enumerate(layers):
        known = is_own & ~np.isnan(found)
        for part, weights in enumerate((found[known], None)):
            layer_sums[:, i, part] = np.bincount(own[known], weights, len(seeds))
    runs = Runs.of_cells(layout.cells, cells.ids[is_own], parcel[is_own])
    used = sums[:, measuring.COUNT] > 0
    return CutBlock(
        run_first=runs.first,
        run_length=runs.length,
        run_seed=seeds[runs.parcel],
        touching=seeds[touching(np.where(is_own[:, None], sides, -1), parcel)],
        seeds=seeds[used],
        sums=sums[used],
        extremes_m=extremes[used],
        layer_sums=layer_sums[used],
        is_followed=np.array([edge is not None for _, edge in layers]),
    )


def measure_cells(plan: Plan, block: Block, options: ParcelOptions) -> tuple[Cells, list[Patch]]:
    """Those in and round a block, and the patches that have any of them."""
    layout = layout_of(plan, options)
    read = [plan.tiles[i] for i in block.tiles]
    mask = None
    if options.mask:
        from terrasift.inputs.maps.mask import Mask

        mask = Mask(Path(options.mask), plan.layout.body, plan.mask)
    ground = within_region([tile.placement.extent() for tile in read], options)
    boxes = {part for box in ground for part in box.clipped(layout.reach_of(block.number))}
    ids = distinct(np.concatenate([np.empty(0, int), *map(layout.cells.sites_in, boxes)]))
    bands = layout.cells.band_of(ids)
    lon = layout.cells.longitudes(ids, bands)
    points = _directions(lon, bands, layout.cells)
    edges = np.empty((len(ids), 2), np.float32)
    level_m = measuring.level_m(layout.spacing_m, plan.layout.height_step_m)
    patch_ids = layout.patches.holding(layout.cells, bands, lon)
    patches = []
    with open_mosaics(read, mask) as mosaics:
        for patch in patches_under(mosaics, layout, patch_ids, points):
            found = measuring.edge_values(patch, layout.spacing_m, level_m)
            edges[patch.cells] = found
            if not np.isnan(found).all():
                patches.append(patch)
    valid = ~np.isnan(edges[:, 0])
    # Single precision would lose a small parcel in the radius of a planet.
    points -= directions(*layout.blocks.centres(np.array(block.number)))
    points *= layout.radius_m / 1000 / layout.size_km
    columns = ids, bands, lon, layout.cells.latitudes[bands], points.astype(np.float32), edges
    if valid.all():
        return Cells(*columns), patches
    rows = np.where(valid, np.cumsum(valid) - 1, -1)
    for patch in patches:
        patch.cells[:] = rows[patch.cells]
    return Cells(*(each.compress(valid, axis=0) for each in columns)), patches


def _directions(lon: np.ndarray, bands: np.ndarray, cells: SiteGrid) -> np.ndarray:
    """As ``directions``, but a band's sine and cosine serve all its cells."""
    band_lat = np.radians(cells.latitudes)
    cosine = np.cos(band_lat)[bands]
    east = np.radians(lon)
    return np.column_stack([cosine * np.cos(east), cosine * np.sin(east), np.sin(band_lat)[bands]])


def raster_layers(layers: tuple[LayerSource, ...], plan: Plan) -> list[LayerSource]:
    """The rasters of quantities. The other layers have no plain mean, and are left to the sites."""
    bands = by_band(source for source in layers if is_raster(Path(source.path)))
    return [band for band in bands if _field(band, plan).kind(band)[0] == "quantity"]


def _field(source: LayerSource, plan: Plan) -> Field:
    return read_raster_field(Path(source.path), plan.layout.body, source.kind, source.band)


def _layer_values(
    source: LayerSource, plan: Plan, layout: ParcelLayout, cells: Cells
) -> tuple[np.ndarray, np.ndarray | None]:
    """At each cell: as given, and, if the layer is fine enough, on the scale of the edge values."""
    raster = _field(source, plan)
    body = plan.layout.body
    values, grid = raster.values_at(cells.lon, cells.lat), raster.placement
    assert grid is not None
    if covers := read_covers(source, body):
        values = np.where(covers(cells.lon, cells.lat), values, np.nan)
    if grid.pixel_m(body.radius_m) > COARSEST_EDGE_CELLS * 1000 * layout.cell_km:
        return values, None
    # The scale is the whole layer's, so that it is the same in every block and for any DEM.
    rows = np.linspace(0, grid.height - 1, ROWS_FOR_SPREAD + 2).astype(int)[1:-1]
    sample = np.concatenate(
        [raster.values_at(*grid.centres(range(r, r + 1), range(grid.width)))[0] for r in rows]
    )
    sample = sample[~np.isnan(sample)]
    middle = np.median(sample) if len(sample) else 0
    if not len(sample) or not (spread := np.abs(sample - middle).mean()):
        return values, None
    return values, np.nan_to_num(np.arcsinh((values - middle) / spread)).astype(np.float32)
