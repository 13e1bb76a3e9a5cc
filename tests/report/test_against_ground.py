"""Shares, names and positions on Mars's pages and in its tables, set against the ground."""

import html
import re

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
import shapely.affinity

from terrasift import open_study
from terrasift.search.similar.find_similar import find_similar
from terrasift.study.saved_study import SavedStudy

# Outlines are smoothed within a cell, which moves a small one's shares by a point or two.
POINTS = 0.025


def prose_of(path):
    text = re.sub(r"(?s)<(script|template|svg)\b.*?</\1>", " ", path.read_text())
    text = re.sub(r"""<(?:[^>"']|"[^"]*"|'[^']*')*>""", " ", text)
    return " ".join(html.unescape(text).split())


def equal_area(shapes):
    return shapely.make_valid(
        shapely.transform(shapes, lambda xy: np.c_[xy[:, 0], np.sin(np.radians(xy[:, 1]))])
    )


@pytest.fixture(scope="module")
def overlaid(mars_run, data):
    """For a layer of outlines, by GEOS: the share of each on each unit, and that of each unit."""
    geology = gpd.read_file(data / "mars/sim3292_rebuilt.gpkg")
    mapped = equal_area(shapely.segmentize(geology.geometry.to_numpy(), 0.5))
    unit_areas = pd.Series(shapely.area(mapped)).groupby(geology["Unit"]).sum()

    def overlay(layer):
        table = gpd.read_file(mars_run / "clusters.gpkg", layer=layer)
        whole = equal_area(table.geometry.to_numpy())
        pieces, rows = shapely.get_parts(whole, return_index=True)
        piece, polygon = shapely.STRtree(mapped).query(pieces, "intersects")
        areas = pd.Series(shapely.area(shapely.intersection(pieces[piece], mapped[polygon])))
        shared = areas.groupby([rows[piece], geology["Unit"].to_numpy()[polygon]]).sum()
        shared = shared.unstack(fill_value=0)
        return table, shared.div(shapely.area(whole), axis=0), shared / unit_areas

    return overlay


def test_an_anomalys_shares_are_those_of_its_outline(mars_run, overlaid):
    table, shares, _ = overlaid("anomalies")
    listed = open_study(mars_run).anomalies
    assert len(table) > 10
    for i, row in enumerate(listed.itertuples()):
        own, said = shares.loc[i], prose_of(mars_run / f"report/anomaly-{row.anomaly}.html")
        told = re.findall(r"(\d+)% (?:of it is mapped as|is) (\w+)", said.partition("The map ")[2])
        assert told and own[told[0][1]] == pytest.approx(own.max(), abs=POINTS)
        for percent, unit in told:
            assert int(percent) / 100 == pytest.approx(own[unit], abs=POINTS)
        if pd.isna(row.lies_on_share):
            assert own.max() < 0.5 + POINTS
        else:
            assert row.lies_on_share == pytest.approx(own[row.lies_on], abs=POINTS)


def test_a_clusters_shares_are_those_of_its_outline(mars_run, overlaid):
    table, of_cluster, of_unit = overlaid("clusters")
    listed = open_study(mars_run).novelty.set_index("cluster")
    shared = pd.read_csv(mars_run / "contingency.csv").set_index(["cluster", "unit"])["area_km2"]
    for i, row in enumerate(table.itertuples()):
        own = of_cluster.loc[i]
        assert listed["lies_on"][row.cluster] == row.lies_on == own.idxmax()
        assert listed["lies_on_share"][row.cluster] == pytest.approx(own.max(), abs=0.005)
        np.testing.assert_allclose(shared[row.cluster][own.index] / row.area_km2, own, atol=0.005)
        said = prose_of(mars_run / f"report/cluster-{row.cluster}.html").partition("Of the unit")[2]
        told = re.findall(r"(\w+) \D+ (\d+)% (\d+)%", said)
        assert len(told) >= 3
        for unit, inside, held in told:
            assert int(inside) / 100 == pytest.approx(own[unit], abs=0.01)
            assert int(held) / 100 == pytest.approx(of_unit.loc[i, unit], abs=POINTS)


@pytest.mark.parametrize(
    ("layer", "key", "pages"),
    [
        ("anomalies", "anomaly", ["index", "anomaly-{}"]),
        ("mismatches", "mismatch", ["audit"]),
    ],
)
def test_a_finding_has_one_name_and_position_and_its_outline_bears_them_out(
    mars_run, data, layer, key, pages
):
    listed = pd.read_csv(mars_run / f"{layer}.csv")
    drawn = gpd.read_file(mars_run / "clusters.gpkg", layer=layer)
    names = pd.read_csv(data / "mars/iau_names.csv").query("Diameter > 0").set_index("Feature_Name")
    assert drawn["place"].tolist() == listed["place"].tolist() and listed["place"].notna().all()
    np.testing.assert_allclose(drawn["lon"] % 360, listed["lon"] % 360, atol=1e-5)
    assert shapely.intersects_xy(drawn.geometry, drawn["lon"], drawn["lat"]).all()
    for row, outline in zip(listed.itertuples(), drawn.geometry, strict=True):
        position = f"{abs(row.lat):.1f}°{'NS'[row.lat < 0]} {row.lon % 360:.1f}°E"
        for page in pages:
            said = prose_of(mars_run / f"report/{page.format(getattr(row, key))}.html")
            assert row.place[1:] in said
        assert position in said
        for name in filter(None, row.place.partition("around ")[2].split(" and ")):
            centre = names.loc[name.removesuffix(" crater")]
            lon = (centre["Center_Longitude"] + 180) % 360 - 180
            assert shapely.intersects_xy(outline, lon, centre["Center_Latitude"])


def test_a_contact_has_one_answer_on_every_page_and_in_every_table(mars_run):
    contacts = pd.read_csv(mars_run / "contacts.csv")
    words = contacts["answer"].str.capitalize().replace("Untested", "Too short to test")
    told = set()
    for path in [mars_run / "report/audit.html", *mars_run.glob("report/unit-*.html")]:
        for number, row in re.findall(r'(?s)data-contact="(\d+)">(.*?)</tr>', path.read_text()):
            assert row.rpartition("<td>")[2].partition("<")[0].strip() == words[int(number)]
            told.add(words[int(number)])
    assert len(told) == 4
    stretches = pd.read_csv(mars_run / "contact_stretches.csv").query("support == 'supported'")
    assert set(stretches.merge(contacts, on=["unit_a", "unit_b"])["answer"]) == {"yes", "weakly"}
    drawn = gpd.read_file(mars_run / "clusters.gpkg", layer="contacts")
    assert drawn["answer"].tolist() == contacts["answer"].tolist()


def test_a_match_is_said_to_be_on_a_unit_only_if_most_of_its_outline_is(mars_run, data):
    found = find_similar(SavedStudy(mars_run), ["Olympus Mons"], [], percent=4)
    geology = gpd.read_file(data / "mars/sim3292_rebuilt.gpkg")
    told = found.regions.query("unit != ''")[:12]
    assert len(told) >= 5 and (found.regions["unit"] == "").any()
    for row in told.itertuples():
        pieces = equal_area(found.outlines.shapes[found.outlines.labels == row.region])
        mapped = equal_area(geology.geometry[geology["Unit"] == row.unit].to_numpy())
        both = [shapely.affinity.translate(each, east) for each in pieces for east in (0, -360)]
        shared = shapely.area(shapely.intersection(np.array(both)[:, None], mapped)).sum()
        assert shared / shapely.area(pieces).sum() > 0.5 - 2 * POINTS
