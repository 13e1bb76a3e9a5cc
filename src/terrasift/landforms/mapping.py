"""From a DEM to its landform map."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from terrasift.errors import InputError
from terrasift.ground.sites.grid import SiteGrid
from terrasift.inputs.coordinates import Extent
from terrasift.inputs.files import find_tiles
from terrasift.inputs.maps.mask import Mask
from terrasift.inputs.maps.mask_files import read_mask
from terrasift.inputs.rasters.dem import Tile, open_tiles
from terrasift.inputs.rasters.mosaic import open_mosaics
from terrasift.landforms import grid as grids
from terrasift.landforms.accuracy import Accuracy, Examples, default_block_km, held_out_accuracy
from terrasift.landforms.labels import Labels, burn, read_labels
from terrasift.landforms.legend import colours_by_slope, legend_of
from terrasift.landforms.measures import Cells, Ground, on_strips
from terrasift.landforms.metric import Metric, metric_of
from terrasift.landforms.models import Classifier, fit_clusters, fit_forest
from terrasift.landforms.shape import REACH_STEPS, margin_for
from terrasift.runtime.options import setting

NODATA = 255
MIN_CELLS, SAMPLE_CELLS, CELLS_PER_CLASS = 100, 50_000, 5000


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
    labels: Labels | None


@dataclass(frozen=True)
class LandformMap:
    """Arrays on ``grid``, north up. Classes count from 1, and confidence is in percent.

    Both are ``NODATA`` where nothing is mapped. ``legend`` has a row for each class.
    """

    grid: grids.Grid
    heights_m: np.ndarray
    classes: np.ndarray
    confidence: np.ndarray | None
    legend: pd.DataFrame
    accuracy: Accuracy | None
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
    if labels and block_km and block_km < (least := _buffer_km(grid)):
        raise InputError(
            f"landforms.block_km: {block_km:g} is less than the {least:.3g} km that a cell looks "
            "across, so no block would stand apart from the next. Raise it."
        )
    drawn = read_labels(labels, field, grid.body) if labels else None
    return Inputs(tiles, grid, region, mask, drawn)


def map_landforms(inputs: Inputs, options: LandformOptions, cores: int) -> LandformMap:
    """Compute every cell's layers, fit a model on a sample, and apply it a strip at a time."""
    grid, rng = inputs.grid, np.random.default_rng(options.seed)
    metric = metric_of(grid.placement, grid.body.radius_m)
    margin = margin_for(metric)
    with open_mosaics(inputs.tiles, inputs.mask) as (mosaic,):
        heights = grids.read_heights(mosaic, grid, margin)
    wanted = grids.cells_to_map(grid, heights[tuple(slice(m, -m) for m in margin)], inputs.region)
    if (count := int(wanted.sum())) < MIN_CELLS:
        raise InputError(
            f"{inputs.tiles[0].path}: has {count} heights in the region and outside the mask, too "
            f"few to map (at least {MIN_CELLS}). Cover more ground."
        )
    sample = _by_area(_draw(wanted, 4 * SAMPLE_CELLS, rng), metric, rng)
    notes, names = [note for tile in inputs.tiles for note in tile.notes], None
    if inputs.labels:
        codes, names, about_labels = burn(inputs.labels, grid, wanted)
        notes += about_labels
        labelled = np.array([np.count_nonzero(codes == i + 1) for i in range(len(names))])
        drawn = [_draw(codes == i + 1, CELLS_PER_CLASS, rng) for i in range(len(names))]
        del codes
    around = (range(-edge, size + edge) for edge, size in zip(margin, grid.shape, strict=True))
    wider = metric_of(grids.window_of(grid.placement, *around), grid.body.radius_m)
    ground = Ground(heights, wider, margin, sample, cores)
    sampled = ground.at(sample)

    accuracy, k = None, options.k
    with threadpool_limits(1):
        if names:
            examples = _examples(grid, ground, drawn, labelled)
            model = fit_forest(examples.values, examples.classes, int(rng.integers(2**31)), cores)
            accuracy = _score(examples, grid, options.block_km, rng, cores)
        else:
            model = fit_clusters(sampled, grid.pixel_m, k, rng)
    classes, confidence, area_m2 = _apply(model, ground, wanted, metric, cores)
    if not names:
        classes, area_m2 = _largest_first(classes, area_m2)
        names = [f"Class {number}" for number in range(1, len(area_m2) + 1)]
        if len(names) < k:
            notes.append(f"The ground is too uniform for {k} classes, and has {len(names)}.")
    legend = legend_of(names, area_m2[: len(names)], classes[sample], sampled)
    if accuracy:
        legend = legend.assign(labelled_cells=labelled).join(accuracy.by_class)
    else:
        legend["colour"] = colours_by_slope(legend)
    synthetic = any(tile.synthetic for tile in inputs.tiles)
    sure = confidence if accuracy else None
    return LandformMap(grid, ground.heights_m, classes, sure, legend, accuracy, synthetic, notes)


def _buffer_km(grid: grids.Grid) -> float:
    return REACH_STEPS * grid.pixel_m / 1000


def _draw(chosen: np.ndarray, most: int, rng: np.random.Generator) -> Cells:
    """The rows and columns of the chosen cells, or of a random ``most`` of them."""
    cells = np.flatnonzero(chosen)
    if len(cells) > most:
        cells = cells[np.sort(rng.choice(len(cells), most, replace=False))]
    return np.divmod(cells, chosen.shape[1])


def _by_area(cells: Cells, metric: Metric, rng: np.random.Generator) -> Cells:
    """A sample in which narrow polar cells count for no more than their ground."""
    area = metric.area_m2(*cells)
    kept = rng.choice(len(area), min(len(area), SAMPLE_CELLS), p=area / area.sum())
    return cells[0][kept], cells[1][kept]


def _examples(
    grid: grids.Grid, ground: Ground, drawn: list[Cells], labelled: np.ndarray
) -> Examples:
    sizes = [len(rows) for rows, _ in drawn]
    rows, columns = np.concatenate(drawn, axis=1)
    classes = np.repeat(np.arange(len(drawn)), sizes)
    lon, lat = grids.positions(grid.placement, rows, columns)
    weights = (labelled / sizes)[classes]
    return Examples(ground.at((rows, columns)), classes, weights, lon, lat)


def _score(
    examples: Examples,
    grid: grids.Grid,
    block_km: float | None,
    rng: np.random.Generator,
    cores: int,
) -> Accuracy:
    radius_m, buffer_km = grid.body.radius_m, _buffer_km(grid)
    blocks = SiteGrid(radius_m, block_km or default_block_km(examples, radius_m, buffer_km))
    return held_out_accuracy(examples, blocks, buffer_km, rng, cores)


def _apply(
    model: Classifier, ground: Ground, wanted: np.ndarray, metric: Metric, cores: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's class and confidence, and each class's area."""
    classes, confidence = (np.full(wanted.shape, NODATA, dtype=np.uint8) for _ in range(2))

    def predict(strip: range) -> np.ndarray:
        rows = slice(strip.start, strip.stop)
        if not (inside := wanted[rows]).any():
            return np.zeros(NODATA)
        found, sure = model({name: layer[inside] for name, layer in ground.strip(strip).items()})
        classes[rows][inside] = found + 1
        if sure is not None:
            confidence[rows][inside] = sure
        area = metric.area_m2(np.array(strip)[:, None], np.arange(wanted.shape[1]))
        return np.bincount(found, area[inside], NODATA)

    areas = on_strips(predict, grids.strips(*wanted.shape), cores)
    return classes, confidence, np.sum(areas, axis=0)


def _largest_first(classes: np.ndarray, area_m2: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(-area_m2, kind="stable")[: np.count_nonzero(area_m2)]
    numbers = np.full(NODATA + 1, NODATA, dtype=np.uint8)
    numbers[order + 1] = np.arange(1, len(order) + 1)
    return numbers[classes], area_m2[order]
