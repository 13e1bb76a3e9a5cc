"""Tables and legends as people save them."""

import re

import numpy as np
import pandas as pd
import pytest

from terrasift import InputError
from terrasift.ground.features.samples import read_samples
from terrasift.inputs.maps.legend import read_legend
from terrasift.inputs.maps.unit import Unit
from terrasift.inputs.tables import numbers
from terrasift.inputs.tables.reading import read_table
from terrasift.inputs.tables.table import table_of

RELIEF = [1000.5 + 130 * i for i in range(12)]
SLOPE = [-0.25 + (i * 7 % 12) / 8 for i in range(12)]
CLASSES = ["lHl", "NA", "Hp"] * 4
CLEAN = "relief,slope,unit\n" + "".join(
    f"{a},{b},{c}\n" for a, b, c in zip(RELIEF, SLOPE, CLASSES, strict=True)
)
LEGEND = "id,Unit,UnitDesc,r,g,b\n1,NA,Old plains,255,0,16\n2,lHl,Lowland,0,0,0\n"

LAYOUTS = {
    "clean": lambda text: text,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "Excel's hint": lambda text: "sep=;\n" + text.replace(",", ";"),
    "byte-order mark": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "stray spaces": lambda text: text.replace(",", " , ").replace(" ", "\xa0"),
    "header's case": lambda text: re.sub("(?i)unit", "UNIT", text),
    "quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "empty rows": lambda text: text.replace("\n", "\n,,\n\n"),
    "empty columns": lambda text: re.sub(r"(?m)^(.+)$", r",\1,,", text),
    "title": lambda text: "Terrain of Arabia,,\nsecond draft\n\n" + text,
    "comments": lambda text: '# as of May, 5" scale\n' + text + "# end\n",
    "no units": lambda text: text.replace("\n", "\n-,-,\n", 1),
    "fenced": lambda text: f"```csv\n{text}```\n",
    "padding": lambda text: text.replace("\n", "\0\n"),
}
NUMBERS = {
    "aligned": lambda text: text.replace(",", "   "),
    "typographic minus": lambda text: text.replace("-", "\N{MINUS SIGN}"),
    "1,000.5": lambda text: re.sub(r"(?m)^(\d)([\d.]+)", r'"\1,\2"', text),
    "1.000,5": lambda text: re.sub(r"(?m)^\d", r"\g<0>.", LAYOUTS["decimal commas"](text)),
    "1 000,5": lambda text: re.sub(r"(?m)^\d", "\\g<0>\u202f", LAYOUTS["decimal commas"](text)),
}


def samples(tmp_path, text, classes="unit", features=()):
    (tmp_path / "table.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return read_samples(read_table(tmp_path / "table.csv"), classes, None, list(features))


def with_column(name, cell, text=CLEAN, separator=","):
    head, *rows = text.splitlines()
    cells = [name, *(cell(i) for i in range(len(rows)))]
    return "\n".join(map(separator.join, zip([head, *rows], cells, strict=True)))


@pytest.mark.parametrize("form", LAYOUTS | NUMBERS)
def test_a_table_gives_the_same_samples(tmp_path, form):
    found = samples(tmp_path, (LAYOUTS | NUMBERS)[form](CLEAN))
    np.testing.assert_equal(found.features.values, {"relief": RELIEF, "slope": SLOPE})
    assert (list(found.classes), found.features.notes) == (CLASSES, ())


@pytest.mark.parametrize("form", LAYOUTS)
def test_a_legend_gives_the_same_units(tmp_path, form):
    (tmp_path / "legend.csv").write_bytes(LAYOUTS[form](LEGEND).encode())
    legend = read_legend(tmp_path / "legend.csv", "Unit")
    assert legend.units == [Unit("NA", "Old plains", "#ff0010"), Unit("lHl", "Lowland", "#000000")]
    assert legend.symbols_by_id() == {1: "NA", 2: "lHl"}


@pytest.mark.parametrize("missing", ["", "NA", "#N/A", "nan"])
def test_missing_cells_stay_missing(tmp_path, missing):
    found = samples(tmp_path, CLEAN.replace("1000.5,-0.25,lHl", f"{missing},-0.25"))
    np.testing.assert_array_equal(found.features.values["relief"], [np.nan, *RELIEF[1:]])
    assert list(found.classes) == ["", *CLASSES[1:]]


def test_the_rest_of_the_table_settles_a_doubtful_comma_but_not_a_point(tmp_path):
    german = LAYOUTS["decimal commas"](CLEAN)
    found = samples(tmp_path, with_column("depth", lambda i: f"{i + 1},250", german, ";"))
    assert found.features.values["depth"][0] == 1.25
    with pytest.raises(InputError, match=r"line 2 has '1.250'.*decimals or thousands"):
        samples(tmp_path, with_column("craters", lambda i: f"{i + 1}.250", german, ";"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (with_column("n", lambda i: f'"{i + 1},250"'), "line 2 has '1,250'.*decimals or thousands"),
        (with_column("depth", lambda i: f"{i} m"), "line 2 has '0 m' in column 'depth'"),
        (with_column("slope", str), "2 columns called 'slope'"),
        (with_column("x", str, with_column("", str)), "column 4, which has no name"),
        (CLEAN.replace("1130.5", "#DIV/0!"), "line 3 has '#DIV/0!' in column 'relief'"),
        (CLEAN.replace("1130.5", "1130,5"), "line 3 has more cells"),
        (CLEAN.replace("2300.5", '"2300.5'), "after line 11 is never closed"),
        ("\n".join(CLEAN.split()[:5]), "has 4 rows"),
        (re.sub(r"(?m)^(.+),(\w+)$", r"\2,\1", CLEAN) + "Total,20586,5.25", "14 is a summary"),
        (CLEAN.replace("unit", "class"), "no column 'unit'.*relief, slope, class"),
        ("", "no rows"),
        ("1\n" * 2_200_000, "more than 2,100,000 lines"),
    ],
    ids=lambda value: "" if len(value) > 60 else None,
)
def test_an_ambiguous_or_broken_table_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        samples(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (CLEAN.replace("1130.5", "-9999"), "relief holds -9999"),
        (CLEAN.replace("Hp", "HP", 1), "HP and Hp"),
        (CLEAN.replace("relief,slope", "870.5,0.5"), "add a header"),
        (with_column("lon", str), "needs both lon and lat"),
        (with_column("day", lambda i: f"2020-01-{i + 10}"), "not used: day"),
        (with_column("n", str), "only number the rows"),
    ],
    ids=range(6),
)
def test_what_may_be_a_slip_gets_a_note(tmp_path, text, note):
    features = samples(tmp_path, text).features
    (found,) = features.notes
    assert note in found and len(features.values) == 2


def test_a_position_is_not_a_feature(tmp_path):
    with pytest.raises(InputError, match=r"'lat' .*cannot be a feature"):
        samples(tmp_path, with_column("lat", str, with_column("lon", str)), features=["lat"])


def test_a_data_frames_numbers_are_taken_as_they_are(monkeypatch):
    values = np.array([1.234, 5.678, np.nan, *np.random.default_rng(0).random(9)])
    frame = pd.DataFrame(
        {"a": values, "b": pd.array([None, *range(33, 0, -3)]), "kind": ["1,2", "3,4"] * 6}
    )
    monkeypatch.setattr(numbers, "parse", lambda *_: pytest.fail("numbers were read as text"))
    found = read_samples(table_of(frame), "kind", None, [])
    np.testing.assert_equal(found.features.values, {"a": values, "b": [np.nan, *range(33, 0, -3)]})
    assert set(found.classes) == {"1,2", "3,4"}
    with pytest.raises(InputError, match="line 3 has 'inf' in column 'a'"):
        read_samples(table_of(frame.fillna({"a": np.inf})), "kind", None, [])
