import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.stats import norm

from benchmarks import scenarios
from terrasift import assess
from terrasift.novelty.mixture_units import from_mixture

QUICK = {"clustering.methods": ["gmm"], "novelty.replicates": 19, "novelty.power": False}


def both_models(table, k):
    settings = QUICK | {"clustering.k": [k]}
    return (
        assess(table, classes="unit", settings=settings | {"novelty.unit_model": model})
        for model in ("gaussian", "mixture")
    )


def test_with_one_component_it_equals_the_closed_form():
    gaussian, mixture = both_models(scenarios.three_groups([0, 1, 2], 0), 3)
    assert set(mixture.distances.pop("component")) == {1}
    pd.testing.assert_frame_equal(mixture.distances, gaussian.distances, rtol=1e-6, atol=1e-3)
    np.testing.assert_allclose(mixture.distances["kl"], gaussian.distances["kl"], atol=1e-9)


def test_the_integrals_agree_with_adaptive_quadrature():
    weights, means, spreads = np.array([0.3, 0.7]), np.array([-2.0, 3]), np.array([0.8, 1.5])
    own, mixed = norm(0.5, 1.1).pdf, lambda t: weights @ norm.pdf(t, means, spreads)
    expected = (
        quad(lambda t: own(t) * np.log(own(t) / mixed(t)), -12, 12)[0],
        quad(lambda t: min(own(t), mixed(t)), -12, 12)[0],
    )
    assert from_mixture(0.5, 1.21, weights, means, spreads**2) == pytest.approx(expected, abs=1e-3)


def test_a_cluster_between_a_units_modes_is_far_and_one_on_a_mode_is_near():
    place = np.repeat([-6, 6, 0], [320, 280, 100])
    x = np.random.default_rng(0).normal(size=(700, 5)) + np.outer(place, np.eye(5)[0])
    table = pd.DataFrame(x).assign(unit=np.where(place == 0, "", "A"))
    gaussian, mixture = (found.novelty for found in both_models(table, 3))
    assert gaussian["distance"][2] < 3 and not gaussian["distinct"][2]
    assert mixture["distance"][2] == pytest.approx(18, rel=0.3)
    assert (mixture["distance"][:2] < 0.6).all()
    assert mixture["nearest_component"][:2].tolist() == [1, 2]
