"""Where a site confidently looks like another unit than it is mapped as."""

import numpy as np

from terrasift.findings.audit.prediction import Prediction
from terrasift.space.neighbours import connected_patches

LEAST_ODDS, LEAST_PROBABILITY, LEAST_SITES = 10, 0.3, 3


def is_mismatch(prediction: Prediction) -> np.ndarray:
    """By site. The odds leave out how common units are, or every rare unit would be flagged."""
    return (prediction.against_mapped >= LEAST_ODDS) & (prediction.probability >= LEAST_PROBABILITY)


def largest_areas(
    flagged: np.ndarray, units: np.ndarray, pairs: np.ndarray, count: int
) -> list[np.ndarray]:
    """The rows of the largest connected areas of flagged sites, each mapped as one unit."""
    patches = connected_patches(pairs, np.where(flagged, units, -1))
    sizes = np.bincount(patches, flagged)
    largest = np.argsort(-sizes, kind="stable")[:count]
    return [np.flatnonzero(patches == patch) for patch in largest if sizes[patch] >= LEAST_SITES]
