"""What a legend says of its units, and when two spellings are one unit."""

from pathlib import Path

import geopandas as gpd
import pandas as pd
import pyogrio
import pytest
from shapely import box

from terrasift.inputs.maps.geology import open_map
from terrasift.inputs.maps.legend import read_legend
from terrasift.inputs.maps.unit import Unit, unit_symbol

COMPOSED, DECOMPOSED = "H\u00e9", "He\u0301"


def write_map(path, field, symbols):
    shapes = [box(i, 0, i + 1, 1) for i in range(len(symbols))]
    frame = gpd.GeoDataFrame({field: symbols}, geometry=shapes, crs="IAU_2015:49900")
    frame.to_file(path, layer="MapUnitPolys")
    return path


def test_the_legend_of_mars_gives_ages():
    legend = read_legend(Path(__file__).parents[2] / "resources/sim3292_legend.csv", "Unit")
    assert legend.units[1] == Unit(
        "lHl", "Late Hesperian lowland unit", "#228c22", "Late Hesperian"
    )


@pytest.mark.parametrize(
    ("header", "text"),
    [
        ("Unit,UnitDesc,Age,Description", "Smooth"),
        ("Unit,name,age,description", "Smooth"),
        ("MapUnit,Name,Age,Descriptio", "Smooth"),
        ("Unit,description,epoch,area", ""),
    ],
)
def test_a_name_is_told_from_a_description(tmp_path, header, text):
    (tmp_path / "legend.csv").write_text(f"{header}\nAp,Plains,Amazonian,Smooth\n")
    [unit] = read_legend(tmp_path / "legend.csv", "Unit").units
    assert unit == Unit("Ap", "Plains", age="Amazonian", text=text)


def test_a_gems_map_gives_its_units_their_ages_and_paragraphs(tmp_path):
    path = write_map(tmp_path / "map.gpkg", "MapUnit", ["Ap", "Hr"])
    units = {
        "MapUnit": [None, "Ap", "Hr"],
        "Name": ["Lowlands", "Plains", "Ridges"],
        "Age": [None, "Amazonian", "<Null>"],
        "Description": [None, "Smooth.\nInterpretation: lava.", None],
    }
    pyogrio.write_dataframe(pd.DataFrame(units), path, "DescriptionOfMapUnits")
    assert open_map(path).units == [
        Unit("Ap", "Plains", age="Amazonian", text="Smooth.\nInterpretation: lava."),
        Unit("Hr", "Ridges"),
    ]


def test_spellings_that_look_the_same_are_one_unit_but_case_differs(tmp_path):
    typed = [COMPOSED, DECOMPOSED, f" {DECOMPOSED}\u00a0", f"{COMPOSED}\u200b", "Hp", "hp"]
    assert set(map(unit_symbol, typed)) == {COMPOSED, "Hp", "hp"}
    legend = tmp_path / "legend.csv"
    legend.write_text(f"Unit,UnitDesc\n{DECOMPOSED},Etched\n", encoding="utf-8")
    geology = open_map(write_map(tmp_path / "map.gpkg", "Unit", typed), legend=legend)
    assert geology.units == [Unit("Hp"), Unit(COMPOSED, "Etched"), Unit("hp")]
