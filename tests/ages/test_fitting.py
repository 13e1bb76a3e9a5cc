"""From a count to an age. Every count here is synthetic."""

import numpy as np
import pytest

from benchmarks.ages import planted, planted_diameters
from terrasift.ages.chronology import MARS, MOON, count_interval
from terrasift.ages.fitting import Count, fit_count, fit_of
from terrasift.ages.legend import legend_epochs

# What craterstats 3.2.1 gives for so many craters on so many km², between two diameters: the
# median age and its 95% interval.
CRATERSTATS = [
    (MARS, 5, 20_000, (1, 362), [0.5796, 0.2251, 1.193]),
    (MARS, 40, 100_000, (1, 5), [0.8542, 0.6278, 1.162]),
    (MARS, 300, 200_000, (1, 362), [2.972, 2.71, 3.163]),
    (MARS, 120, 500_000, (5, 362), [3.742, 3.707, 3.774]),
    (MARS, 3680, 14_600_000, (16, 362), [3.976, 3.971, 3.981]),
    (MOON, 12, 1_000_000, (5, 300), [1.088, 0.5947, 1.801]),
    (MOON, 400, 3_000_000, (5, 20), [3.718, 3.699, 3.737]),
    (MOON, 900, 10_000_000, (20, 300), [3.921, 3.911, 3.931]),
]


@pytest.mark.parametrize(("chronology", "craters", "area_km2", "sizes", "theirs"), CRATERSTATS)
def test_ages_are_those_of_craterstats(chronology, craters, area_km2, sizes, theirs):
    fit = fit_of(craters, area_km2, *sizes, chronology)
    assert [fit.age_ga, fit.low_ga, fit.high_ga] == pytest.approx(theirs, rel=0.01)


def test_the_epochs_of_mars_begin_where_craterstats_has_them():
    assert MARS.boundaries_ga == pytest.approx(
        [0.3282, 1.231, 3.373, 3.606, 3.709, 3.829, 3.941], rel=0.003
    )


def test_a_count_has_the_exact_poisson_interval():
    assert count_interval(0) == pytest.approx((0, -np.log(0.025)))
    assert count_interval(10) == pytest.approx((4.795, 18.390), abs=1e-3)


@pytest.mark.parametrize("chronology", [MARS, MOON], ids=["Mars", "Moon"])
@pytest.mark.parametrize("craters", [3, 30, 1000])
def test_planted_ages_are_recovered_and_held_by_their_intervals(chronology, craters):
    held, ratio = planted(chronology, craters, surfaces=100, seed=craters)
    assert held >= 90
    assert craters == 3 or ratio == pytest.approx(1, abs=0.04)


def test_too_few_craters_give_only_a_bound():
    fit = fit_count(Count(np.array([]), 10_000, 1), MARS)[0]
    assert np.isnan([fit.age_ga, fit.low_ga]).all()
    assert fit.high_ga == pytest.approx(-np.log(0.025) / 10_000 / 4.875e-4, rel=1e-3)


def resurfaced(base_ga, cover_ga, buried_km):
    """Ground whose craters up to some size were all erased, and then gathered anew."""
    rng = np.random.default_rng(1)
    base, cover = (planted_diameters(MARS, age, 3e6, 1, rng) for age in (base_ga, cover_ga))
    return Count(np.sort([*base[base >= buried_km], *cover[cover < buried_km]]), 3e6, 1)


def test_young_lava_is_dated_by_its_small_craters_and_the_large_ones_are_reported():
    fit, smaller, larger = fit_count(resurfaced(3.45, 0.5, 5), MARS)
    assert (fit.from_km, fit.to_km, smaller) == (1, 5, None)
    assert fit.age_ga == pytest.approx(0.5, rel=0.1)
    assert larger.age_ga == pytest.approx(3.45, abs=0.06)


def test_old_ground_is_dated_by_its_large_craters_and_the_small_ones_are_reported():
    fit, smaller, larger = fit_count(resurfaced(4.0, 3.6, 16), MARS)
    assert (fit.from_km, larger) == (16, None)
    assert [fit.age_ga, smaller.age_ga] == pytest.approx([4.0, 3.6], abs=0.02)


def test_secondaries_are_left_out():
    rng = np.random.default_rng(2)
    diameters = [*planted_diameters(MARS, 2, 5e6, 1, rng), *rng.uniform(1, 2, 20_000)]
    fit, smaller, _ = fit_count(Count(np.sort(diameters), 5e6, 1), MARS)
    assert fit.low_ga < 2 < fit.high_ga < smaller.age_ga


@pytest.mark.parametrize(
    ("age", "chronology", "epochs"),
    [
        ("Late Hesperian", MARS, range(3, 4)),
        ("Noachian", MARS, range(5, 8)),
        ("Early to Middle Noachian", MARS, range(6, 8)),
        ("Amazonian and Hesperian", MARS, range(5)),
        ("Upper Imbrian", MOON, range(2, 3)),
        ("pre-Nectarian", MOON, range(5, 6)),
        ("Jurassic", MARS, None),
    ],
)
def test_a_legends_age_is_read_as_epochs(age, chronology, epochs):
    assert legend_epochs(age, chronology) == epochs
