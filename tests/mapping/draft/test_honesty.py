"""What a draft says of itself is true, and it says nothing that its labels cannot support."""

import re

import numpy as np
import pytest
import shapely
from drafting import belt, drafted, labelled, scattered, units_at
from scipy.spatial import KDTree

from terrasift.mapping.draft.words import against_nearest, headline


def patches(lon, lat):
    """Five units that the terrain does not show."""
    return np.array([*"abcde"])[(2 * np.sin(2 * lon) + 2 * np.cos(2.5 * lat) + 4).astype(int) % 5]


def test_one_polygon_for_each_unit_gives_no_accuracy(study):
    boxes = [shapely.box(west, 44, west + 0.8, 45) for west in (10.2, 11.6, 13)]
    draft = drafted(study, list(zip(["Ap", "Hr", "Nc"], boxes, strict=True)))
    figures = ["accuracy", "accuracy_low", "accuracy_high", "probability"]
    assert draft.units[figures].isna().all(axis=None)
    assert "no accuracy is given" in headline(draft) and not against_nearest(draft)


@pytest.mark.parametrize("truth", [belt, patches])
def test_the_figures_of_the_draft_and_of_the_nearest_label_are_true(study, truth):
    given, places = scattered(250, 2), scattered(4000, 3)
    south = shapely.box(10, 43, 14, 46)
    draft = drafted(study, labelled(given, truth), boundary=south)
    is_right = units_at(draft, places) == truth(*places.T)
    nearest = KDTree(given * (0.7, 1)).query(places * (0.7, 1))[1]
    by_nearest = np.mean(truth(*given[nearest].T) == truth(*places.T))
    assert draft.expected[0] == pytest.approx(is_right.mean(), abs=0.06)
    said = [int(n) / 100 for n in re.findall(r"(\d+)(?:\.\d)?%", against_nearest(draft))]
    assert said == pytest.approx([is_right.mean(), by_nearest], abs=0.08)
    assert truth is belt or "could be chance" in against_nearest(draft)
    units = draft.units.set_index("unit")
    found = [is_right[truth(*places.T) == unit].mean() for unit in units.index]
    assert ((units["accuracy_low"] <= found) & (found <= units["accuracy_high"])).mean() >= 0.8
    assert (units["accuracy_high"] > units["accuracy_low"]).all()
    assert len(draft.doubted) < 0.03 * len(given)


def test_a_slip_is_listed_for_checking(study):
    labels = labelled(scattered(100, 0), belt)
    assert drafted(study, [("Nc", shapely.Point(10.6, 44.5)), *labels]).doubted[
        "feature"
    ].tolist() == [0]
