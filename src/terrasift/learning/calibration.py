"""From the evidence at a place to the chance that its likeliest unit is right.

Held-out labels alone cannot settle it. Twenty points are too few, a mapped corner says little of
the ground beyond it, and labels that were asked for are the hard cases. So the curve starts from
one that benchmarks/calibration.py fits to drafts of real maps, and the held-out labels move it as
far as they deserve to.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from terrasift.learning.evidence import Evidence

# The starting weight of each of the ``terms``, and how far from it a ground's own may well lie.
ASSUMED = np.array([-0.6, 1.43, 0.0, 0.0, -0.31, -0.1])
LATITUDE = np.array([0.6, 0.5, 1.0, 0.5, 0.3, 0.3])
UNIT_LATITUDE = 0.6
# No share is taken to be nearer than this to 0 or 1.
LEAST_SHARE = 0.03
# Far or strange ground must never seem surer for being so.
SIGNS = np.array([0, 1, 1, 1, -1, -1])
# Trials that seem harder than the ground by this much probability count for half.
HARDER_BY = 0.05


@dataclass(frozen=True)
class Calibration:
    """A logistic curve. ``doubt`` is the standard error of its log odds.

    ``spread`` is the chord within which the labels lie, which distances are measured against.
    ``by_unit`` adds to the log odds, as some units are oftener wrong than they seem.
    """

    weights: np.ndarray
    spread: float
    doubt: float
    by_unit: np.ndarray | None = None

    @classmethod
    def assumed(cls, labelled: np.ndarray) -> "Calibration":
        """Before any label is held out, for labels at these unit vectors."""
        return cls(ASSUMED, float(np.sqrt(labelled.var(axis=0).sum())) + 1e-12, LATITUDE[0])

    def fitted(
        self,
        trials: Evidence,
        is_right: np.ndarray,
        weights: np.ndarray,
        labels: float,
        on_ground: float,
        unit_count: int | None = None,
    ) -> "Calibration":
        """Moved by trials of so many ``labels``, whose ``weights`` add up to 1.

        ``on_ground`` is the mean probability that this curve gives the ground to be predicted.
        With a ``unit_count``, each unit has a level of its own.
        """
        terms = self.terms(trials)
        # Trials at long distances share what they were learnt from, and succeed or fail together.
        count = min(labels, 3 * (self.spread / (weights @ trials.distance + 1e-12)) ** 3)
        # Hard cases do worse than they seem, so they are believed only if they do better.
        if weights @ is_right < (seeming := weights @ self(trials)):
            count /= 1 + (max(on_ground - seeming, 0) / HARDER_BY) ** 4
        # About their means, the slopes can change without moving the level.
        means = np.append(0, weights @ terms[:, 1:])
        start, terms, counts = terms @ self.weights, terms - means, count * weights

        def loss(moves: np.ndarray) -> tuple[float, np.ndarray]:
            z, strayed = start + terms @ moves, moves / LATITUDE
            slopes = (counts * (expit(z) - is_right)) @ terms + strayed / LATITUDE
            return strayed @ strayed / 2 - counts @ log_expit(np.where(is_right, z, -z)), slopes

        bounds = [
            (-weight if sign > 0 else None, -weight if sign < 0 else None)
            for weight, sign in zip(self.weights, SIGNS, strict=True)
        ]
        moves = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
        chances = expit(start + terms @ moves)
        moves[0] -= means @ moves
        doubt = (counts @ (chances * (1 - chances)) + LATITUDE[0] ** -2) ** -0.5
        by_unit = None
        if unit_count:
            surplus = np.bincount(trials.unit, counts * (is_right - chances), unit_count)
            weight = np.bincount(trials.unit, counts * chances * (1 - chances), unit_count)
            by_unit = surplus / (weight + UNIT_LATITUDE**-2)
        return Calibration(self.weights + moves, self.spread, float(doubt), by_unit)

    def __call__(self, evidence: Evidence) -> np.ndarray:
        own = 0 if self.by_unit is None else self.by_unit[evidence.unit]
        return expit(self.terms(evidence) @ self.weights + own)

    def terms(self, evidence: Evidence) -> np.ndarray:
        """By (place, weight)."""
        return np.column_stack(
            [
                np.ones(len(evidence.unit)),
                logit(evidence.share * (1 - 2 * LEAST_SHARE) + LEAST_SHARE),
                np.clip(evidence.margin, 0, 1),
                evidence.unit == evidence.nearest_unit,
                np.log(evidence.distance / self.spread + 0.1),
                np.log(evidence.unlikeness + 0.1),
            ]
        )
