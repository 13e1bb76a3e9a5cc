import numpy as np
import pytest

from terrasift.novelty.nulls.settling import plain_p_value
from terrasift.novelty.options import ThresholdOptions
from terrasift.novelty.verdicts.rules import Overlap, verdict
from terrasift.novelty.verdicts.separation import separation
from terrasift.novelty.verdicts.significance import critical_values, reaches

LIMITS = ThresholdOptions(stability=0.5, confirms=0.7, subdivides=0.8, merges=0.7, p_value=0.05)


@pytest.mark.parametrize(
    ("shared", "sites", "stability", "p_value", "expected"),
    [
        ([10, 0, 0], 10, 1, 0.01, "too_small"),
        ([100, 0, 0], 100, 0.49, 0.01, "unstable"),
        ([70, 30, 0], 100, 0.5, 0.01, "confirms"),
        ([69, 0, 0], 69, 1, 0.01, "subdivides"),
        ([70, 20, 0], 101, 1, 1, "cuts_across"),  # Its sites without a unit count too.
        ([20, 20, 0], 100, 1, 1, ""),
        ([20, 20, 0], 100, 1, 0.01, "novel"),
        ([80, 80, 20], 180, 1, 0.01, "merges"),
        ([30, 30, 30], 90, 1, 0.05, "novel"),
        ([30, 30, 30], 90, 1, 0.051, "cuts_across"),
        ([30, 30, 30], 90, np.nan, np.nan, "cuts_across"),
    ],
)
def test_the_first_verdict_that_holds(shared, sites, stability, p_value, expected):
    overlap = Overlap(np.array(shared), sites, np.array([100, 100, 300]), 600)
    assert verdict(overlap, 20, stability, p_value <= 0.05, LIMITS) == expected


def test_a_huge_cluster_does_not_confirm_a_huge_unit_by_size_alone():
    overlap = Overlap(np.array([810, 90]), 900, np.array([900, 100]), 1000)
    assert verdict(overlap, 20, 1, False, LIMITS) != "confirms"


@pytest.mark.parametrize(("sites", "expected"), [(1000, ""), (800, "subdivides")])
def test_nothing_cuts_across_the_only_unit(sites, expected):
    assert (
        verdict(Overlap(np.array([sites]), sites, np.array([1000]), 1000), 20, 1, False, LIMITS)
        == expected
    )


@pytest.mark.parametrize("share", [0.02, 0.1, 0.3])
def test_the_gap_is_the_planted_one_whatever_share_of_its_unit_a_terrain_is(share):
    x = np.random.default_rng(0).normal(size=(20_000, 4))
    planted = (np.arange(len(x)) < share * len(x)).astype(int)
    found = separation(x + 2 * planted[:, None], planted, np.zeros(len(x), int), 20)
    assert found.gap_sd[1] == pytest.approx(4, rel=0.06)


@pytest.mark.parametrize("shape", ["normal", "uniform"])
@pytest.mark.parametrize("share", [0.03, 0.2, 0.5, 0.8])
def test_a_piece_cut_from_a_unit_scores_about_one_at_most(shape, share):
    x = getattr(np.random.default_rng(0), shape)(size=(20_000, 3))
    piece = (x[:, 0] > np.quantile(x[:, 0], 1 - share)).astype(int)
    assert separation(x, piece, np.zeros(len(x), int), 20).statistic.max() < 1.05


def test_p_values_agree_with_the_critical_value():
    maxima = np.arange(39.0)[:, None].repeat(2, axis=1)
    found = plain_p_value(reaches(np.array([40, 37.5, 37, np.nan]), np.ones(4, bool), maxima))
    np.testing.assert_array_equal(found, [0.025, 0.05, 0.075, np.nan])
    assert critical_values(maxima, 0.05).tolist() == [37, 37]
