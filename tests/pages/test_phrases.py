"""Symbols in sentences, and words that tell clusters apart."""

import pickle

import numpy as np
from markupsafe import escape

from terrasift.audit.words import mismatch_in_words
from terrasift.clusters.descriptions import describe_clusters
from terrasift.ground.terrain.feature import Feature
from terrasift.pages.text.phrases import joined, listed, phrase, symbol
from terrasift.pages.text.vocabulary import TERRAIN


def test_only_a_symbol_that_was_put_in_is_set_as_one():
    said = TERRAIN.fill("It joins {units} {names}.", names=listed([symbol("It"), symbol("<b>{0}")]))
    said = pickle.loads(pickle.dumps(joined([said, "", phrase("It is {what}.", what="<i>")])))
    assert said == "It joins units It and <b>{0}. It is <i>."
    assert escape(said) == (
        'It joins units <span class="symbol">It</span> and '
        '<span class="symbol">&lt;b&gt;{0}</span>. It is &lt;i&gt;.'
    )


def test_a_mismatch_looks_like_a_unit_only_if_that_is_likely():
    assert mismatch_in_words("A", "B", 0.62) == "A that looks like B (62% likely)"
    assert "looks like" not in mismatch_in_words("A", "B", 0.25)
    assert "only 49.9% likely" in mismatch_in_words("A", "B", 0.499)


class RoughGround:
    """Features by which every cluster but the last is just rough ground."""

    source = "dem"

    def __init__(self, **values):
        self.values = values
        self.about = {name: Feature(name, "1", name) for name in values}

    def describe(self, inside):
        return "smooth ground" if inside[-1] else "rough ground"


def test_clusters_that_read_alike_are_told_apart_by_what_was_planted():
    rng, labels = np.random.default_rng(0), np.repeat([1, 2, 3, 4], 200)
    relief, basins, tilt = rng.normal(size=(3, 800))
    ground = RoughGround(
        relief_m=relief + 2 * (labels == 1), flood_depth_m=basins + (labels == 3), tilt_deg=tilt
    )
    assert describe_clusters(ground, labels, [1, 2, 3, 4]) == {
        1: "rough ground (more relief than clusters 2 and 3)",
        2: "rough ground (less relief than cluster 1; shallower basins than cluster 3)",
        3: "rough ground (deeper basins than clusters 1 and 2)",
        4: "smooth ground",
    }
    alike = describe_clusters(RoughGround(tilt_deg=tilt), labels, [1, 2, 4])
    assert alike[1] == "rough ground (much like cluster 2)"
