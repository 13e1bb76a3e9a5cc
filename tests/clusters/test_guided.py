import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.special import softmax
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from terrasift import InputError, assess
from terrasift.clusters.guided import agreement
from terrasift.clusters.methods import Recipe, assign
from terrasift.clusters.mixture import hard_state
from terrasift.clusters.procedure import Rows
from terrasift.clusters.sweep import fit_partition


def two_groupings(seed, n=1200):
    """Features with a strong and a weak grouping that are independent, along turned axes."""
    rng = np.random.default_rng(seed)
    strong, weak = rng.integers(2, size=(2, n))
    x = (
        rng.normal(size=(n, 6))
        + 10 * np.outer(strong, np.eye(6)[0])
        + 5 * np.outer(weak, np.eye(6)[1])
    )
    x = x @ np.linalg.qr(rng.normal(size=(6, 6)))[0]
    return x / x.std(axis=0), {"strong": strong, "weak": weak}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("classes", "guidance", "found"),
    [("strong", -1, "weak"), ("weak", 1, "weak"), ("weak", 0, "strong"), ("weak", -1, "strong")],
)
def test_guidance_recovers_the_weaker_grouping_on_held_out_rows(classes, guidance, found, seed):
    x, truth = two_groupings(seed)
    recipe = Recipe("guided", 2, guidance=guidance)
    rule = fit_partition(Rows.of(x[:600], truth[classes][:600]), recipe, seed).rule
    assert adjusted_rand_score(assign(rule, x[600:]), truth[found][600:]) >= 0.9


def test_no_guidance_is_the_plain_mixture():
    x, truth = two_groupings(0)
    plain, guided = (
        fit_partition(Rows.of(x, truth["weak"]), Recipe(m, 5), 0) for m in ("gmm", "guided")
    )
    np.testing.assert_array_equal(plain.labels, guided.labels)


def test_the_reward_is_nmi_and_its_slope_is_the_gradient():
    rng = np.random.default_rng(0)
    labels, classes = rng.integers(3, size=40), rng.integers(-1, 4, size=40)
    known = classes >= 0
    peer = normalized_mutual_info_score(labels[known], classes[known], average_method="geometric")
    assert agreement(hard_state(labels, 3), classes)[0] == pytest.approx(peer)
    logits = rng.normal(size=(3, 40))
    shares = softmax(logits, axis=0)
    slope = agreement(shares, classes)[1]
    numeric = approx_fprime(
        logits.ravel(), lambda v: agreement(softmax(v.reshape(3, 40), axis=0), classes)[0], 1e-6
    )
    ours = shares * (slope - (shares * slope).sum(axis=0)) / 40
    np.testing.assert_allclose(ours.ravel(), numeric, atol=1e-7)


@pytest.mark.parametrize(
    ("classes", "guidance", "word"), [("strong", -1, "Disagreement"), ("weak", 1, "Agreement")]
)
def test_a_study_chooses_k_and_says_what_was_asked_for(classes, guidance, word):
    x, truth = two_groupings(0, 500)
    table = pd.DataFrame(x).assign(unit=truth[classes])
    settings = {"clustering.methods": ["guided"], "clustering.guidance": guidance}
    settings |= {"clustering.k": [2, 3, 4], "novelty.replicates": 3, "novelty.power": False}
    found = assess(table, classes="unit", settings=settings)
    assert adjusted_rand_score(found.sites["cluster"], truth["weak"]) >= 0.9
    assert found.novelty["stability"].min() > 0.9
    assert any(note.startswith(f"{word} with the map was asked for") for note in found.notes)
    with pytest.raises(InputError, match="nothing to be guided by"):
        assess(table, settings=settings)
