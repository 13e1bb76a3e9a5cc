import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import multivariate_normal, norm

from terrasift.novelty import gaussians
from terrasift.novelty.fisher import Projections


def pair(first, second):
    """A cluster and a unit that share no site."""
    in_first = np.arange(len(first) + len(second)) < len(first)
    return Projections(np.vstack([first, second]), in_first - 1, -1 * in_first, (1, 1))


@pytest.mark.parametrize(
    "curves", [(0, 1, 0, 1), (0, 1, 2, 1), (0, 1, 0, 9), (1, 4, -2, 0.3), (-1, 0.5, 3, 2)]
)
def test_divergence_and_overlap_equal_their_integrals(curves):
    p, q = norm(curves[0], curves[1] ** 0.5), norm(curves[2], curves[3] ** 0.5)
    grid = np.linspace(-30, 30, 600_001)
    divergence = quad(lambda t: p.pdf(t) * (p.logpdf(t) - q.logpdf(t)), -30, 30)[0]
    assert gaussians.kl(*curves) == pytest.approx(divergence, abs=1e-8)
    both = np.trapezoid(np.minimum(p.pdf(grid), q.pdf(grid)), grid)
    assert gaussians.overlap(*curves) == pytest.approx(both, abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_large_samples_give_the_closed_form(seed):
    rng = np.random.default_rng(seed)
    (m1, m2), (a, b) = rng.normal(0, 2, (2, 4)), rng.normal(size=(2, 4, 8))
    s1, s2 = a @ a.T, b @ b.T
    first, second = (
        rng.multivariate_normal(m1, s1, 100_000),
        rng.multivariate_normal(m2, s2, 100_000),
    )
    w = np.linalg.solve(s1 + s2, m1 - m2)
    sd1, sd2, gap = np.sqrt(w @ s1 @ w), np.sqrt(w @ s2 @ w), w @ (m1 - m2)
    kl = np.log(sd2 / sd1) + (sd1**2 + gap**2) / (2 * sd2**2) - 0.5
    reverse = np.log(sd1 / sd2) + (sd2**2 + gap**2) / (2 * sd1**2) - 0.5
    full = np.mean(
        multivariate_normal(m1, s1).logpdf(first) - multivariate_normal(m2, s2).logpdf(first)
    )
    found = pair(first, second)
    measured = np.ravel([found.kl, found.kl_reverse, found.distance, found.kl_full])
    np.testing.assert_allclose(measured, [kl, reverse, (kl + reverse) / 2, full], rtol=0.04)


def test_the_full_divergence_sees_what_the_projection_cannot():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 20_000, 2))
    first[:, 0] += 0.3
    first[:, 1] *= 4
    found = pair(first, second)
    assert found.kl.item() == pytest.approx(0.045, abs=0.01)
    assert found.kl_full.item() == pytest.approx(0.045 + 7.5 - np.log(4), 0.03)


@pytest.mark.parametrize("features", [12, 30])
def test_small_samples_of_one_distribution_stay_close(features):
    # An axis that is not cross-fitted gives 0.5 with 12 features and 2.3 with 30.
    rng = np.random.default_rng(0)
    draws = [pair(*np.split(rng.normal(size=(320, features)), [20])).distance for _ in range(40)]
    assert np.mean(draws) < 0.2


def test_scores_are_what_the_curves_describe():
    rng = np.random.default_rng(1)
    found = pair(rng.normal(1, 2, (80, 5)), rng.normal(0, 1, (200, 5)))
    first, second = np.split(found.scores(0, 0), [80])
    expected = [first.mean(), first.var(ddof=1), second.mean(), second.var(ddof=1)]
    np.testing.assert_allclose(np.ravel([*found.cluster_curve, *found.unit_curve]), expected)


def test_a_cluster_that_is_a_unit_lies_at_zero():
    x, labels = np.random.default_rng(2).normal(size=(100, 3)), np.repeat([0, 1], 50)
    found = Projections(x + 5 * labels[:, None], labels, labels, (2, 2))
    np.testing.assert_allclose(
        [found.distance.diagonal(), found.overlap.diagonal()], [[0, 0], [1, 1]], atol=1e-6
    )
