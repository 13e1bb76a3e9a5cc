"""The learner against scikit-learn, and on synthetic ground whose units are known."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from terrasift.inputs.coordinates import directions
from terrasift.learning import sampling
from terrasift.learning.accuracy import expected_accuracy, held_out_accuracy
from terrasift.learning.learner import learn
from terrasift.learning.ridge import Gaps, Places, Ridge
from terrasift.learning.validation import matching_weights


def ground(seed, contrast=2.0, width_deg=60, rows=1500):
    """Six stripes, of three units that differ in terrain by ``contrast``."""
    rng = np.random.default_rng(seed)
    across, up = rng.random((2, rows))
    units = (across * 6).astype(int) % 3
    values = rng.normal(size=(rows, 5)) + contrast * np.eye(5)[units]
    return values, directions(across * width_deg, up * width_deg / 2), units


def few(units, count):
    return np.where(np.arange(len(units)) < count, units, -1)


def test_leaving_labels_out_equals_fitting_without_them():
    values, points, units = ground(0, rows=60)
    places, hidden = Places(values / 3, points), np.arange(10, 25)
    kernel, kept = Gaps.to(places)(places).kernel(), np.r_[:10, 25:60]
    peer = KernelRidge(alpha=0.3, kernel="precomputed")
    peer.fit(kernel[np.ix_(kept, kept)].astype(float), np.eye(3)[units[kept]])
    ridge, expected = Ridge.fit(kernel, units, 3, 0.3), peer.predict(kernel[:, kept])
    assert ridge.held_out_scores(hidden) == pytest.approx(expected[hidden], abs=1e-4)
    assert kernel @ ridge.weights_without(hidden) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("contrast", [0, 1, 3])
def test_the_stated_accuracy_is_the_true_one(contrast):
    values, points, units = ground(1, contrast)
    found = learn(values, points, few(units, 300))
    truth = (found.unit == units)[300:].mean()
    held_out = held_out_accuracy(found.trials, 3, np.random.default_rng(0))
    stated = expected_accuracy(found.probability[300:], np.ones(1200), found.doubt)
    assert stated[0] == pytest.approx(truth, abs=0.07)
    assert held_out.overall[0] == pytest.approx(truth, abs=0.07)


@pytest.mark.parametrize("unit_count", [2, 3])
def test_the_probabilities_of_the_units_at_a_place_add_up_to_one(unit_count):
    values, points, units = ground(3, contrast=1)
    found = learn(values, points, few(units % unit_count, 100))
    chances = np.array([found.chance_of(np.full(1500, unit)) for unit in range(unit_count)])
    assert chances.min() >= 0 and chances.sum(axis=0) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("is_plain", [True, False])
def test_a_lead_over_the_nearest_label_is_plain_only_if_there_is_one(is_plain):
    """Units that follow the terrain and not the place, and then units that follow neither."""
    rng, (values, points, _) = np.random.default_rng(9), ground(9, contrast=0)
    units = (values[:, 0] > 0).astype(int) if is_plain else rng.integers(2, size=1500)
    trials = learn(values, points, few(units, 200)).trials
    assert held_out_accuracy(trials, 2, rng).is_plainly_different == is_plain


def test_labels_that_mean_nothing_give_no_confidence():
    values, points, _ = ground(2)
    units = np.random.default_rng(0).integers(2, size=len(values))
    assert learn(values, points, few(units, 400)).probability[400:].mean() < 0.58


def test_one_telling_layer_is_not_drowned_by_many_idle_descriptors():
    rng, (_, points, _) = np.random.default_rng(4), ground(4)
    units, values = rng.integers(2, size=1500), rng.normal(size=(1500, 60))
    values[:, 7] += 5 * units
    values[rng.random(values.shape) < 0.02] = np.nan
    assert (learn(values, points, few(units, 150)).unit == units)[150:].mean() > 0.9


def test_ground_unlike_every_label_is_marked():
    values, points, units = ground(5, contrast=4)
    values[-60:, 4] += 12
    found = learn(values, points, few(units, 100))
    assert found.is_unlike[-60:].mean() > 0.9 > 0.02 > found.is_unlike[:-60].mean()


def test_a_withheld_label_is_judged_by_the_rest():
    values, points, units = ground(6, contrast=4)
    is_wrong = np.linalg.norm(points - directions(5, 15), axis=1) < 0.05
    mapped = np.where(is_wrong, 1, units)
    found = learn(values, points, mapped, withhold=0.1)
    assert (found.unit[is_wrong] == 0).mean() > 0.9
    assert np.median(found.against_label[is_wrong]) > 10
    assert np.mean(found.against_label[~is_wrong] > 10) < 0.02
    assert found.label_distance.min() > 0.099


def test_trials_are_weighted_to_the_distances_of_the_ground():
    rng = np.random.default_rng(7)
    tried, used = rng.exponential(1, 4000), rng.uniform(1, 3, 4000)
    weights = matching_weights(tried, np.arange(4000), np.ones(4000), used, np.ones(4000))
    assert weights @ tried == pytest.approx(2, abs=0.1)


def test_a_large_polygon_is_sampled_and_every_point_is_kept():
    units, is_point = np.r_[np.zeros(90_000, int), [1] * 3, [0, 2] * 10], np.arange(90_023) > 90_002
    rows, stands_for = sampling.sampled_labels(units, is_point, np.random.default_rng(0))
    assert len(rows) <= sampling.MOST_LABELS + 21
    assert set(np.flatnonzero(is_point)) <= set(rows)
    assert np.bincount(units[rows], stands_for) == pytest.approx(np.bincount(units))


@pytest.mark.parametrize("labels", [[0], [0, 0, 0], [2, 0], [0] * 20])
@pytest.mark.parametrize("withhold", [None, 0.1, 3])
def test_very_few_labels_give_an_answer_and_no_accuracy(labels, withhold):
    values, points, _ = ground(8, rows=50)
    found = learn(values, points, np.r_[labels, [-1] * (50 - len(labels))], withhold=withhold)
    assert set(found.unit) <= set(labels)
    assert ((found.probability > 0) & (found.probability < 1)).all()
    assert held_out_accuracy(found.trials, 3, np.random.default_rng(0)) is None
