"""Null planets that reach a statistic with a known chance, drawn until that is settled."""

import numpy as np
import pytest
from scipy.stats import binom, binomtest

from benchmarks import planets
from benchmarks.studies import options, space_for
from terrasift.novelty.anomalies.finding import anomaly_nulls, find_anomalies
from terrasift.novelty.nulls.fitting import fit_nulls
from terrasift.novelty.nulls.settling import LOOKS, Drawing
from terrasift.novelty.options import AnomalyOptions
from terrasift.runtime.replicates import Replicates

UNIFORM = Replicates(np.random.Generator.random, (), 999, [0])


def settled(chances, drawing, **more):
    return drawing.until_settled(UNIFORM, lambda u: (u[:, None] < chances).sum(axis=0), 1, **more)


@pytest.mark.parametrize(
    ("chances", "planets", "borderline"),
    [([0.6], 39, [False]), ([0.6, 0], 119, [False, False]), ([0, 0.05], 999, [False, True])],
)
def test_drawing_stops_once_every_answer_is_settled(chances, planets, borderline):
    drawn, p = settled(chances, Drawing(0.05))
    assert len(drawn) == planets and p.borderline.tolist() == borderline
    assert ((p.low <= chances) & (chances <= p.high)).all()


def test_what_does_not_matter_is_not_waited_for():
    assert len(settled([0.6, 0.05], Drawing(0.05), matters=np.array([True, False]))[0]) == 39


def test_a_fixed_count_has_the_usual_interval_and_nothing_borderline():
    drawn, p = settled([0.05], Drawing(0.05, 199))
    reached = int((drawn < 0.05).sum())
    assert len(drawn) == 199 and p.value == (reached + 1) / 200 and not p.borderline
    assert (p.low[0], p.high[0]) == pytest.approx(binomtest(reached, 199).proportion_ci())


@pytest.mark.parametrize("chance", [0.002, 0.02, 0.05, 0.1, 0.5])
def test_the_interval_holds_at_every_look_together(chance):
    """Exactly: the chance of each count is carried from look to look, less the counts that miss."""
    holding = np.ones(1)
    for look, batch in zip(LOOKS, np.diff([0, *LOOKS]), strict=True):
        p = Drawing(0.05).p_values(np.arange(look + 1), look)
        holding = np.convolve(holding, binom.pmf(np.arange(batch + 1), batch, chance))
        holding *= (p.low <= chance) & (chance <= p.high)
    assert holding.sum() >= 0.95


def test_planets_that_other_jobs_drew_change_nothing():
    planet = planets.illustration(0, astride=False, separation_sd=5)
    ground = planet.features, space_for(planet.features), planet.units
    chosen, field = options(AnomalyOptions, novelty__power=False), fit_nulls(*ground)
    drawn = anomaly_nulls(*ground, chosen, field).some(range(1, 160, 3), 1)
    alone, shared = (find_anomalies(*ground, chosen, 1, field, d).regions for d in (None, drawn))
    assert [(a.p_value, a.p_high) for a in alone] == [(a.p_value, a.p_high) for a in shared]
    assert alone[0].significant and alone[0].null_planets == 119 and alone[0].p_high < 0.05
