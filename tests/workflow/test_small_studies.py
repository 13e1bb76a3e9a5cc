"""Every stage on little ground, in pieces, under odd maps: a result or a note, never a crash."""

from dataclasses import replace

import numpy as np
import pytest
from rasterio import Affine
from support import uniform_planet, with_outlines, write_raster

from benchmarks.studies import audit_for, measured, options, space_for
from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.methods import METHODS
from terrasift.clusters.options import ClusterOptions
from terrasift.ground.units.record import Units
from terrasift.inputs.maps.unit import Unit
from terrasift.novelty.anomalies.finding import find_anomalies
from terrasift.novelty.options import AnomalyOptions, VerdictOptions
from terrasift.novelty.verdicts.judging import judge_clusters
from terrasift.report.findings import Findings
from terrasift.report.gis_files import write_gis
from terrasift.report.options import ReportOptions
from terrasift.report.study import ReportedStudy
from terrasift.report.writing import write_report
from terrasift.runtime.provenance import run_record
from terrasift.runtime.working import read_store, write_store
from terrasift.settings import load

MAPS = {
    "none": lambda count, rng: np.full(count, -1),
    "one unit": lambda count, rng: np.zeros(count, int),
    "a corner": lambda count, rng: np.where(np.arange(count) < 3, 0, -1),
    "confetti": lambda count, rng: rng.integers(-1, 40, count),
}


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(8))
def test_a_small_study_runs_to_its_report(tmp_path, seed):
    rng, (rows, columns) = (
        np.random.default_rng(seed),
        [(60, 80), (20, 1400), (170, 200), (200, 220)][seed // 2],
    )
    heights = np.tile(uniform_planet(200, seed).astype(np.float32), 4)[:rows, :columns]
    heights[:, columns // 2 : columns // 2 + 20 * (seed > 1)] = np.nan
    dem = write_raster(tmp_path / "dem.tif", heights * (seed != 7), Affine(0.1, 0, 355, 0, -0.1, 1))
    features, plan = measured(dem, sites__size_km=100, sites__min_valid_share=0.6)
    given = {
        "clustering__methods": [list(METHODS)[seed % 5]],
        "clustering__k": [2, 3, 9],
        "anomalies__count": 2,
    }
    given["novelty"] = {"replicates": 3, "resamples": 5, "min_sites": 10}
    codes = list(MAPS.values())[(seed + seed // 4) % 4](len(features), rng)
    units = Units.whole([Unit(f"U{i}") for i in range(codes.max() + 1)], codes)
    clusters, _ = cluster_sites(
        features, space_for(features, **given), options(ClusterOptions, **given), 1
    )
    verdicts = judge_clusters(features, units, clusters, options(VerdictOptions, **given), 1)
    anomalies = find_anomalies(
        features, space_for(features, **given), units, options(AnomalyOptions, **given), 1
    )
    assert bool(anomalies.regions) != any("sought" in note for note in anomalies.notes)
    write_store(anomalies, tmp_path / "stored")
    found = Findings(
        features,
        space_for(features, **given),
        units,
        clusters,
        verdicts,
        run_record(load(), [], None),
    )
    ground, padded = features.footprints(), np.append(codes, -1)
    audit = audit_for(features, units, lambda *at: padded[ground.rows_at(*at)], **given)
    found = replace(found, anomalies=read_store(type(anomalies), tmp_path / "stored"), audit=audit)
    found = with_outlines(found)
    write_report(found, options(ReportOptions), plan, tmp_path / "report/index.html")
    paths = (tmp_path / f"clusters.{suffix}" for suffix in ("gpkg", "tif", "qml"))
    write_gis(ReportedStudy(found, options(ReportOptions)), plan.layout.body, *paths)
    pages = [path.read_text() for path in tmp_path.glob("report/*.html")]
    of_units = (1 + (units.sites > 0).sum()) * units.sites.any()
    assert len(pages) == 3 + len(verdicts.numbers) + len(anomalies.regions) + of_units
    assert not any(word in page for page in pages for word in (" nan ", ">nan", "nan%"))
