"""What the labels say of each place, before it is turned into a probability."""

from dataclasses import dataclass, fields

import numpy as np

# The score of a unit that no label teaches: lower than any that is learnt.
UNTAUGHT = -9.0


@dataclass(frozen=True)
class Evidence:
    """By place: its two best units, the ``score`` of the first and its ``margin`` over the second.

    ``share`` is the first's part of all the positive scores.
    The nearest label is of ``nearest_unit``, a chord of ``distance`` away. ``unlikeness`` is the
    squared distance in terrain to the most similar label. ``own_score`` is that of its own label.
    """

    unit: np.ndarray
    runner_up: np.ndarray
    score: np.ndarray
    margin: np.ndarray
    share: np.ndarray
    own_score: np.ndarray
    nearest_unit: np.ndarray
    distance: np.ndarray
    unlikeness: np.ndarray

    @classmethod
    def of(
        cls,
        scores: np.ndarray,
        own: np.ndarray,
        *,
        nearest_unit: np.ndarray,
        distance: np.ndarray,
        unlikeness: np.ndarray,
    ) -> "Evidence":
        """From the ``scores`` by (place, unit), and each place's ``own`` unit."""
        rows, best, others = np.arange(len(scores)), scores.argmax(axis=1), scores.copy()
        others[rows, best] = -np.inf
        second = others.argmax(axis=1)
        return cls(
            unit=best,
            runner_up=second,
            score=scores[rows, best],
            margin=scores[rows, best] - np.maximum(others[rows, second], 0),
            share=np.maximum(scores[rows, best], 0) / (np.maximum(scores, 0).sum(axis=1) + 1e-30),
            own_score=scores[rows, own],
            nearest_unit=nearest_unit,
            distance=distance,
            unlikeness=unlikeness,
        )

    @classmethod
    def of_nothing(cls, count: int, unit: int) -> "Evidence":
        """For so many places, where ``unit`` is a mere guess."""
        guess, zero, far = np.full(count, unit), np.zeros(count), np.full(count, 2.0)
        return cls(guess, guess, zero, zero, zero, zero, np.full(count, -1), far, far)

    @classmethod
    def joined(cls, parts: list["Evidence"]) -> "Evidence":
        """One after another."""
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __getitem__(self, rows: np.ndarray) -> "Evidence":
        return Evidence(*(getattr(self, field.name)[rows] for field in fields(self)))
