"""No number depends on the order of the legend, of polygons, or of tiles that do not overlap."""

import numpy as np
import pandas as pd
import pytest
from shapely import box
from support import outlined_anomalies, uniform_planet, write_map, write_part

from benchmarks.studies import audit_for, measured, options, space_for
from terrasift.audit.tables import audit_tables
from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.options import ClusterOptions
from terrasift.ground.features.table import features_table
from terrasift.ground.options import UnitOptions
from terrasift.ground.parcels.record import parcels_of_sites
from terrasift.ground.units.assign_units import assign_units
from terrasift.novelty.anomalies.finding import find_anomalies
from terrasift.novelty.anomalies.tables import anomalies_table, same_as_clusters
from terrasift.novelty.options import AnomalyOptions, VerdictOptions
from terrasift.novelty.verdicts.judging import judge_clusters
from terrasift.novelty.verdicts.tables import novelty_tables
from terrasift.report.tables import sites_table

# The last three overlap others, and two of them are the same size.
POLYGONS = [
    *(("West", box(-180, -90, -60, 90)), ("Mid", box(-60, -90, 60, 90))),
    *(("East", box(60, 0, 180, 90)), ("Mid", box(60, -90, 180, 0))),
    *(("b", box(0, -30, 60, 30)), ("a", box(30, -30, 90, 30)), ("East", box(-130, -20, -90, 20))),
]
SYMBOLS = ["West", "b", "Mid", "a", "East"]
PAIRED = ["unit_a", "unit_b"]


def tables_of(folder, heights, step):
    """Of a study whose tiles, polygons and legend run forwards or, with a step of -1, backwards."""
    folder.mkdir()
    parts = [(slice(r, r + 120), slice(c, c + 240)) for r in (0, 120) for c in (0, 240)][::step]
    tiles = [write_part(folder / f"{i}.tif", heights, *part) for i, part in enumerate(parts)]
    (legend := folder / "legend.csv").write_text("\n".join(["Unit", *SYMBOLS[::step]]))
    given = {
        "geology": {"path": write_map(folder / "map.gpkg", POLYGONS[::step]), "legend": legend},
        "clustering": {"methods": ["kmeans"], "k": [4]},
        "novelty": {"replicates": 3, "resamples": 5, "power": False},
    }
    features, plan = measured(tiles, sites__size_km=750)
    space, units = (
        space_for(features),
        assign_units(plan, features.site, options(UnitOptions, **given)),
    )
    clusters, _ = cluster_sites(features, space, options(ClusterOptions, **given), 1)
    verdicts = judge_clusters(features, units, clusters, options(VerdictOptions, **given), 1)
    anomalies = find_anomalies(features, space, units, options(AnomalyOptions, **given), 1)
    audit = audit_for(features, units, **given)
    outlined = outlined_anomalies(anomalies, features, units)
    same_as = same_as_clusters(anomalies, features, clusters, verdicts)
    return {
        "features": features_table(features),
        "sites": sites_table(features, units, clusters, anomalies, audit),
        "anomalies": anomalies_table(anomalies, outlined, features, units, same_as),
        **novelty_tables(verdicts, units),
        **audit_tables(audit, features, parcels_of_sites(features), units),
    }


def unordered(table):
    """Tables list units, and each two of them, as the legend does."""
    if "unit_a" in table:
        table = table.assign(
            **dict(zip(PAIRED, np.sort(table[PAIRED].to_numpy(str)).T, strict=True))
        )
    keys = [name for name in ("site", "cluster", "unit", "looks_like", *PAIRED) if name in table]
    return table.sort_values(keys).reset_index(drop=True)


@pytest.mark.slow
def test_a_study_given_backwards_has_the_same_tables(tmp_path):
    heights = uniform_planet(240).astype(np.float32)
    # Rougher ground, and a step between the tiles that has to be levelled.
    heights[:, 240:] *= 2
    forwards, backwards = (tables_of(tmp_path / str(step), heights, step) for step in (1, -1))
    assert (
        forwards["unit_table"]["unit"].tolist()
        == backwards["unit_table"]["unit"].tolist()[::-1]
        == SYMBOLS
    )
    assert all(len(forwards[name]) for name in ("distances", "unit_distances", "contacts"))
    for name, table in forwards.items():
        pd.testing.assert_frame_equal(
            unordered(table), unordered(backwards[name]), check_exact=True, obj=name
        )
