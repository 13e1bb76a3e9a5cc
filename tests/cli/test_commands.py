import json
import subprocess
import sys

import pytest
from shapely import box
from support import terrasift, write_map

from terrasift.cli.inspection import show
from terrasift.cli.main import _spread_lists
from terrasift.runtime.install import PIPELINE
from terrasift.settings import load, parse_assignment


def test_inspect_shows_how_mola_is_understood(data, tmp_path):
    facts = json.loads(
        terrasift(tmp_path, "inspect", data / "mars/megt90n000cb.lbl", "--json").stdout
    )
    expected = {"west": 0, "east": 360, "south": -90, "north": 90, "min_m": -8068, "max_m": 21134}
    expected |= {"radius_m": 3_396_190, "pixel_m": 14_818.7, "valid_share": 1}
    assert {name: facts[name] for name in expected} == pytest.approx(expected, abs=0.1)


def test_inspect_lists_a_maps_units(data, tmp_path):
    assert " Ave " in terrasift(tmp_path, "inspect", data / "mars/sim3292_rebuilt.gpkg").stdout


def test_init_writes_the_defaults_and_never_overwrites(tmp_path, monkeypatch):
    terrasift(tmp_path, "init")
    monkeypatch.chdir(tmp_path)
    assert load(tmp_path / "study.yaml") == load()
    (tmp_path / "study.yaml").write_text("seed: 5")
    assert "already exists" in terrasift(tmp_path, "init", ok=False).stderr
    assert (tmp_path / "study.yaml").read_text() == "seed: 5"


def test_a_glob_that_the_shell_expanded_is_all_dem():
    words = ["run", "--dem", "a.tif", "b.tif", "s.yaml", "--out", "x"]
    assert _spread_lists(words) == ["run", "--dem", "a.tif", "--dem", "b.tif", *words[4:]]


def test_text_that_the_terminal_cannot_show_is_escaped(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    write_map(tmp_path / "map.gpkg", [("Ñ", box(0, 0, 9, 9))])
    assert "\\xd1" in terrasift(tmp_path, "inspect", "map.gpkg", fresh=True).stdout


def test_inspect_takes_a_pds4_label_for_a_dem(data, capsys):
    show(data / "mars/megt90n000cb.xml", load(), as_json=True)
    assert json.loads(capsys.readouterr().out)["max_m"] == 21_134


@pytest.mark.parametrize(("typed", "name"), [("012345", "012345"), ("'007'", "007"), ("42", "42")])
def test_an_account_keeps_its_spelling(typed, name):
    assert load(overrides=[parse_assignment(f"slurm.account={typed}")])["slurm"]["account"] == name


@pytest.mark.slow
@pytest.mark.parametrize("snakefile", ["Snakefile", "workflow/Snakefile"])
def test_snakemake_with_no_target_makes_the_report(tmp_path, snakefile):
    command = [sys.executable, "-m", "snakemake", "--dry-run", "-s", PIPELINE / snakefile]
    planned = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True)
    assert "write_report" in planned.stdout
