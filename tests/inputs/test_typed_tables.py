"""Identifiers, marks for no data, and positions, in tables as people and programs write them."""

import numpy as np
import pandas as pd
import pytest
from support import RADIUS_M

from terrasift import InputError
from terrasift.ground.features.samples import read_samples
from terrasift.inputs.body import Body
from terrasift.inputs.tables.names import read_names
from terrasift.inputs.tables.places import read_places
from terrasift.inputs.tables.reading import read_table
from terrasift.inputs.tables.table import table_of

MARS = Body("Mars", RADIUS_M)
RANDOM = np.random.default_rng(0)
NOISE = pd.DataFrame({"a": RANDOM.normal(size=60), "craters": RANDOM.poisson(40, 60)})
GAZETTEER = """Feature Name,Target,Diameter,Center Latitude,Center Longitude,Coordinate System
Gale,Mars,154.08,-5.37,137.81,"Planetocentric, +East, 0 - 360"
Jezero,Mars,47.52,18.41,77.69,"Planetocentric, +East, 0 - 360"
"""
HEADER = "name,lon,lat,diameter\n"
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
        "name,lon (°W),lat,diameter\n" + ROWS,
        "name,west_longitude,lat,diameter\n" + ROWS,
        HEADER + ",deg W,deg N,km\n" + ROWS,
        HEADER + "Gale,137.81°W,5.37 S,1\nJezero,282.31E,18.41N,1\n",
        "# longitude_direction = west\n" + HEADER + ROWS,
        '# POSITIVE_LONGITUDE_DIRECTION = "WEST"\n' + HEADER + ROWS,
        "# Longitudes run west, as on Viking maps\n#" + HEADER + ROWS,
        "Craters (west-positive)\n" + HEADER + ROWS,
        "# Longitude: 0-360 W\n" + HEADER + ROWS,
        "name,lon (west positive; east negative),lat,diameter\n" + ROWS,
        "# lon: degrees west\n" + HEADER + ROWS,
        "# longitudes increase to the west\n" + HEADER + ROWS,
    ],
)
def test_longitudes_that_a_table_says_run_west_do(tmp_path, text):
    for found in (read_names(saved(tmp_path, text)), read_places(saved(tmp_path, text), MARS)):
        np.testing.assert_allclose([found.lon, found.lat], [[222.19, 282.31], [-5.37, 18.41]])


@pytest.mark.parametrize(
    "comment",
    [
        "Craters of West Arabia",
        "Longitudinal dunes of the degraded west",
        "West Lonar + West Arabia",
        "# in degrees w/ errors",
        "# westernmost_longitude = 0",
        "# longitudes from 20 degrees west to 140 degrees east",
        "# longitude: east positive, west negative",
        "# compiled by W. Hartmann; lon, lat in degrees",
    ],
)
def test_a_mention_of_the_west_turns_no_longitudes(tmp_path, comment):
    places = read_places(saved(tmp_path, f"{comment}\n{HEADER}{ROWS}"), MARS)
    assert places.lon == [137.81, 77.69]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GAZETTEER.replace("Planetocentric", "Planetographic"), "are planetographic"),
        (
            "# converted from west longitude to east longitude\n" + HEADER + ROWS,
            "unclear which way",
        ),
        ("# west positive\n" + GAZETTEER, "says both"),
        (HEADER + "\n" + ROWS.replace("18.41", "118.41"), "line 4 .*'lat' is 118.41"),
        (HEADER + ROWS.replace("137.81", ""), "line 2 .*'lon' is empty"),
        ("10.5,3.5,1\n11.5,3.5,2\n", "has no header"),
    ],
)
def test_positions_in_doubt_are_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_places(saved(tmp_path, text), MARS)


@pytest.mark.parametrize("units", [",deg,deg,km", "-,(°E),(°N),[km]", "text,degrees,degrees,km"])
def test_a_row_of_units_is_read_as_units(tmp_path, units):
    metres = ROWS.replace("154.08", "154080").replace("47.52", "47520")
    names = read_names(saved(tmp_path, f"{HEADER}{units.replace('km', 'm')}\n{metres}"))
    assert names.diameter_km.tolist() == [154.08, 47.52]


def test_a_first_row_of_mistakes_is_not_taken_for_units(tmp_path):
    with pytest.raises(InputError, match="line 2 has 'unknown'"):
        read_places(saved(tmp_path, HEADER + "Eddie,unknown,unknown,\n" + ROWS), MARS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_text_is_read_in_the_encodings_that_windows_saves(tmp_path, encoding):
    text = "name,lon (°E),lat\r\nSmå Gröp,1,2\r\n“Œ”,3,4\r\n"
    (tmp_path / "table.csv").write_bytes(text.encode(encoding))
    assert read_places(tmp_path / "table.csv", MARS).names == ["Små Gröp", "“Œ”"]
