"""Identifiers, marks for no data, and positions, in tables as people and programs write them."""

import numpy as np
import pandas as pd
import pytest
from support import RADIUS_M

from terrasift import InputError
from terrasift.inputs.body import Body
from terrasift.inputs.tables.delimited import read_table, table_of
from terrasift.inputs.tables.names import read_names
from terrasift.inputs.tables.places import read_places
from terrasift.inputs.tables.samples import read_samples

MARS = Body("Mars", RADIUS_M)
RANDOM = np.random.default_rng(0)
NOISE = pd.DataFrame({"a": RANDOM.normal(size=60), "craters": RANDOM.poisson(40, 60)})
GAZETTEER = """Feature Name,Target,Diameter,Center Latitude,Center Longitude,Coordinate System
Gale,Mars,154.08,-5.37,137.81,"Planetocentric, +East, 0 - 360"
Jezero,Mars,47.52,18.41,77.69,"Planetocentric, +East, 0 - 360"
"""
ROWS = "Gale,137.81,-5.37,154.08\nJezero,77.69,18.41,47.52\n"


def features(frame, names=()):
    return read_samples(table_of(frame), None, None, list(names)).features


def saved(folder, text):
    (folder / "table.csv").write_text(text)
    return folder / "table.csv"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("id", np.delete(np.arange(1, 62), 17)),
        ("sample", np.cumsum(RANDOM.integers(1, 9, 60))),
        ("number", RANDOM.permutation(64)[:60]),
        ("OBJECTID", RANDOM.integers(0, 10**6, 60)),
    ],
)
def test_an_identifier_is_no_feature_unless_it_is_named(name, values):
    found = features(NOISE.assign(**{name: values}))
    assert list(found.values) == ["a", "craters"] and name in found.notes[0]
    assert list(features(NOISE.assign(**{name: values}), [name]).values) == [name]


@pytest.mark.parametrize("mark", [-1.7976931348623157e308, -3.4028235e38, 1e30, -9999, -32768])
def test_a_mark_for_no_data_is_missing_with_a_note(mark):
    found = features(NOISE.assign(a=NOISE["a"].where(NOISE.index != 7, mark)))
    assert np.flatnonzero(np.isnan(found.values["a"])).tolist() == [7]
    assert "taken as missing" in found.notes[0]


def test_the_same_number_among_its_like_is_a_value():
    found = features(NOISE.assign(a=np.append(RANDOM.normal(-9900, 300, 59), -9999)))
    assert found.values["a"][-1] == -9999


@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_numbers_that_would_overflow_are_refused(scale):
    with pytest.raises(InputError, match=r"column 'a'.*other units"):
        features(NOISE.assign(a=NOISE["a"] * scale))


def test_ditto_marks_swallow_no_rows(tmp_path):
    kinds = ["plain", '"', "hill", "hill", '"', "plain"]
    text = "a,b,kind\n" + "".join(f"{n},{n}.5,{kind}\n" for n, kind in enumerate(kinds))
    with pytest.raises(InputError, match=r"line 3 .* line 6"):
        read_table(saved(tmp_path, text))
    remark = 'a,b,remark\n1,2,"two\nlines"\n3,4,one\n'
    assert len(read_table(saved(tmp_path, remark)).cells) == 2


@pytest.mark.parametrize(
    "text",
    [
        GAZETTEER,
        "name,lon,lat,diameter (km)\n" + ROWS,
        "Name,Longitude (°E),Latitude (°N),Diameter [km]\n" + ROWS,
        "name,lon,lat,diameter (m)\n" + ROWS.replace("154.08", "154080").replace("47.52", "47520"),
        "Craters of Mars, second draft, May\nname,lon,lat,diameter\n" + ROWS,
    ],
)
def test_one_table_serves_as_places_and_as_names(tmp_path, text):
    names, places = (
        read_names(saved(tmp_path, text), "Mars"),
        read_places(saved(tmp_path, text), MARS),
    )
    for found in (names, places):
        np.testing.assert_allclose([found.lon, found.lat], [[137.81, 77.69], [-5.37, 18.41]])
    np.testing.assert_allclose(names.diameter_km, [154.08, 47.52])
    assert places.names == ["Gale", "Jezero"]


@pytest.mark.parametrize(
    "text",
    [
        GAZETTEER.replace("+East", "+West"),
        GAZETTEER.replace("Planetocentric", "Planetographic"),
        "name,lon (°W),lat,diameter\n" + ROWS,
        "name,west_longitude,lat,diameter\n" + ROWS,
    ],
)
def test_a_table_that_says_west_positive_is_refused(tmp_path, text):
    for read in (read_names, lambda path: read_places(path, MARS)):
        with pytest.raises(InputError, match="west-positive or planetographic"):
            read(saved(tmp_path, text))
