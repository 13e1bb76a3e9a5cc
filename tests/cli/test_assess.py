import numpy as np
import pandas as pd
import pytest
from support import terrasift

from benchmarks import scenarios
from terrasift import InputError, assess

QUICK = {"clustering.k": [2, 3, 4], "novelty.replicates": 19, "novelty.power": False}


@pytest.mark.slow
def test_the_command_and_python_give_the_same_on_any_number_of_cores(tmp_path):
    table = scenarios.illustration(4, 0)
    table.to_csv(tmp_path / "rows.csv", index=False)
    words = "assess", "rows.csv", "--classes", "unit", "--set", "clustering.k=[2,3,4]"
    # A fork would wait five minutes for the command's idle workers.
    said = terrasift(tmp_path, *words, fresh=True).stdout
    assert "Cluster 3 is novel" in said and "would have shown up as a new cluster" in said
    out = tmp_path / "results"
    found = assess(
        tmp_path / "rows.csv",
        classes="unit",
        out=tmp_path / "one",
        settings={"clustering.k": [2, 3, 4]},
    )
    for name in ("novelty", "distances", "indexes", "sites", "power", "choices", "contingency"):
        assert (out / f"{name}.csv").read_bytes() == (tmp_path / f"one/{name}.csv").read_bytes()
    assert found.sites["unit"].tolist() == table["unit"].tolist()
    assert found.novelty["verdict"].tolist() == ["confirms", "confirms", "novel"]
    power = pd.read_csv(out / "power.csv")["smallest_share"]
    assert power.notna().all() and power.iloc[-1] == 0.02
    assert (out / "report/cluster-3.html").exists()


def test_a_supplied_partition_is_tested_through_a_named_stand_in():
    table = scenarios.illustration(4, 0)
    table["mine"] = np.where(table.index < 40, "odd", table["unit"])
    found = assess(table, classes="unit", clusters="mine", settings=QUICK)
    assert found.novelty["verdict"].tolist() == ["confirms", "confirms", "novel"]
    assert found.sites["given_cluster"].tolist() == table["mine"].tolist()
    assert any("stands in" in note for note in found.notes)


def test_a_partition_that_no_method_reproduces_is_never_novel():
    table = scenarios.noise("round", 4, 0)
    table["mine"] = np.arange(len(table)) % 5
    found = assess(table, classes="unit", clusters="mine", settings=QUICK)
    assert found.novelty["p_value"].isna().all() and not found.novelty["distinct"].any()
    assert set(found.novelty["verdict"]) == {"cuts_across"}


def test_constant_and_duplicate_features_give_a_note_and_a_result():
    table = scenarios.twin_classes(0).assign(same=1.0, twice=lambda t: 2 * t["x0"])
    found = assess(table, classes="unit", settings=QUICK)
    assert sorted(found.novelty["verdict"]) == ["confirms", "merges"]
    assert "twice duplicates x0" in found.notes[0] and "same" in found.notes[1]


def test_an_unknown_column_is_refused_with_those_there_are():
    with pytest.raises(InputError, match=r"no column 'kind'.*x0, x1"):
        assess(scenarios.twin_classes(0), classes="kind")
