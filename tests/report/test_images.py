"""Images on a report's map and beside its relief, against the colours that were painted."""

import base64
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from browsing import PIXEL, check_fit, point_at, settle
from PIL import Image
from rasterio import Affine
from support import pixel_centres, write_raster

from terrasift import InputError
from terrasift.cli.checks import _check_images
from terrasift.inputs.coordinates import directions
from terrasift.inputs.images import open_images
from terrasift.pages.maps.image_tiles import draw_images
from terrasift.report.options import ReportOptions
from terrasift.report.writing import write_report
from terrasift.runtime.options import options_from


def painted(lon, lat):
    return 127.5 + 120 * directions(lon, lat)


def test_images_show_their_own_ground_on_the_map_and_in_the_galleries(
    demo_run, stored, visit, tmp_path
):
    found, plan = stored(demo_run)
    crs = plan.layout.body.crs().to_wkt()
    colours = np.moveaxis(painted(*pixel_centres(180)), -1, 0).astype("uint8")
    whole = write_raster(tmp_path / "colour.tif", colours, crs=crs)
    # Stripes of a twentieth of a degree, which the coarsest tiles cannot show.
    stripes = np.tile(np.repeat(np.array([30, 220], "uint8"), 5), (200, 20))
    fine = write_raster(tmp_path / "fine.tif", stripes, Affine(0.01, 0, 20, 0, -0.01, 2), crs)
    images = open_images([whole, fine], plan.layout.body)
    draw_images(found.features, images, 8, tmp_path / "images")
    assert len(list(tmp_path.rglob("*-image-2-*"))) < 20
    options = options_from(ReportOptions, found.record["settings"])
    options = replace(options, images=(str(whole), str(fine)))
    folder = tmp_path / "report"
    write_report(found, options, plan, folder / "index.html", images=tmp_path / "images")

    page = visit(folder / "index.html", address="#map&layer=image-1")
    for view, places in {
        "global": [(47, 12), (-100, -40)],
        "far": [(179, 8), (181, -20), (100, 45)],
        "south": [(15, -73)],
    }.items():
        page.select_option(".map .view", view)
        for place in places:
            drawn = page.evaluate(PIXEL, point_at(page, *place))
            assert drawn == pytest.approx(painted(*place), abs=8), (view, place)
    page.evaluate("location.hash = '#map&layer=image-2&at=21,1,1'")
    dark, light = (page.evaluate(PIXEL, point_at(page, lon, 1.03))[0] for lon in (21.025, 21.075))
    assert dark < 70 and light > 180

    page = visit(folder / "cluster-1.html")
    for panel in page.locator(".gallery svg[data-panel]").all():
        north, side, east = re.search(
            r"([\d.]+)°([NS]) ([\d.]+)°E", panel.get_attribute("aria-label")
        ).groups()
        address = panel.locator("image").nth(1).get_attribute("xlink:href")
        picture = np.array(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))))
        lat = float(north) * (-1 if side == "S" else 1)
        middle = len(picture) // 2
        assert picture[middle, middle] == pytest.approx(painted(float(east), lat), abs=6)
        assert picture[0, middle, 2] >= picture[-1, middle, 2] - 2
    page.get_by_text("See its outline on the image").click()
    settle(page)
    assert "Outline of cluster 1" in page.inner_text(".key")
    check_fit(page)

    north = replace(plan.tiles[0].placement, height=10)
    with pytest.raises(InputError, match="none of the DEM"):
        _check_images((str(fine),), replace(plan, tiles=[replace(plan.tiles[0], placement=north)]))


def test_a_report_without_images_has_no_trace_of_them(demo_run):
    assert not list(demo_run.glob("report/*/map/*image*"))
    assert not any("paired" in path.read_text() for path in demo_run.glob("report/*.html"))
