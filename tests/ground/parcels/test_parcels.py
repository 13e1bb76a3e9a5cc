"""Parcels of synthetic ground."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from rasterio import Affine
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from support import RADIUS_M, pixel_centres, uniform_planet, write_part, write_raster

from benchmarks.raster_parcels import cut_raster, sides_on_raster
from benchmarks.studies import measured, options, parcels_for
from terrasift.errors import InputError
from terrasift.ground.options import ParcelOptions, PlanOptions
from terrasift.ground.parcels import layout
from terrasift.ground.parcels.cut_parcels import cut_block
from terrasift.ground.parcels.descriptors import Family, describe
from terrasift.ground.parcels.merge_parcels import merge_parcels
from terrasift.ground.parcels.plan_parcels import blocks_by_content, plan_parcels
from terrasift.ground.parcels.sides import sides_on_sphere, touching
from terrasift.ground.parcels.superpixels import despeckled
from terrasift.ground.sites.plan import Layout
from terrasift.ground.sites.plan_sites import plan_sites
from terrasift.inputs.body import Body
from terrasift.inputs.coordinates import directions
from terrasift.study.saved_study import SavedStudy

ROWS = 240
PIXEL_DEG = 180 / ROWS
LON, LAT = pixel_centres(ROWS)
# A disc that holds the north pole and crosses the seam.
CENTRE, DISC_DEG = directions(np.array(10), np.array(60)), 42


def parcels_of(dem, **given):
    plan, cutting = (
        plan_sites(options(PlanOptions, dem=dem, **given)),
        options(ParcelOptions, **given),
    )
    blocks = [cut_block(plan, block, cutting) for block in plan_parcels(plan, cutting)]
    return merge_parcels(blocks, plan, cutting)


def off_the_rim_deg(lon, lat):
    return np.degrees(np.arccos(directions(lon, lat) @ CENTRE)) - DISC_DEG


def rim_error_px(parcels, is_inside):
    """The ground on the wrong side of the disc's rim, as a mean width."""
    wrong = is_inside[parcels.rows_at(LON, LAT)] != (off_the_rim_deg(LON, LAT) < 0)
    rim_px = 360 * np.sin(np.radians(DISC_DEG)) / PIXEL_DEG
    return (wrong * np.cos(np.radians(LAT))).sum() / rim_px


def seeds_at(parcels, lon, lat):
    """A name for the parcel under each point that does not depend on the others."""
    return (parcels.lon * 1000 + parcels.lat)[parcels.rows_at(lon, lat)]


@pytest.fixture(scope="module")
def heights():
    return uniform_planet(ROWS, longest_px=12).astype("float32")


@pytest.fixture(scope="module")
def dem(heights, tmp_path_factory):
    return write_raster(tmp_path_factory.mktemp("parcels") / "dem.tif", heights)


@pytest.fixture(scope="module")
def whole(dem):
    return parcels_of(dem)


def test_connected_parcels_tile_the_sphere(whole):
    cells, parcel = whole.ground.cells()
    assert np.array_equal(cells, np.arange(whole.ground.grid.starts[-1]))
    assert whole.area_km2.sum() == pytest.approx(4 * np.pi * (RADIUS_M / 1000) ** 2)
    assert np.array_equal(whole.rows_at(whole.lon - 360, whole.lat), np.arange(len(whole)))
    sides = sides_on_sphere(whole.ground.grid, cells)
    cell, side = np.nonzero((sides >= 0) & (parcel[sides] == parcel[:, None]))
    joined = coo_array((np.ones(len(cell)), (cell, sides[cell, side])), (len(cells),) * 2)
    assert connected_components(joined, directed=False)[0] == len(whole)
    assert np.array_equal(whole.neighbours, touching(sides, parcel))
    assert whole.overlap_km2.sum(axis=1) == pytest.approx(whole.area_km2, rel=1e-5)
    assert (whole.site == whole.sites.rows_at(whole.lon, whole.lat)).mean() > 0.85


def test_the_tiling_changes_nothing(whole, heights, tmp_path):
    tiles = [
        write_part(tmp_path / f"{i}{j}.tif", heights, rows, columns, shift)
        for i, rows in enumerate([slice(101, ROWS), slice(0, 101)])
        for j, (columns, shift) in enumerate([(slice(313, 2 * ROWS), -360), (slice(0, 313), 0)])
    ]
    tiled = parcels_of(tiles)
    assert np.array_equal(tiled.ground.cells(), whole.ground.cells())
    for name, values in whole.own.items():
        assert tiled.own[name] == pytest.approx(values, abs=1e-3), name


def test_the_edges_of_jobs_do_not_show(whole, dem, monkeypatch):
    monkeypatch.setattr(layout, "BLOCK_CELLS", 70)
    divided = parcels_of(dem)
    assert np.array_equal(divided.ground.cells(), whole.ground.cells())
    assert np.array_equal(divided.neighbours, whole.neighbours)
    for name, values in whole.own.items():
        assert divided.own[name] == pytest.approx(values, abs=1e-4), name


def test_a_new_tile_changes_only_the_parcels_near_it(heights, tmp_path):
    old = write_part(tmp_path / "old.tif", heights, slice(80, 160), slice(0, 280))
    new = write_part(tmp_path / "new.tif", heights, slice(80, 160), slice(280, 320))
    before, after = parcels_of([old]), parcels_of([old, new])
    far = (np.abs(LAT) < 28) & (LON > 2) & (210 - 6 * before.ground.grid.size_deg * 6 > LON)
    assert np.array_equal(*(seeds_at(each, LON[far], LAT[far]) for each in (before, after)))


def test_a_new_tile_repeats_only_the_jobs_near_it(heights, tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "BLOCK_CELLS", 50)
    old, new = (
        write_raster(tmp_path / f"{west}.tif", heights, Affine(0.01, 0, west, 0, -0.01, 1))
        for west in (0, 4.8)
    )
    jobs = [
        set(
            blocks_by_content(
                plan_sites(options(PlanOptions, dem=t)), options(ParcelOptions), "", str
            )
        )
        for t in ([old], [old, new])
    ]
    assert len(jobs[0]) / 2 < len(jobs[0] & jobs[1]) < len(jobs[0])


def test_gaps_and_ground_outside_the_region_have_no_parcels(heights, tmp_path):
    gap = np.hypot(LON - 20, LAT) < 12
    dem = write_raster(tmp_path / "dem.tif", np.where(gap, np.nan, heights))
    parcels = parcels_of(dem, region=[-60, -50, 70, 50])
    assert (parcels.rows_at(np.array([20, 28, 75, 0]), np.array([0, 0, 0, 55])) == -1).all()
    assert (parcels.rows_at(np.array([35, -58, 0]), np.array([0, 0, 48])) >= 0).all()
    assert np.isfinite(describe(parcels).matrix()).all()


def test_labels_of_sites_settle_on_a_change_of_roughness(heights, tmp_path):
    rough = np.where(off_the_rim_deg(LON, LAT) < 0, 4, 1).astype("float32")
    parcels = parcels_of(write_raster(tmp_path / "dem.tif", heights * rough))
    labels = (off_the_rim_deg(parcels.sites.lon, parcels.sites.lat) < 0).astype(int)
    assert rim_error_px(parcels.sites, labels) > 4
    assert rim_error_px(parcels, parcels.carry(labels)) < 1.5


@pytest.mark.parametrize(("step", "is_followed"), [(1, True), (10, False)])
def test_only_a_fine_layer_draws_edges(whole, dem, tmp_path, step, is_followed):
    albedo = np.where(off_the_rim_deg(LON, LAT) < 0, 0.3, 0.1)[::step, ::step].astype("float32")
    parcels = parcels_of(
        dem, layers=[{"name": "a", "path": write_raster(tmp_path / "a.tif", albedo)}]
    )
    assert np.quantile(parcels.measures["a_mean"], [0.1, 0.95]) == pytest.approx([0.1, 0.3])
    assert np.array_equal(parcels.ground.cells(), whole.ground.cells()) != is_followed
    if is_followed:
        labels = (off_the_rim_deg(parcels.sites.lon, parcels.sites.lat) < 0).astype(int)
        assert rim_error_px(parcels, parcels.carry(labels)) < 1


def test_a_label_of_one_site_keeps_about_its_area_and_its_place(whole):
    labels, chosen = np.full(len(whole.sites.sites), -1), np.arange(5, len(whole.sites.sites), 17)
    labels[chosen] = np.arange(len(chosen))
    found = whole.carry(labels)
    held = np.flatnonzero(found >= 0)
    areas = np.bincount(found[held], whole.area_km2[held]) / whole.sites.grid.area_km2
    assert len(areas) == len(chosen) and areas.min() > 0.55 and 0.6 < np.median(areas) < 1.3
    centres = directions(whole.sites.lon, whole.sites.lat)[chosen[found[held]]]
    assert np.linalg.norm(whole.points[held] - centres, axis=1).max() < 2 * np.radians(
        whole.sites.size_deg
    )


@pytest.mark.parametrize("site_px", [24, 72])
def test_descriptors_know_a_tilt_ridges_and_hills(tmp_path, site_px):
    side, pixel_m = 14 * site_px, 100
    step, scale = np.degrees(pixel_m / RADIUS_M), site_px / 24
    y, x = np.indices((side, side)) / scale
    hills = np.random.default_rng(0).random((side, side)) < 0.02 / scale**2
    found = {}
    for name, heights in {
        "tilt": np.tan(np.radians(5)) * pixel_m * scale * (0.6 * x + 0.8 * y),
        "ridges": 30 * np.sin((x + y) / 1.5),
        "hills": ndimage.gaussian_filter(hills * 900 * scale**2, scale),
    }.items():
        dem = write_raster(tmp_path / f"{name}.tif", heights, Affine(step, 0, 1, 0, -step, 1))
        parcels = parcels_of(dem, sites__size_km=site_px * pixel_m / 1000)
        found[name] = {n: np.median(v) for n, v in (parcels.own | parcels.measures).items()}
    assert found["tilt"]["slope_deg"] == pytest.approx(5, abs=0.01)
    assert found["tilt"]["roughness_m"] < 0.5
    assert found["ridges"]["band2_grain"] > 0.95 > 0.4 > found["hills"]["band2_grain"]
    assert found["hills"]["band2_skew"] > 0.7 > 0.1 > abs(found["ridges"]["band2_skew"])


def test_surroundings_of_even_ground_are_even_and_a_gap_stays_a_gap(whole):
    values = np.where(whole.lat > 30, np.nan, 7).astype("float32")
    found = describe(replace(whole, own={"a": values})).matrix()
    assert found == pytest.approx(np.tile(values[:, None], 4), rel=1e-4, nan_ok=True)


@pytest.mark.parametrize("name", ["band1", "log_slope", "relative_height", "height"])
def test_a_layer_counts_the_same_whatever_it_is_called(whole, name):
    own = whole.own | {f"{name}_level": whole.lat, "albedo_level": whole.lat}
    table = describe(replace(whole, own=own))
    layers = table.where(lambda column: column.family is Family.LAYER)
    assert {column.measure for column in layers.columns} == {f"{name}_level", "albedo_level"}
    assert len(set(layers.weights)) == 1


def test_a_column_is_the_same_whichever_others_are_taken(whole):
    table = describe(whole)
    some = table.columns[3::7]
    assert np.array_equal(table.where(some.__contains__).matrix(), table.matrix()[:, 3::7])


def test_the_median_filter_is_scipys():
    values = np.random.default_rng(0).normal(size=(9, 13)).astype("float32")
    found = despeckled(values.reshape(-1, 1), sides_on_raster(np.ones(values.shape, bool)))
    assert np.array_equal(found.ravel(), ndimage.median_filter(values, 3, mode="nearest").ravel())


def test_hardly_a_parcel_of_a_raster_crosses_a_plain_edge():
    y, x = np.indices((60, 80))
    side = y > 30 + 12 * np.sin(x / 9)
    values = np.where(x % 40 == 7, np.nan, 4 * side)[..., None].astype("float32")
    labels = cut_raster(values, 6)
    assert np.array_equal(labels < 0, np.isnan(values[..., 0]))
    assert 100 < len(np.unique((2 * labels + side)[labels >= 0])) < 1.03 * (labels.max() + 1)


def test_a_size_is_refused_or_raised_to_stay_within_the_limits():
    sites = Layout(Body("Mars", RADIUS_M), 12, 24)
    assert layout.choose_parcel_layout(sites, 1000, None).size_km == 6
    assert layout.choose_parcel_layout(sites, 900_000, None).size_km == 12
    for count, size_km in (1000, 2), (1000, 50), (900_000, 6):
        with pytest.raises(InputError, match=r"parcels\.size_km: .* Give from"):
            layout.choose_parcel_layout(sites, count, size_km)


def test_a_parcel_takes_its_sites_count_of_a_catalogue(dem, tmp_path):
    (tmp_path / "pits.csv").write_text("lon,lat\n" + "".join(f"30.{i},10\n" for i in range(9)))
    layers = [{"name": "pits", "path": tmp_path / "pits.csv"}]
    parcels = parcels_for(*measured(dem, layers=layers), layers=layers)
    site = parcels.sites.rows_at(np.array([30]), np.array([10]))
    holds = parcels.sites.rows_at(parcels.lon, parcels.lat) == site
    assert holds.any() and parcels.own["pits_count"] == pytest.approx(3 * holds, abs=1e-6)


def test_a_study_from_before_parcels_has_its_sites():
    study = SavedStudy(Path(__file__).parents[2] / "stored" / "v1_results")
    parcels, labels = study.parcels, np.arange(len(study.features))
    assert np.array_equal(parcels.rows_at(study.features.lon, study.features.lat), labels)
    assert np.array_equal(parcels.carry(labels), labels)
    assert "slope_deg" in {column.measure for column in describe(parcels).columns}
