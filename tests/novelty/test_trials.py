"""Trials that stop early, against all of them."""

import numpy as np
import pytest

from terrasift.novelty.trials import Trials, patch


@pytest.mark.parametrize("chance", [0.1, 0.6, 0.8, 1])
def test_the_answer_is_that_of_all_the_trials_from_fewer_of_them(chance):
    made = []

    def trial(rng):
        made.append(rng.random() < chance)
        return made[-1]

    for seed in range(30):
        streams = (np.random.default_rng([seed, lot]).spawn(n) for lot, n in enumerate((4, 6)))
        misses = sum(rng.random() >= chance for stream in streams for rng in stream)
        assert Trials(trial, (), (4, 6), [seed], 1).succeed(bool, 2) == (misses <= 2)
    assert len(made) < 30 * 9


def test_a_patch_is_the_nearest_rows_in_order():
    angles = np.random.default_rng(0).uniform(0, 3, 200)
    points = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(200)])
    rows = np.arange(0, 200, 2)
    found = patch(rows, points, 10, np.random.default_rng(1))
    assert found.tolist() == rows[np.argsort(abs(angles[rows] - angles[found[0]]))[:10]].tolist()
