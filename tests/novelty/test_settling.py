"""Null planets that reach a statistic with a known chance, drawn until that is settled."""

import numpy as np
import pytest
from scipy.stats import binom, binomtest, cauchy, expon, norm, pareto

from benchmarks import planets
from benchmarks.studies import options, space_for
from terrasift.novelty.anomalies.finding import anomaly_nulls, find_anomalies
from terrasift.novelty.nulls.fitting import fit_nulls
from terrasift.novelty.nulls.settling import Drawing
from terrasift.novelty.nulls.stopping import stops_at
from terrasift.novelty.options import AnomalyOptions
from terrasift.runtime.replicates import Replicates

UNIFORM = Replicates(np.random.Generator.random, (), 999, [0])


def settled(chances, drawing, **more):
    drawn = drawing.until_settled(UNIFORM, lambda u: u[:, None] < chances, 1, **more)
    return drawn, drawing.p_values(drawn[:, None] < chances)


@pytest.mark.parametrize(
    ("chances", "planets", "borderline"),
    [
        ([0.6], [39], [False]),
        ([0.6, 0], [39, 89], [False, False]),
        ([0, 0.05], [89, 179], [False, True]),
    ],
)
def test_drawing_stops_once_every_test_has(chances, planets, borderline):
    drawn, p = settled(chances, Drawing(0.05))
    assert len(drawn) == max(planets) and p.null_planets.tolist() == planets
    assert p.borderline.tolist() == borderline
    assert ((p.low <= chances) & (chances <= p.high)).all()


def test_what_does_not_matter_is_not_waited_for():
    drawn, p = settled([0.6, 0.05], Drawing(0.05), matters=np.array([True, False]))
    assert len(drawn) == 39 and p.low[1] < 0.05 < p.high[1]


def test_a_fixed_count_has_the_usual_interval_and_nothing_borderline():
    drawn, p = settled([0.05], Drawing(0.05, 199))
    reached = int((drawn < 0.05).sum())
    assert len(drawn) == 199 and p.value == (reached + 1) / 200 and not p.borderline
    assert (p.low[0], p.high[0]) == pytest.approx(binomtest(reached, 199).proportion_ci())


def test_a_stop_at_the_first_look_has_the_usual_interval_too():
    drawn, p = settled([0.4], Drawing(0.05))
    reached = int((drawn < 0.4).sum())
    assert p.value == pytest.approx((reached + 1) / 40)
    assert (p.low[0], p.high[0]) == pytest.approx(binomtest(reached, 39).proportion_ci())


@pytest.mark.parametrize("level", [0.01, 0.05])
def test_the_interval_holds_and_only_a_pass_has_it_under_the_threshold(level):
    stops = stops_at(level)
    ways = np.arange(len(stops.planets))
    low, high = np.array([stops.interval(way, way) for way in ways]).T
    assert ((high <= level) == (ways < stops.passes)).all()
    assert ((low <= stops.p_values) & (stops.p_values <= high)).all()
    for p in np.geomspace(0.001, 0.9, 60):
        chances = stops.chances(p)
        assert chances.sum() == pytest.approx(1)
        assert chances[p < low].sum() <= 0.025 and chances[p > high].sum() <= 0.025


@pytest.mark.parametrize(("level", "most_reached"), [(0.01, 2), (0.05, 32), (0.1, 75)])
def test_false_alarms_and_power_are_those_of_999_planets(level, most_reached):
    """A 99% interval on 999 is under the threshold up to ``most_reached``.

    The true p of a finding is u ** steepness, for a uniform u. That of chance is u itself.
    """
    stops = stops_at(level)
    evenly = (np.arange(4000) + 0.5) / 4000
    for steepness in (1, 2, 5):
        shares = evenly[evenly**steepness < 2 * level]
        passed = sum(stops.chances(p)[: stops.passes].sum() for p in shares**steepness) / 4000
        fixed = binom.cdf(most_reached, 999, shares**steepness).sum() / 4000
        assert passed > fixed - 0.002
        assert steepness > 1 or passed < fixed + 0.0015


def test_a_result_on_the_threshold_takes_under_a_third_of_the_planets():
    stops = stops_at(0.05)
    assert stops.chances(0.05) @ stops.planets < 999 / 3


@pytest.mark.parametrize("null", [norm, expon, cauchy, pareto(0.5)])
def test_drawn_tests_stop_as_often_as_is_stated_whatever_the_tail(null):
    """The truth is the distribution's own tail, and the draws know nothing of the sums."""
    rng, drawing, stops = np.random.default_rng(1), Drawing(0.05), stops_at(0.05)
    for true_p in (0.01, 0.035, 0.05, 0.1):
        p = drawing.p_values(null.rvs(size=(999, 500), random_state=rng) >= null.isf(true_p))
        assert ((p.low <= true_p) & (true_p <= p.high)).mean() > 0.92
        passes = (p.value <= 0.05) & ~p.borderline
        stated = stops.chances(true_p)[: stops.passes].sum()
        assert binomtest(passes.sum(), 500, stated).pvalue > 0.001


def test_planets_that_other_jobs_drew_change_nothing():
    planet = planets.illustration(0, astride=False, separation_sd=5)
    ground = planet.features, space_for(planet.features), planet.units
    chosen, field = options(AnomalyOptions, novelty__power=False), fit_nulls(*ground)
    drawn = anomaly_nulls(*ground, chosen, field).some(range(1, 160, 3), 1)
    alone, shared = (find_anomalies(*ground, chosen, 1, field, d).regions for d in (None, drawn))
    assert [(a.p_value, a.p_high) for a in alone] == [(a.p_value, a.p_high) for a in shared]
    assert alone[0].significant and alone[0].null_planets == 89 and alone[0].p_high < 0.05
