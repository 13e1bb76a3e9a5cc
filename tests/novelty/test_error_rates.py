"""A few seeds of each case of benchmarks/error_rates.py, which measures the rates."""

from dataclasses import replace

import pytest

from benchmarks.error_rates import CASES, OPTIONS
from benchmarks.scenarios import NOISES
from terrasift import assess

pytestmark = pytest.mark.slow
REQUIRED = (*NOISES, "correlated_field", "uniform_planet")


@pytest.mark.parametrize("name", [name for name in CASES if name.startswith("true")])
def test_planted_truths_get_their_verdicts(name):
    assert all(CASES[name].holds(seed) for seed in ((1,) if "demo" in name else (1, 2)))


@pytest.mark.parametrize("method", ["gmm", "kmeans"])
def test_structureless_data_is_seldom_distinct(method):
    kinds = tuple(f"false {kind}" for kind in REQUIRED)
    names = [name for name in CASES if name.startswith(kinds) and name.endswith(method)]
    alarms = [name for name in names if CASES[name].holds(1)]
    assert len(names) == 11
    assert len(alarms) <= 1, alarms


@pytest.mark.parametrize("option", OPTIONS)
def test_options_seldom_find_anything_in_noise(option):
    alarms = [case.holds(1) for name, case in CASES.items() if name.endswith(option)]
    assert len(alarms) == 4 and sum(alarms) <= 1


def test_the_long_tail_of_one_feature_is_no_discovery():
    # On this planet the mixture cuts off the 46 least tilted sites, 3.4 standard deviations clear.
    assert not CASES["false uniform_planet gmm"].holds(6)


def cautions_of_the_distinct(case, seed):
    found = assess(case.table(seed), classes="unit", settings=case.settings(seed)).novelty
    return found.loc[found["distinct"], "warnings"].tolist()


def test_a_chance_patch_of_correlated_ground_is_marginal():
    cautions = cautions_of_the_distinct(CASES["false correlated_field 16 kmeans"], 9)
    assert cautions and all("marginal" in keys for keys in cautions)


def test_a_narrow_gap_among_independent_rows_is_not_marginal():
    case = replace(CASES["true illustration 2"], method="kmeans")
    assert cautions_of_the_distinct(case, 1) == [""]
