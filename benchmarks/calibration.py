"""Fit the starting weights of the curve that turns a draft's evidence into probabilities.

Usage: python -m benchmarks.calibration DATA [--studies DIR]

It prints ``ASSUMED`` of terrasift.learning.calibration: a logistic regression, within its
``SIGNS``, of whether drafts from random points are right. The Moon, the United States and the DEM
of noise are left out, so that benchmarks.drafts tests the curve on ground that it has not seen.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

from benchmarks.drafts import Mapper
from terrasift.learning.calibration import ASSUMED, SIGNS, Calibration
from terrasift.mapping.draft.frame import frame_of
from terrasift.mapping.draft.ground import ground_of_study
from terrasift.mapping.draft.partings import partings_of
from terrasift.mapping.draft.teaching import teach
from terrasift.mapping.labels.placing import place_labels
from terrasift.mapping.labels.record import width_deg

GROUNDS = ("mars", "hamersley", "ebergoetzen")
# The start matters most where the labels are few, so those are drawn most often.
DRAWS, PLACES = {30: 8, 100: 4, 300: 2}, 2000


def outcomes(mapper: Mapper) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each draft, the curve's terms at evenly spread places, and where it is right."""
    frame = frame_of(mapper.study, mapper.work([]))
    ground = ground_of_study(mapper.study, frame)
    cells = ground.rows_at(*mapper.places[:PLACES].T)
    is_judged = np.isin(np.arange(len(ground)), cells)
    partings = partings_of([], frame, width_deg(ground), 0)
    for count, draws in DRAWS.items():
        for seed in range(draws):
            work = mapper.work(mapper.points(count, np.random.default_rng(seed)))
            labels = place_labels(work, ground, frame.dem, frame.west)
            taught = teach(mapper.study.parcels, ground, labels, partings, is_judged, seed)
            evidence = taught.found.evidence[cells]
            drafted = np.array([unit.symbol for unit in labels.units])[evidence.unit]
            terms = Calibration.assumed(taught.labelled.points).terms(evidence)
            is_open = taught.is_open[cells]
            yield terms[is_open], (drafted == mapper.truth[:PLACES])[is_open]


def fitted_weights(terms: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    """Those of the greatest likelihood."""
    signed = np.where(is_right[:, None], terms, -terms)
    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in SIGNS]
    return minimize(lambda w: -log_expit(signed @ w).mean(), np.zeros(len(SIGNS)), bounds=bounds).x


def main() -> None:
    """Print the fitted weights, and those in use."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--studies", type=Path, help="Keeps each ground's study between runs.")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        mappers = (Mapper.of(given.data, name, given.studies or Path(scratch)) for name in GROUNDS)
        found = [each for mapper in mappers for each in outcomes(mapper)]
    weights = fitted_weights(*map(np.concatenate, zip(*found, strict=True)))
    print(f"Fitted: {weights.round(2).tolist()}\nIn use: {ASSUMED.tolist()}")


if __name__ == "__main__":
    main()
