"""Each parcel's class: clustered, or learnt from a geologist's labels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from rasterio.features import sieve
from scipy.ndimage import convolve1d
from scipy.sparse import csr_array

from terrasift.clusters.methods import Recipe, assign
from terrasift.ground.outlines.specks import without_specks
from terrasift.ground.parcels.surroundings import averaging, standardised, with_surroundings
from terrasift.learning.accuracy import Accuracy, held_out_accuracy
from terrasift.learning.learner import learn
from terrasift.mapping.landforms.labels import Labels
from terrasift.mapping.landforms.layers import AREAS, SmallParcels

SAMPLE_PARCELS = 20_000
# The least polygon, in typical parcels. Labels can ask for smaller landforms than clusters can.
LEAST_CLUSTERED, LEAST_LEARNT = 6, 2


@dataclass(frozen=True)
class Classes:
    """By parcel, from 0. With labels, the chance that each is right."""

    of_parcel: np.ndarray
    probability: np.ndarray | None = None
    accuracy: Accuracy | None = None


def clustered(parcels: SmallParcels, k: int, rng: np.random.Generator) -> Classes:
    """K-means on each parcel's layers and its height above its surroundings.

    Both are averaged with the neighbours', or the noise of a plain would split it several ways.
    """
    own, step = _evened(parcels), averaging(parcels.neighbours, parcels.area_km2)
    above_m = own["height"] - _averaged(own["height"], step, 20)
    x = _averaged(standardised(own | {"above": _drawn_in(above_m)}), step, 2).astype(float)
    sample = x[rng.choice(len(x), SAMPLE_PARCELS, p=parcels.area_km2 / parcels.area_km2.sum())]
    # On level ground only the arbitrary paths of water differ.
    k = min(k, len(np.unique(sample, axis=0))) if np.ptp(own["height"]) else 1
    found = assign(Recipe("kmeans", k, max_sites=len(sample)).fit(sample, rng), x)
    # A small map would be left with no more than one polygon.
    least = min(LEAST_CLUSTERED, len(x) / k / 4) * parcels.cells.mean()
    found = without_specks(found, parcels.cells, parcels.neighbours, least)
    return Classes(of_parcel=np.unique(found, return_inverse=True)[1])


def learnt(
    parcels: SmallParcels, points: np.ndarray, labels: Labels, least_gap: float, seed: int
) -> Classes:
    """From terrain alone. ``points`` are the parcels' unit vectors, and ``least_gap`` a chord."""
    values = with_surroundings(_evened(parcels), averaging(parcels.neighbours, parcels.area_km2))
    found = learn(
        np.column_stack([values.pop(name) for name in list(values)]),
        points,
        labels.of_parcel,
        areas=parcels.area_km2,
        is_point=labels.is_point,
        groups=labels.shape,
        least_gap=least_gap,
        seed=seed,
    )
    least = LEAST_LEARNT * parcels.cells.mean()
    classes = np.where(labels.is_point, labels.of_parcel, found.unit)
    classes = without_specks(classes, parcels.cells, parcels.neighbours, least, labels.is_point)
    return Classes(
        of_parcel=classes,
        probability=found.chance_of(classes),
        accuracy=held_out_accuracy(found.trials, len(labels.names), np.random.default_rng(seed)),
    )


def rounded_off(classes: np.ndarray, nodata: int, width_cells: float) -> np.ndarray:
    """Each cell takes the commonest class round it, and crumbs join their neighbours.

    On even ground parcels are squares, whose corners would show as steps.
    """
    reach = min(round(width_cells / 2) + 1, 7)
    weights = np.minimum(reach - np.abs(np.arange(-reach, reach + 1)) + 1, reach).astype(float)
    found, most = classes.copy(), np.zeros(classes.shape, np.uint16)
    for number in np.setdiff1d(pd.unique(classes.ravel()), [nodata]):
        votes = convolve1d(convolve1d(classes == number, weights, 0, np.uint16), weights, 1)
        found[(votes > most) & (classes != nodata)] = number
        np.maximum(most, votes, out=most)
    del most
    found = sieve(found, round(width_cells**2), mask=classes != nodata)
    # A class that only a point or two gave is not to be voted away.
    is_kept = np.isin(np.arange(nodata + 1), pd.unique(found.ravel()))
    return np.where(is_kept[classes], found, classes)


def _averaged(values: np.ndarray, step: csr_array, times: int) -> np.ndarray:
    for _ in range(times):
        values = step @ values
    return values


def _evened(parcels: SmallParcels) -> dict[str, np.ndarray]:
    layers = {name: values.to_numpy(np.float32) for name, values in parcels.layers.items()}
    # Rounding would otherwise give relief to level ground that is far from the datum.
    height = layers.pop("elevation_m")
    return {"height": height - np.median(height)} | {
        name: np.log(values) if name in AREAS else _drawn_in(values)
        for name, values in layers.items()
    }


def _drawn_in(values: np.ndarray) -> np.ndarray:
    # A logarithm would make as much of a puddle against dry ground as of a crater.
    return np.arcsinh(values / (values.std() or 1))
