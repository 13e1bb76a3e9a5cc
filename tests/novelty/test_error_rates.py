"""A few seeds of each case of benchmarks/error_rates.py, which measures the rates."""

import pytest

from benchmarks.error_rates import CASES, OPTIONS
from benchmarks.scenarios import NOISES

REQUIRED = (*NOISES, "correlated_field", "uniform_planet")


@pytest.mark.parametrize("name", [name for name in CASES if name.startswith("true")])
def test_planted_truths_get_their_verdicts(name):
    assert all(CASES[name].holds(seed) for seed in ((1,) if "demo" in name else (1, 2)))


@pytest.mark.parametrize("method", ["gmm", "kmeans"])
def test_structureless_data_is_seldom_distinct(method):
    names = [name for name in CASES if name.split()[1] in REQUIRED and name.endswith(method)]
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
