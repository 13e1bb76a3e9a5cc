"""From a DEM to its landform map."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from affine import Affine
from threadpoolctl import threadpool_limits

from terrasift.errors import InputError
from terrasift.ground.outlines.polygons import polygons_of_raster
from terrasift.inputs.coordinates import Extent
from terrasift.inputs.files import find_tiles
from terrasift.inputs.maps.mask import Mask
from terrasift.inputs.maps.mask_files import read_mask
from terrasift.inputs.rasters.dem import Tile, open_tiles
from terrasift.inputs.rasters.mosaic import open_mosaics
from terrasift.inputs.shapes.shapes import Shapes
from terrasift.learning.accuracy import Accuracy
from terrasift.mapping.landforms import grid as grids
from terrasift.mapping.landforms.areas import pixel_areas
from terrasift.mapping.landforms.cells import cells_of
from terrasift.mapping.landforms.classes import clustered, learnt, rounded_off
from terrasift.mapping.landforms.labels import LabelledCells, label_cells, read_labels
from terrasift.mapping.landforms.legend import colours_by_slope, legend_of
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
    tiles: list[Tile]
    classes: np.ndarray
    confidence: np.ndarray | None
    legend: pd.DataFrame
    polygons: pd.DataFrame
    cell_km: float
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
            f"landforms.block_km: {block_km:g} is less than the {least:.3g} km that describe "
            "one place, so no label would be held out. Raise it."
        )
    drawn = read_labels(labels, field, grid.body) if labels else None
    return Inputs(tiles, grid, region, mask, drawn)


@threadpool_limits.wrap(1)
def map_landforms(inputs: Inputs, options: LandformOptions) -> LandformMap:
    """Give each cell of the ground a class, and outline the classes on the DEM's pixels."""
    grid, radius_m = inputs.grid, inputs.grid.body.radius_m
    areas = pixel_areas(grid.placement, radius_m)
    cells = cells_of(inputs.tiles, grid, _pixels_to_map(inputs), areas)
    notes = [note for tile in inputs.tiles for note in tile.notes]
    rng = np.random.default_rng(options.seed)
    block_km = options.block_km or BLOCK_CELLS * grid.pixel_m / 1000
    labels = label_cells(inputs.labels, cells.ground) if inputs.labels else None
    if labels:
        names, found = labels.names, learnt(cells, labels, 500 * block_km / radius_m, options.seed)
        notes += labels.notes
    else:
        found = clustered(cells, options.k, rng)
        names = [f"Class {number + 1}" for number in range(found.of_cell.max() + 1)]
        if len(names) < options.k:
            notes.append(
                f"The ground is too uniform for {options.k} classes, and has {len(names)}."
            )

    percent = [] if found.probability is None else [np.rint(100 * found.probability)]
    classes, *confidence = cells.on_pixels([found.of_cell + 1, *percent], NODATA)
    classes = rounded_off(classes, NODATA, cells.width_pixels)
    outlined = polygons_of_raster(classes.view(np.int8), Affine.identity())
    piece_km2 = areas.of_shapes(outlined.shapes)
    areas_km2 = np.bincount(outlined.labels - 1, piece_km2, len(names))
    # Clusters count from the largest.
    order = np.arange(len(names)) if labels else np.argsort(-areas_km2, kind="stable")
    number = np.arange(NODATA + 1, dtype=np.uint8)
    number[order + 1] = np.arange(len(names)) + 1
    pieces = {"class": number[outlined.labels], "shape": outlined.shapes, "area_km2": piece_km2}
    of_cell = number[found.of_cell + 1].astype(int) - 1
    with open_mosaics(inputs.tiles, inputs.mask) as mosaics:
        legend = legend_of(names, areas_km2[order], of_cell, cells, mosaics, rng)
    if labels:
        pixels_a_cell = cells.is_mapped.sum() / len(cells.ground)
        legend = _with_scores(legend, labels, pixels_a_cell, found.accuracy)
    else:
        legend["colour"] = colours_by_slope(legend)
    return LandformMap(
        grid=grid,
        tiles=inputs.tiles,
        classes=number[classes],
        confidence=confidence[0] if confidence else None,
        legend=legend,
        polygons=pd.DataFrame(pieces).astype({"class": int}),
        cell_km=cells.ground.size_km,
        accuracy=found.accuracy,
        block_km=block_km,
        synthetic=any(tile.synthetic for tile in inputs.tiles),
        notes=notes,
    )


def _pixels_to_map(inputs: Inputs) -> np.ndarray:
    with open_mosaics(inputs.tiles, inputs.mask) as (mosaic,):
        is_mapped = grids.pixels_to_map(mosaic, inputs.grid, inputs.region)
    if (count := int(is_mapped.sum())) < MIN_CELLS:
        raise InputError(
            f"{inputs.tiles[0].path}: has {count} heights in the region and outside the mask, too "
            f"few to map (at least {MIN_CELLS}). Cover more ground."
        )
    return is_mapped


def _with_scores(
    legend: pd.DataFrame, labels: LabelledCells, pixels_a_cell: float, accuracy: Accuracy | None
) -> pd.DataFrame:
    labelled = np.bincount(labels.of_cell + 1)[1:] * pixels_a_cell
    legend = legend.assign(labelled_cells=np.rint(labelled).astype(int))
    scores = ["blocks", "accuracy", "accuracy_low", "accuracy_high", "precision"]
    legend[scores] = accuracy.by_unit[scores] if accuracy else [0] + [np.nan] * 4
    return legend
