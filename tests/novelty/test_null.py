"""The null planets themselves: their marginals, their correlation, and the p-values they give."""

import numpy as np
import pytest
from scipy import stats

from benchmarks import planets, scenarios
from terrasift import assess
from terrasift.novelty.nulls.planets import NullPlanets
from terrasift.novelty.nulls.shapes import (
    SCORES,
    long_tailed_marginal,
    one_peaked_marginal,
    own_marginal,
)
from terrasift.novelty.nulls.surrogate import Surrogate

POINTS = planets.POINTS
MIDDLE = np.abs(SCORES) <= 2


@pytest.mark.parametrize("shape", [stats.norm(), stats.uniform(), stats.expon(), stats.gumbel_l()])
def test_a_marginal_with_one_peak_is_recovered(shape):
    values = shape.rvs(20_000, random_state=0)
    expected = shape.ppf(stats.norm.cdf(SCORES))
    for marginal in (one_peaked_marginal, long_tailed_marginal, own_marginal):
        assert np.abs(marginal(values) - expected)[MIDDLE].max() < 0.1 * shape.std()


def test_a_long_tail_is_kept_where_it_is_allowed():
    values = stats.t(2).rvs(20_000, random_state=0)
    np.testing.assert_allclose(
        long_tailed_marginal(values)[MIDDLE], own_marginal(values)[MIDDLE], atol=0.3
    )


@pytest.mark.parametrize("marginal", [one_peaked_marginal, long_tailed_marginal])
def test_a_second_peak_is_not_reproduced(marginal):
    values = np.random.default_rng(0).normal(size=4000) + 8 * (np.arange(4000) % 2)
    table = marginal(values)
    share = np.diff(stats.norm.cdf(np.interp([3, 5], table, SCORES)))[0]
    assert np.mean((values > 3) & (values < 5)) < 0.01 < 0.1 < share


def test_null_planets_keep_each_units_mean_covariance_and_skew():
    rng, units = np.random.default_rng(0), np.arange(3000) % 2
    x = (
        rng.exponential(size=(3000, 3)) * np.where(units[:, None], [1, 2, 3], 1)
        + 9 * units[:, None]
    )
    drawn = NullPlanets(x, units, None).draw(rng)
    for own in (units == 0, units == 1):
        np.testing.assert_allclose(drawn[own].mean(axis=0), x[own].mean(axis=0), atol=0.15)
        np.testing.assert_allclose(drawn[own].std(axis=0), x[own].std(axis=0), rtol=0.1)
        np.testing.assert_allclose(stats.skew(drawn[own]), 2, atol=0.6)
    assert abs(np.corrcoef(drawn[units == 0, 0], x[units == 0, 0])[0, 1]) < 0.1


@pytest.mark.parametrize("shape", [np.positive, np.exp])
def test_surrogates_are_as_alike_from_place_to_place_as_the_real_sites(shape):
    planet, rng = planets.smooth_fields(0, features=3), np.random.default_rng(0)
    x = np.column_stack([*planet.features.values.values(), rng.normal(size=len(POINTS))])
    x[:, 0] = shape(x[:, 0] / 2)
    surrogate = Surrogate(x, np.zeros(len(x), int), POINTS, own_marginal)
    drawn, arcs = (
        [surrogate.draw(rng) for _ in range(8)],
        np.arccos(np.clip(POINTS @ POINTS.T, -1, 1)),
    )
    for low, high in ((0.01, 0.11), (0.15, 0.25), (0.35, 0.45)):
        a, b = np.nonzero((arcs > low) & (arcs < high))
        real, *null = (np.diag(np.corrcoef(z[a], z[b], rowvar=False), 4) for z in (x, *drawn))
        off = np.mean(null, axis=0) - real
        # One planet holds few independent pairs at a long lag, so there only the mean is close.
        assert np.abs(off).max() < (0.05 if low < 0.1 else 0.15) and abs(off[:3].mean()) < 0.08
        assert low > 0.1 or (real[:3].min() > 0.6 and abs(real[3]) < 0.1)
    np.testing.assert_allclose(np.cov(drawn[0].T), np.cov(x.T), rtol=1e-6)
    assert np.mean([stats.skew(z[:, 0]) for z in drawn]) == pytest.approx(
        stats.skew(x[:, 0]), abs=0.25, rel=0.3
    )


def test_p_values_of_noise_are_spread_evenly(monkeypatch):
    monkeypatch.setattr("terrasift.novelty.verdicts.evidence.LEAST_FOR_SINGLE_SITES", 0)
    settings = {"clustering.methods": ["kmeans"], "clustering.k": [4], "novelty.power": False}
    settings |= {"novelty.replicates": 19, "novelty.resamples": 5}
    tables = (scenarios.noise(kind, 3, seed, 300) for kind in scenarios.NOISES for seed in range(6))
    least = np.array(
        [assess(t, classes="unit", settings=settings).novelty["p_value"].min() for t in tables]
    )
    assert 0.35 < least.mean() < 0.7 and (least <= 0.05).sum() <= 3 and (least < 0.5).sum() >= 6
