"""The audit of a synthetic region, whose map has faults that are known."""

import numpy as np
import pytest
from affine import Affine
from scipy.ndimage import gaussian_filter
from support import RADIUS_M, write_raster

from benchmarks.audit_rates import DrawnMap, MappedGround
from benchmarks.studies import audit_for, measured, parcels_for
from terrasift.audit.tables import audit_tables, mismatches_table, stretches_table
from terrasift.inputs.maps.unit import Unit
from terrasift.report.draw_outlines import Outliner

DEGREE_KM, PER_DEGREE = np.radians(RADIUS_M / 1000), 16
BELT, PLAIN, ROUGH, TWIN = range(4)


def terrain_at(lon, lat):
    """Rough in the west. The belt is rougher still, and a third of a site wide."""
    return np.where(np.abs(lon - 23) < 0.3, BELT, np.where(lon < 10, ROUGH, PLAIN))


def units_at(lon, lat):
    """In the north the rough unit is drawn too far east. The twin is the plain by another name."""
    lon = (lon + 180) % 360 - 180
    truth = np.where((lon < 14) & (lat > 6), ROUGH, terrain_at(lon, lat))
    return np.where((truth == PLAIN) & (lon > 23) & (lat < -4), TWIN, truth)


@pytest.fixture(scope="module")
def region(tmp_path_factory):
    lon, lat = np.meshgrid(np.arange(0.5, 480) / PER_DEGREE, 12 - np.arange(0.5, 384) / PER_DEGREE)
    noise = gaussian_filter(np.random.default_rng(0).normal(size=lon.shape), 1)
    heights = noise * np.array([2000, 40, 300])[terrain_at(lon, lat)]
    path = tmp_path_factory.mktemp("audit") / "dem.tif"
    write_raster(path, heights.astype("f4"), Affine(1 / PER_DEGREE, 0, 0, 0, -1 / PER_DEGREE, 12))
    features, plan = measured(path)
    geology = DrawnMap([Unit(name) for name in ("belt", "plain", "rough", "twin")], units_at)
    ground = MappedGround.under(features, parcels_for(features, plan), geology)
    audit = audit_for(features, ground.units, units_at, ground.parcels, novelty__replicates=1)
    return ground, audit, audit_tables(audit, features, ground.parcels, ground.units)


def test_a_unit_narrower_than_a_site_is_measured_and_recognised(region):
    belt = region[2]["unit_table"].set_index("unit").loc["belt"]
    assert belt["sites"] < 4 and np.isnan(belt["split_p_value"])
    assert belt["area_km2"] == pytest.approx(0.6 * 24 * DEGREE_KM**2, rel=0.1)
    assert belt["recognised_area_share"] > 0.7


def test_the_ground_that_is_mapped_wrongly_is_the_largest_mismatch(region):
    ground, audit, _ = region
    outliner = Outliner(ground.features, ground.parcels, audit.unit_shares)
    outlined = outliner.findings(audit.areas, [(m.lon, m.lat) for m in audit.mismatches])
    first = mismatches_table(audit, outlined, ground.units).iloc[0]
    assert (first["mapped_as"], first["looks_like"]) == ("rough", "plain")
    parcels = ground.parcels
    assert audit.areas[parcels.rows_at(np.array([first["lon"]]), np.array([first["lat"]]))] == 1
    wrong = (units_at(parcels.lon, parcels.lat) == ROUGH) & (parcels.lon > 10)
    assert (wrong & (audit.areas == 1)).sum() > 0.5 * (wrong | audit.by_parcel.flagged).sum()


def test_only_the_stretches_that_lie_on_the_true_edge_are_supported(region):
    ground, audit, tables = region
    contacts = tables["contacts"].set_index(["unit_a", "unit_b"])
    assert contacts["q_value"]["belt", "plain"] <= 0.05 < contacts["p_value"]["plain", "twin"]
    own = stretches_table(audit, ground.units).query("unit_a == 'plain' and unit_b == 'rough'")
    is_supported = own["support"] == "supported"
    assert is_supported[own["lat"] < 4].mean() >= 0.75 and not is_supported[own["lon"] > 12].any()
    assert own["length_km"].sum() == pytest.approx(28 * DEGREE_KM, rel=0.08)
    assert own["length_km"][is_supported].sum() == pytest.approx(
        contacts["supported_km"]["plain", "rough"]
    )


def test_the_tables_agree_with_each_other(region):
    ground, audit, tables = region
    units, alike = tables["unit_table"].set_index("unit"), tables["looks_like"]
    np.testing.assert_allclose(alike.groupby("unit")["area_km2"].sum(), units["area_km2"])
    np.testing.assert_allclose(
        units["area_km2"].sum(), tables["parcel_table"]["area_km2"].sum(), 1e-4
    )
    right = alike.query("unit == looks_like").set_index("unit")["share"]
    np.testing.assert_allclose(right, units["recognised_area_share"][right.index])
    plain = ground.units.codes == PLAIN
    assert units["recognised_share"]["plain"] == (audit.by_site.unit[plain] == PLAIN).mean()
    assert units["kinds"].isna().equals(units["split_p_value"].isna())
