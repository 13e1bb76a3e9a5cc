"""A classifier's accuracy on labels that it has not seen, held out in spatial blocks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from terrasift.ground.sites.grid import SiteGrid
from terrasift.inputs.coordinates import directions
from terrasift.landforms.measures import Layers
from terrasift.landforms.models import fit_forest

FOLDS = MIN_BLOCKS = 5
BLOCKS_ACROSS, RESAMPLES = 8, 1000
CONFIDENCE_BANDS = ((0, 49), (50, 69), (70, 89), (90, 100))


@dataclass(frozen=True)
class Examples:
    """A sample of the labelled cells. Each stands for ``weights`` cells of its class."""

    values: Layers
    classes: np.ndarray
    weights: np.ndarray
    lon: np.ndarray
    lat: np.ndarray


@dataclass(frozen=True)
class Accuracy:
    """``overall`` is the share right, with its 95% interval, in the classes that can be scored.

    ``confusion`` counts cells by label and then by prediction. ``bands`` has each range of
    confidence, its share of those cells, and its accuracy.
    """

    by_class: pd.DataFrame
    overall: tuple[float, float, float] | None
    confusion: np.ndarray
    bands: list[tuple[int, int, float, float]]
    block_km: float
    buffer_km: float


def default_block_km(examples: Examples, radius_m: float, buffer_km: float) -> float:
    """An eighth of the width of the labelled ground, and at least twice the buffer."""
    points = directions(examples.lon, examples.lat)
    along = points @ np.linalg.eigh(np.cov(points.T))[1][:, -1]
    return float(f"{max(np.ptp(along) * radius_m / 1000 / BLOCKS_ACROSS, 2 * buffer_km):.2g}")


def held_out_accuracy(
    examples: Examples,
    blocks: SiteGrid,
    buffer_km: float,
    rng: np.random.Generator,
    cores: int,
) -> Accuracy:
    """Predict each fold of blocks from the others, less all within ``buffer_km`` of its labels."""
    classes, count = examples.classes, examples.classes.max() + 1
    block = np.unique(blocks.site_at(examples.lon, examples.lat), return_inverse=True)[1]
    points_km = directions(examples.lon, examples.lat) * blocks.radius_m / 1000
    fold = _folds(block, classes, rng)[block]
    predicted, confidence = np.full(len(classes), -1), np.zeros(len(classes))
    for held in (fold == each for each in np.unique(fold)):
        taught = ~held
        near = KDTree(points_km[held]).query(points_km[taught], distance_upper_bound=buffer_km)
        taught[taught] = np.isinf(near[0])
        if taught.any():
            seen, unseen = ({n: v[r] for n, v in examples.values.items()} for r in (taught, held))
            model = fit_forest(seen, classes[taught], int(rng.integers(2**31)), cores)
            predicted[held], confidence[held] = model(unseen)

    weights, right = examples.weights * (predicted >= 0), predicted == classes
    tried, hits = np.zeros((2, block.max() + 1, count))
    np.add.at(tried, (block, classes), weights)
    np.add.at(hits, (block, classes), weights * right)
    confusion = np.zeros((count, count))
    np.add.at(confusion, (classes, predicted), weights)
    spanned = (tried > 0).sum(axis=0)
    scored = spanned >= MIN_BLOCKS
    by_class = pd.DataFrame(
        [_share(hits[:, c], tried[:, c], rng) if scored[c] else [np.nan] * 3 for c in range(count)],
        columns=["accuracy", "accuracy_low", "accuracy_high"],
    )
    called = confusion.sum(axis=0)
    by_class["precision"] = confusion.diagonal() / np.where(scored & (called > 0), called, np.nan)
    by_class.insert(0, "blocks", spanned)
    overall, bands = None, []
    if scored.any():
        overall = _share(hits[:, scored].sum(axis=1), tried[:, scored].sum(axis=1), rng)
        weights = weights * scored[classes]
        for least, most in CONFIDENCE_BANDS:
            band = weights * ((confidence >= least) & (confidence <= most))
            if total := band.sum():
                bands.append((least, most, total / weights.sum(), band[right].sum() / total))
    return Accuracy(by_class, overall, confusion, bands, blocks.size_km, buffer_km)


def _folds(block: np.ndarray, classes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Deal the blocks out at random, by the rarest class in each, so that no fold has it all."""
    holds = np.zeros((block.max() + 1, classes.max() + 1), dtype=bool)
    holds[block, classes] = True
    rarest = holds[:, np.argsort(holds.sum(axis=0), kind="stable")].argmax(axis=1)
    return np.argsort(np.lexsort((rng.random(len(holds)), rarest))) % FOLDS


def _share(
    hits: np.ndarray, tried: np.ndarray, rng: np.random.Generator
) -> tuple[float, float, float]:
    """The share right over all blocks, and its 95% interval from resampling them."""
    hits, tried = hits[tried > 0], tried[tried > 0]
    draws = (rng.integers(len(tried), size=len(tried)) for _ in range(RESAMPLES))
    low, high = np.quantile([hits[d].sum() / tried[d].sum() for d in draws], [0.025, 0.975])
    return float(hits.sum() / tried.sum()), float(low), float(high)
