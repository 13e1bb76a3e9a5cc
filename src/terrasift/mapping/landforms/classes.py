"""Each cell's class: clustered, or learnt from a geologist's labels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from rasterio.features import sieve
from scipy.ndimage import convolve1d

from terrasift.clusters.methods import Recipe, assign
from terrasift.ground.outlines.specks import without_specks
from terrasift.ground.parcels.surroundings import averaging
from terrasift.learning.accuracy import Accuracy, held_out_accuracy
from terrasift.learning.learner import learn
from terrasift.mapping.landforms.cells import LandformCells
from terrasift.mapping.landforms.grid import strips
from terrasift.mapping.landforms.labels import LabelledCells

SAMPLE_CELLS, AVERAGINGS = 20_000, 6
# The least polygon, in cells. Labels can ask for smaller landforms than clusters can.
LEAST_CLUSTERED, LEAST_LEARNT = 24, 6


@dataclass(frozen=True)
class Classes:
    """By cell, from 0. With labels, the chance that each is right."""

    of_cell: np.ndarray
    probability: np.ndarray | None = None
    accuracy: Accuracy | None = None


def clustered(cells: LandformCells, k: int, rng: np.random.Generator) -> Classes:
    """K-means on each cell's descriptors.

    They are averaged with the neighbours', or the noise of a plain would split it several ways.
    """
    ground, values = cells.ground, cells.descriptors
    spread = values.std(axis=0)
    values = (values - values.mean(axis=0)) / np.where(spread > 0, spread, 1)
    step = averaging(ground.neighbours, ground.area_km2)
    for _ in range(AVERAGINGS):
        values = step @ values
    sample = values[rng.choice(len(values), SAMPLE_CELLS)].astype(float)
    # On level ground only the arbitrary paths of water differ.
    k = min(k, len(np.unique(sample, axis=0))) if np.ptp(cells.heights_m) else 1
    fitted = Recipe("kmeans", k, max_sites=len(sample)).fit(sample, rng)
    found = assign(fitted, values.astype(float))
    # A small map would be left with no more than one polygon.
    least = min(LEAST_CLUSTERED, len(values) / k / 4)
    found = without_specks(found, np.ones(len(found)), ground.neighbours, least)
    return Classes(of_cell=np.unique(found, return_inverse=True)[1])


def learnt(cells: LandformCells, labels: LabelledCells, least_gap: float, seed: int) -> Classes:
    """From terrain alone. ``least_gap`` is a chord."""
    ground = cells.ground
    found = learn(
        cells.descriptors,
        ground.points,
        labels.of_cell,
        areas=ground.area_km2,
        is_point=labels.is_point,
        groups=labels.shape,
        least_gap=least_gap,
        seed=seed,
    )
    classes = np.where(labels.is_point, labels.of_cell, found.unit)
    sizes = np.ones(len(classes))
    classes = without_specks(classes, sizes, ground.neighbours, LEAST_LEARNT, labels.is_point)
    return Classes(
        of_cell=classes,
        probability=found.chance_of(classes),
        accuracy=held_out_accuracy(found.trials, len(labels.names), np.random.default_rng(seed)),
    )


def rounded_off(classes: np.ndarray, nodata: int, width_pixels: float) -> np.ndarray:
    """Each pixel takes the commonest class round it, and crumbs join their neighbours.

    Cells are squares, whose corners would show as steps.
    """
    reach, found = min(round(width_pixels / 2) + 1, 7), np.empty_like(classes)
    for rows in strips(*classes.shape):
        top = max(rows.start - reach, 0)
        voted = _voted(classes[top : rows.stop + reach], nodata, reach)
        found[rows.start : rows.stop] = voted[rows.start - top :][: len(rows)]
    least = min(round(2 * width_pixels**2), classes.size - 1)
    found = sieve(found, least, mask=classes != nodata)
    # A class that only a point or two gave is not to be voted away.
    is_kept = np.isin(np.arange(nodata + 1), pd.unique(found.ravel()))
    return np.where(is_kept[classes], found, classes)


def _voted(classes: np.ndarray, nodata: int, reach: int) -> np.ndarray:
    weights = (reach + 1 - np.abs(np.arange(-reach, reach + 1))).astype(float)
    found, most = classes.copy(), np.zeros(classes.shape, np.uint16)
    for number in np.setdiff1d(pd.unique(classes.ravel()), [nodata]):
        votes = convolve1d(convolve1d(classes == number, weights, 0, np.uint16), weights, 1)
        found[(votes > most) & (classes != nodata)] = number
        np.maximum(most, votes, out=most)
    return found
