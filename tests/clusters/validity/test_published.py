"""Every published value, for an index that terrasift offers."""

import re

import numpy as np
import pandas as pd
import pytest

from terrasift.clusters.methods import Recipe
from terrasift.clusters.mixture import Mixture
from terrasift.clusters.procedure import Rows
from terrasift.clusters.sweep import fit_partition
from terrasift.clusters.validity.external import external_indexes
from terrasift.clusters.validity.internal import score

NOT_OFFERED = {"C_index", "McClain_Rao", "PBM", "Ray_Turi", "Trace_W", "Xie_Beni", "Connectivity"}
STRUCTURES = {"VVV": "full", "EEE": "tied", "VVI": "diagonal", "VII": "spherical"}


def ours(table, row):
    """Our value and its tolerance."""
    x = table.filter(regex=r"^(x|M|NC)\d").to_numpy(float)
    if model := re.match(r"GMM (\w+) .*k=(\d)", row.partition):
        rule = fit_partition(Rows.of(x), Recipe("gmm", int(model[2]), STRUCTURES[model[1]]), 0).rule
        return -Mixture(**rule).bic(x), 0.01
    name = row.name.lower().replace("folkes", "fowlkes")
    if row.partition == "p2 vs p3":
        return external_indexes(table["p2"].to_numpy(), table["p3"].to_numpy())[name], 1e-6
    value = score(x, table[row.partition].to_numpy(), [name])[name]
    return value, 5e-5 if "clvalid" in row.dataset else 1e-9 * value


def test_published_values_are_reproduced(data):
    rows = pd.read_csv(data / "tables/published_values.csv").rename(columns={"index": "name"})
    rows = rows[~rows["name"].isin(NOT_OFFERED)]
    assert len(rows) == 31
    for row in rows.itertuples():
        value, tolerance = ours(pd.read_csv(data / "tables" / row.dataset), row)
        expected = row.recomputed if "DO NOT USE" in str(row.note) else row.published
        assert value == pytest.approx(expected, abs=tolerance), row


def test_doms_measure_of_a_worked_case():
    found = external_indexes(np.array([0, 0, 0, 1, 1, 1]), np.array([0, 0, 1, 1, 2, 2]))
    assert found["dom"] == pytest.approx(1.4040425)
