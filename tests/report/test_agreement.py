"""What the built pages say and draw, read back and set against the tables and the GIS files."""

import re

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from support import terrasift

from terrasift import open_study
from terrasift.novelty.pages.verdicts import VERDICTS
from terrasift.runtime.options import flat_settings

# The views are equal-area, so a count of pixels is an area.
DRAWN_KM2 = """async (id) => {
    const about = await load("about"), [view] = about.views, [left, right, bottom, top] = view.bounds;
    const pixel = (right - left) / 2400, height = Math.ceil((top - bottom) / pixel);
    const frame = { view, left, top, pixel, screenPixel: pixel, width: 2400, height };
    const layer = about.layers.find((each) => each.id === id), areas = {};
    const sites = cellsOf(about.sites);
    for (const value of await valuesIn(frame, layer, rowsIn(frame, sites))) {
        areas[value] = (areas[value] ?? 0) + (pixel * about.radiusKm) ** 2;
    }
    return areas;
}"""  # noqa: E501


@pytest.fixture(scope="module")
def unmapped_run(data, tmp_path_factory):
    folder, dem = tmp_path_factory.mktemp("korolev"), data / "mars/regional/korolev_128ppd.tif"
    quick = "novelty.power=false", "novelty.replicates=19", "novelty.resamples=10"
    terrasift(folder, "run", "--dem", dem, *(f"--set={each}" for each in quick))
    return folder / "results"


def km2(text):
    number, million = re.search(r"([\d,.]+)( million)? km²", text).groups()
    return float(number.replace(",", "")) * (1e6 if million else 1)


def outline_km2(out, layer, key):
    shapes = gpd.read_file(out / "clusters.gpkg", layer=layer).set_index(key)
    radius_m = shapes.crs.ellipsoid.semi_major_metre
    middle = shapes.total_bounds[[0, 2]].mean()
    return shapes.to_crs(f"+proj=cea +R={radius_m} +lon_0={middle} +over").area / 1e6


def prose_of(path):
    text = re.sub(r"(?s)<(code|script|template|svg)\b.*?</\1>", " ", path.read_text())
    return re.sub(r"""<(?:[^>"']|"[^"]*"|'[^']*')*>""", " ", text)


def check_prose(out, pages):
    settings = dict(flat_settings(open_study(out)._saved.record["settings"]))
    columns = {name for path in out.glob("*.csv") for name in pd.read_csv(path, nrows=0)}
    names = [n for n in settings if "." in n] + [n for n in columns if "_" in n]
    pattern = rf"(?<![\w.])({'|'.join(map(re.escape, names))}|--[a-z]+)(?![\w.]\w)"
    for path in pages:
        assert not re.findall(pattern, prose_of(path)), path.name


def check_study(out, visit):
    study, page = open_study(out), visit(out / "report/index.html")
    novelty, anomalies = study.novelty.set_index("cluster"), study.anomalies.set_index("anomaly")
    is_found = novelty["distinct"].any() or anomalies["significant"].any()
    assert ("unlikely to be chance" in page.inner_text(".answer")) == is_found

    outlined, drawn = outline_km2(out, "clusters", "cluster"), page.evaluate(DRAWN_KM2, "clusters")
    assert page.locator(".cards article").count() == len(novelty)
    for number, row in novelty.iterrows():
        card = page.inner_text(f".cards [data-number='{number}']")
        own = prose_of(out / f"report/cluster-{number}.html")
        assert km2(card) == km2(own) == pytest.approx(outlined[number], rel=0.006)
        assert drawn[str(number)] == pytest.approx(outlined[number], rel=0.03)
        if pd.notna(row.verdict):
            assert VERDICTS[row.verdict][0] in card
        if pd.notna(row.p_value):
            assert float(re.search(r"p-value is +([\d.]+\d)", own)[1]) == pytest.approx(
                row.p_value, abs=6e-4
            )
        assert not ("It matches" in own and re.search(r"(?i)looks like\s+no", own))

    outlined, drawn = (
        outline_km2(out, "anomalies", "anomaly"),
        page.evaluate(DRAWN_KM2, "anomalies"),
    )
    rows = page.locator("#anomalies tbody tr").all_text_contents()
    for said, (number, row) in zip(rows, anomalies.iterrows(), strict=True):
        own = prose_of(out / f"report/anomaly-{number}.html")
        assert km2(said) == km2(own) == pytest.approx(row.area_km2, rel=0.006)
        assert outlined[number] == pytest.approx(row.area_km2, rel=0.003)
        assert drawn[str(number)] == pytest.approx(row.area_km2, rel=0.05)
        assert said.strip().endswith("Yes") == row.significant == ("unlikely to be chance" in own)
        assert f"distance of  {row.distance:.1f} " in own and "It does not follow" in own

    for link in page.locator(".files a").all():
        if (name := link.get_attribute("href")).endswith(".csv"):
            assert (out / "report" / name).read_bytes() == (out / name.split("/")[-1]).read_bytes()
    check_prose(out, (out / "report").glob("*.html"))
    return page


def check_audit(out, visit):
    study, page = open_study(out), visit(out / "report/audit.html")
    outlined, drawn = (
        outline_km2(out, "mismatches", "mismatch"),
        page.evaluate(DRAWN_KM2, "mismatch"),
    )
    rows = page.locator("#mismatches tbody tr").all_text_contents()
    for said, row in zip(rows, study.mismatches.itertuples(), strict=True):
        assert km2(said) == pytest.approx(row.area_km2, rel=0.006)
        assert bool(re.search(r"only [\d.]+%", said)) == (row.probability < 0.5)
        assert outlined[row.mismatch] == pytest.approx(row.area_km2, rel=0.003)
        assert drawn[str(row.mismatch)] == pytest.approx(row.area_km2, rel=0.1)
    for path in (out / "report").glob("*.html"):
        claims = re.findall(r"looks like[^.]*?(\d+)% likely", prose_of(path))
        assert all(int(likely) >= 50 for likely in claims) and "plainly differ" not in prose_of(
            path
        )
    sites, contacts = study.sites, study.contacts
    listed = (out / "report/index.html").read_text().partition('id="anomalies"')[2]
    cells = re.findall(r'(?s)data-label="Mapped as">(.*?)</td>', listed.partition("</table>")[0])
    mapped_as = {n: re.sub("<.*?>", " ", cell).split() for n, cell in enumerate(cells, 1)}
    assert len(mapped_as) == len(study.anomalies)
    for path in (out / "report").glob("unit-*.html"):
        unit, said = re.search(r"<title>Unit (\S+):", path.read_text())[1], prose_of(path)
        own = sites[sites["unit"] == unit]
        if stated := re.search(r"(\d+)% of its sites", said):
            assert int(stated[1]) == pytest.approx(100 * (own["looks_like"] == unit).mean(), abs=1)
        touching = contacts[["unit_a", "unit_b"]].eq(unit).any(axis=1).sum()
        assert path.read_text().count('data-contact="') == touching
        linked = re.findall(r'href="anomaly-(\d+).html"', path.read_text())
        assert set(map(int, linked)) == {n for n, units in mapped_as.items() if unit in units}


def test_the_demo(demo_run, visit):
    check_study(demo_run, visit)
    check_audit(demo_run, visit)


def test_mars_whose_overview_is_short_and_whose_report_can_be_mailed(mars_run, visit):
    page = check_study(mars_run, visit)
    check_audit(mars_run, visit)
    page.set_viewport_size({"width": 1280, "height": 800})
    assert page.evaluate("document.documentElement.scrollHeight") < 3700
    # Counts of craters are repeated lines, which shrink to almost nothing in a zipped folder.
    files = [path for path in (mars_run / "report").rglob("*.*") if path.suffix != ".diam"]
    assert sum(path.stat().st_size for path in files) < 20e6


def test_a_study_with_no_map(unmapped_run, visit):
    page, novelty = check_study(unmapped_run, visit), open_study(unmapped_run).novelty
    if stated := re.search(r"(\d+) clusters, (\w+) of which", page.inner_text(".answer")):
        stable = (~novelty["verdict"].isin(["unstable", "too_small"])).sum()
        assert int(stated[1]) == len(novelty)
        assert {"all": len(novelty), "none": 0}.get(stated[2], stated[2]) in (stable, str(stable))
    for path in unmapped_run.glob("report/*.html"):
        said = prose_of(path).replace("no geologic map", "")
        assert not re.findall(
            r"(?i)\bunits?\b(?! sphere)|\bmapped\b|map says|geologic map", said
        ), path.name
        assert "two thirds" not in said or path.name == "methods.html"


def test_a_comparison(demo_run, tmp_path, visit):
    sizes = "--set=sites.size_km=85", "--set=novelty.replicates=19", "--set=novelty.power=false"
    terrasift(tmp_path, "run", "--until=clusters", *sizes)
    terrasift(tmp_path, "compare", demo_run, "results", "--out=.")
    path, table = (
        tmp_path / "comparison-report/index.html",
        pd.read_csv(tmp_path / "cluster_matches.csv"),
    )
    page = visit(path)
    assert "sites.size_km is 85" in page.inner_text("#changes")
    assert "cannot be applied" in page.inner_text("#features")
    said = page.locator("#clusters tbody td:last-child").all_inner_texts()
    assert [each.startswith("Yes") for each in said[: len(table)]] == table["survives"].tolist()
    first, second, standing = (
        np.array(page.evaluate("async (name) => [...(await load(name))]", name))
        for name in ("first", "second", "agreement")
    )
    kept = table[table["survives"]]
    drawn_same = set(zip(first[standing == 0], second[standing == 0], strict=True))
    assert drawn_same == set(zip(kept["cluster"], kept["match"], strict=True)) and drawn_same
    check_prose(demo_run, [path])
