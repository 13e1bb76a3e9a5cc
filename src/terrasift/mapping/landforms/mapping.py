"""From a DEM to its landform map."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from affine import Affine
from threadpoolctl import threadpool_limits

from terrasift.errors import InputError
from terrasift.ground.outlines.polygons import polygons_of_raster
from terrasift.inputs.coordinates import Extent, directions
from terrasift.inputs.files import find_tiles
from terrasift.inputs.maps.mask import Mask
from terrasift.inputs.maps.mask_files import read_mask
from terrasift.inputs.rasters.dem import Tile, open_tiles
from terrasift.inputs.rasters.mosaic import open_mosaics
from terrasift.inputs.shapes.shapes import Shapes
from terrasift.learning.accuracy import Accuracy
from terrasift.mapping.landforms import grid as grids
from terrasift.mapping.landforms.classes import clustered, learnt, rounded_off
from terrasift.mapping.landforms.labels import label_parcels, read_labels
from terrasift.mapping.landforms.layers import cut_ground
from terrasift.mapping.landforms.legend import colours_by_slope, legend_of
from terrasift.mapping.landforms.metric import metric_of
from terrasift.runtime.options import setting

NODATA = 255
MIN_CELLS, LEAST_BLOCK_CELLS, BLOCK_CELLS = 100, 10, 20


@dataclass(frozen=True)
class LandformOptions:
    """The settings that a landform map reads."""

    dem: tuple[str, ...] = setting("dem")
    dem_crs: str | None = setting("dem_crs")
    region: tuple[float, float, float, float] | None = setting("region")
    mask: str | None = setting("mask")
    k: int = setting("landforms.k")
    class_field: str = setting("landforms.class_field")
    block_km: float | None = setting("landforms.block_km")
    relief_megapixels: float = setting("report.relief_megapixels")
    seed: int = setting("seed")


@dataclass(frozen=True)
class Inputs:
    """A map's inputs, checked as far as they can be without reading the heights."""

    tiles: list[Tile]
    grid: grids.Grid
    region: Extent | None
    mask: Mask | None
    labels: Shapes | None


@dataclass(frozen=True)
class LandformMap:
    """Arrays on ``grid``, north up. Classes count from 1, and confidence is in percent.

    Both are ``NODATA`` where nothing is mapped. ``legend`` has a row for each class, and
    ``polygons`` for each ``shape``, whose coordinates are columns and rows.
    """

    grid: grids.Grid
    heights_m: np.ndarray
    classes: np.ndarray
    confidence: np.ndarray | None
    legend: pd.DataFrame
    polygons: pd.DataFrame
    parcel_count: int
    accuracy: Accuracy | None
    block_km: float
    synthetic: bool
    notes: list[str]


def open_inputs(options: LandformOptions, labels: Path | None) -> Inputs:
    """Refuse bad input, or too large a region, before anything is computed or written."""
    if not options.dem:
        raise InputError("a landform map needs a DEM. Give one with --dem.")
    tiles = open_tiles(find_tiles(options.dem), options.dem_crs)
    region = Extent.from_edges(*options.region) if options.region else None
    with open_mosaics(tiles) as mosaics:
        grid = grids.choose_grid(mosaics, region, options.dem_crs)
    if mask := read_mask(Path(options.mask), grid.body) if options.mask else None:
        mask.check_overlap([tile.placement.extent() for tile in tiles])
    field, block_km = options.class_field, options.block_km
    if labels and block_km and block_km < (least := LEAST_BLOCK_CELLS * grid.pixel_m / 1000):
        raise InputError(
            f"landforms.block_km: {block_km:g} is less than the {least:.3g} km that a parcel "
            "and its neighbours span, so no label would be held out. Raise it."
        )
    drawn = read_labels(labels, field, grid.body) if labels else None
    return Inputs(tiles, grid, region, mask, drawn)


@threadpool_limits.wrap(1)
def map_landforms(inputs: Inputs, options: LandformOptions) -> LandformMap:
    """Cut the ground into parcels, give each a class, and outline the classes."""
    grid, edge, radius_m = inputs.grid, grids.MARGIN, inputs.grid.body.radius_m
    with open_mosaics(inputs.tiles, inputs.mask) as (mosaic,):
        heights = grids.read_heights(mosaic, grid)
    wanted = grids.cells_to_map(grid, heights[edge:-edge, edge:-edge], inputs.region)
    if (count := int(wanted.sum())) < MIN_CELLS:
        raise InputError(
            f"{inputs.tiles[0].path}: has {count} heights in the region and outside the mask, too "
            f"few to map (at least {MIN_CELLS}). Cover more ground."
        )
    wider = grids.window_of(grid.placement, *(range(-edge, n + edge) for n in grid.shape))
    parcels = cut_ground(heights, metric_of(wider, radius_m), wanted)
    heights, metric = heights[edge:-edge, edge:-edge], metric_of(grid.placement, radius_m)

    def parcels_at(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        found, (inside, *cells) = np.full(lon.shape, -1), grid.placement.cells_at(lon, lat)
        found[inside] = parcels.of_cell[*cells]
        return found

    def on_grid(values: np.ndarray) -> np.ndarray:
        return np.append(values, NODATA).astype(np.uint8)[parcels.of_cell]

    notes, rng = (
        [n for tile in inputs.tiles for n in tile.notes],
        np.random.default_rng(options.seed),
    )
    block_km, confidence = options.block_km or BLOCK_CELLS * grid.pixel_m / 1000, None
    if inputs.labels:
        at = grids.positions(grid.placement, parcels.row, parcels.column)
        labels = label_parcels(inputs.labels, *at, parcels_at, np.degrees(grid.pixel_m / radius_m))
        gap, names, taught = 500 * block_km / radius_m, labels.names, labels.of_parcel
        found = learnt(parcels, directions(*at), labels, gap, options.seed)
        assert found.probability is not None
        confidence = on_grid(np.rint(100 * found.probability))
        notes += labels.notes
    else:
        found = clustered(parcels, options.k, rng)
        names = [f"Class {number + 1}" for number in range(found.of_parcel.max() + 1)]
        if len(names) < options.k:
            notes.append(
                f"The ground is too uniform for {options.k} classes, and has {len(names)}."
            )

    classes = rounded_off(on_grid(found.of_parcel + 1), NODATA, parcels.cells.mean() ** 0.5)
    outlined = polygons_of_raster(classes.view(np.int8), Affine.identity())
    piece_km2 = metric.areas_km2(outlined.shapes)
    areas_km2 = np.bincount(outlined.labels - 1, piece_km2, len(names))
    # Clusters count from the largest.
    order = np.arange(len(names)) if inputs.labels else np.argsort(-areas_km2, kind="stable")
    number = np.arange(NODATA + 1, dtype=np.uint8)
    number[order + 1] = np.arange(len(names)) + 1
    pieces = {"class": number[outlined.labels], "shape": outlined.shapes, "area_km2": piece_km2}
    of_parcel = number[found.of_parcel + 1].astype(int) - 1
    legend = legend_of(names, areas_km2[order], of_parcel, parcels, heights, metric, rng)
    if inputs.labels:
        legend["labelled_cells"] = np.bincount(taught + 1, parcels.cells)[1:].astype(int)
        scores = ["blocks", "accuracy", "accuracy_low", "accuracy_high", "precision"]
        legend[scores] = found.accuracy.by_unit[scores] if found.accuracy else [0] + [np.nan] * 4
    else:
        legend["colour"] = colours_by_slope(legend)
    return LandformMap(
        grid=grid,
        heights_m=heights,
        classes=number[classes],
        confidence=confidence,
        legend=legend,
        polygons=pd.DataFrame(pieces).astype({"class": int}),
        parcel_count=len(parcels.cells),
        accuracy=found.accuracy,
        block_km=block_km,
        synthetic=any(tile.synthetic for tile in inputs.tiles),
        notes=notes,
    )
