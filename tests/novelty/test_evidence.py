from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from support import uniform_planet, write_raster

from benchmarks import planets, scenarios
from benchmarks.studies import measured, options, space_for
from terrasift import assess
from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.options import ClusterOptions
from terrasift.clusters.validity import blocks
from terrasift.clusters.validity.blocks import make_blocks
from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.sites.survey import Coverage
from terrasift.ground.space.neighbours import connected_patches, neighbour_pairs
from terrasift.ground.units.record import Units
from terrasift.inputs.coordinates import Extent, directions
from terrasift.inputs.maps.unit import Unit
from terrasift.novelty.artefacts import map_flags, warnings_of
from terrasift.novelty.options import VerdictOptions
from terrasift.novelty.trials import patch
from terrasift.novelty.verdicts import power
from terrasift.novelty.verdicts import sites as judged_sites
from terrasift.novelty.verdicts.judging import judge_clusters

QUICK = {"clustering.methods": ["gmm"], "clustering.k": [3], "novelty.power": False}
GRID = SiteGrid(1000, 0.08)
LON, LAT = GRID.centres(np.arange(GRID.starts[-1]))
POINTS = directions(LON, LAT)


def test_intervals_cover_the_true_distance():
    # The cluster is half of a class whose halves lie 7 * sqrt(2) standard deviations apart.
    wide = 1 + 49 / 2
    truth = (wide + 1 / wide - 2 + (wide - 1) * (1 + 1 / wide)) / 4
    covered = 0
    for seed in range(5):
        settings = QUICK | {"novelty.replicates": 1, "novelty.resamples": 5}
        found = assess(scenarios.three_groups([0, 0, 1], seed), classes="unit", settings=settings)
        halves = found.novelty.query("verdict == 'subdivides'")
        covered += ((halves["distance_low"] < truth) & (truth < halves["distance_high"])).sum()
        assert (halves["distance_high"] < 2 * halves["distance_low"]).all()
        assert (found.novelty["noise_floor"] < 0.1).all()
    assert covered >= 8


def test_blocks_follow_the_correlation_length():
    rng, counts = np.random.default_rng(0), []
    for wavelength in (0.5, 1.5):
        table = scenarios.correlated_field(6, 0, wavelength)
        points = directions(table["lon"], table["lat"])
        counts.append(make_blocks(points, table.filter(regex="^x").to_numpy(), rng).count)
    assert counts[0] > 2 * counts[1]
    assert make_blocks(POINTS, rng.normal(size=(len(LON), 6)), rng).count == len(LON)


def test_blocks_of_a_large_study_are_as_wide_from_a_sample(monkeypatch):
    table, rng = scenarios.correlated_field(6, 0, 1.5), np.random.default_rng(0)
    sites = directions(table["lon"], table["lat"]), table.filter(regex="^x").to_numpy()
    whole = make_blocks(*sites, rng)
    monkeypatch.setattr(blocks, "MOST_CENTRES", 400)
    assert make_blocks(*sites, rng).count == pytest.approx(whole.count, rel=0.35)


def test_a_perfect_cluster_in_one_place_is_stable():
    table = scenarios.correlated_field(4, 0)
    here = directions(table["lon"], table["lat"])[:, 0] > 0.93
    table.loc[here, "x0"] += 30
    settings = QUICK | {"clustering.k": [2], "novelty.replicates": 1}
    small = assess(table, classes="unit", settings=settings).novelty.iloc[-1]
    assert small["sites"] == here.sum() and small["blocks"] < 8
    assert small["stability"] > 0.95


def test_a_large_study_is_sampled_without_losing_its_small_cluster(monkeypatch):
    monkeypatch.setattr(judged_sites, "MAX_SITES", 1500)
    table = scenarios.illustration(3, 0, n=12_000, share=0.01)
    table.loc[:119, ["x1", "x2"]] += 6
    found = assess(table, classes="unit", settings=QUICK | {"novelty.replicates": 19})
    assert found.novelty["verdict"].tolist() == ["confirms", "confirms", "novel"]
    assert any("of the 12,000 sites, sampled" in note for note in found.notes)


@pytest.mark.parametrize(
    ("cause", "change"),
    [
        (None, {}),
        ("contacts", {"unit_share": 0.6}),
        ("unmapped", {"mapped_share": 0.1, "unit_share": 0.1}),
        ("gaps", {"valid_share": 0.92}),
        ("tile", {"tile": 1}),
        ("resolution", {"tile_pixel_m": 20}),
        ("latitude", {}),
    ],
)
def test_a_cluster_that_follows_something_else_is_warned_of(cause, change):
    inside = np.abs(LAT) > 60 if cause == "latitude" else POINTS[:, 0] > 0.8
    usual = {"valid_share": 1, "surroundings_share": 1, "tile": 0, "tile_pixel_m": 463}
    *coverage, unit_share, mapped_share = (
        np.where(inside, change.get(name, value), value)
        for name, value in (usual | {"unit_share": 1, "mapped_share": 1}).items()
    )
    flags = map_flags(np.zeros(len(LAT), int), unit_share, mapped_share, POINTS)
    found = warnings_of(inside + 1, flags, Coverage(*coverage), POINTS)
    assert found[1] == ([cause] if cause else [])


@pytest.mark.parametrize(("east", "warned"), [(360, True), (150, False)])
def test_a_cluster_that_shares_the_poles_with_another_is_warned_of_if_it_rings_them(east, warned):
    inside = (np.abs(LAT) > 65) & (east > LON) & (np.arange(len(LAT)) % 2 == 0)
    assert (warnings_of(inside + 1, [], None, POINTS)[1] == ["latitude"]) == warned


def test_a_round_patch_in_a_narrow_strip_or_a_lone_site_follows_no_band():
    grid = SiteGrid(1000, 0.002)
    lon, lat = grid.centres(grid.sites_in(Extent(160, 71, 164, 76)))
    points = directions(lon, lat)
    crater = points @ directions(np.array(162), np.array(73)) > np.cos(np.radians(0.65))
    assert crater[np.abs(lat - 73) < 0.5].mean() > 0.85
    assert warnings_of(crater + 1, [], None, points) == [[], []]
    assert warnings_of((LAT == 90) + 1, [], None, POINTS) == [[], []]


def test_stability_depends_on_the_partition_and_the_seed_alone():
    table = scenarios.correlated_field(4, 0)

    def stability(classes, ks, **more):
        settings = {"clustering.methods": ["kmeans"], "clustering.choose.k": 4, "clustering.k": ks}
        settings |= {"novelty.replicates": 1, "novelty.power": False} | more
        return assess(table, classes=classes, settings=settings).novelty[
            ["stability", "stability_error"]
        ]

    first = stability("unit", [4])
    assert first.equals(stability("unit", [2, 3, 4, 5])) and first.equals(stability(None, [4]))
    longer = stability(None, [4], **{"novelty.resamples": 80})
    assert longer["stability_error"].mean() == pytest.approx(
        first["stability_error"].mean() / 2, rel=0.3
    )


def test_a_component_that_wins_no_site_does_not_change_stability():
    planet, found = planets.smooth_fields(0, features=3), []
    chosen = options(ClusterOptions, clustering__methods=["kmeans"], clustering__k=[4])
    clusters, _ = cluster_sites(planet.features, space_for(planet.features), chosen, 1)
    judging = options(VerdictOptions, novelty={"replicates": 1, "power": False, "resamples": 5})
    for k in (4, 9):
        same = replace(clusters, recipe=replace(clusters.recipe, k=k))
        found.append(
            judge_clusters(planet.features, planet.units, same, judging, 1).evidence.stability
        )
    np.testing.assert_array_equal(*found)


def test_a_cluster_of_one_site_has_no_stability():
    table = scenarios.noise("round", 2, 0, 100)
    table.loc[0, "x0"] = 1000
    settings = {"clustering.methods": ["kmeans"], "clustering.k": [2], "novelty.replicates": 1}
    lone = assess(table, classes="unit", settings=settings | {"novelty.power": False}).novelty.iloc[
        -1
    ]
    assert lone["sites"] == 1 and np.isnan(lone["stability"]) and lone["verdict"] == "too_small"


def test_places_that_overlap_count_as_one(tmp_path):
    dem = write_raster(tmp_path / "dem.tif", uniform_planet(180).astype(np.float32))
    places = [
        f"{lon + 0.01 * i},{lat}" for i in range(40) for lon, lat in ((20, 0), (90, 5), (200, -5))
    ]
    (tmp_path / "places.csv").write_text("\n".join(["lon,lat", *places]))
    features, _ = measured(dem, sites__path=tmp_path / "places.csv")
    clusters, _ = cluster_sites(
        features, space_for(features), options(ClusterOptions, clustering__k=[3]), 1
    )
    units = Units.whole([Unit("A")], np.zeros(120, int))
    found = judge_clusters(features, units, clusters, options(VerdictOptions), 1)
    assert found.comparison.sites.tolist() == [40] * 3 and found.counted_sites.tolist() == [1] * 3
    assert set(found.verdict) == {"too_small"} and not found.distinct.any()
    assert "rest on 3 of the 120 places" in " ".join(found.notes)


def test_power_is_that_of_the_studys_own_procedure():
    """With k fixed at the number of provinces, no cluster is free for a small terrain."""
    planet, found = planets.three_provinces(0, [0, 1, 2], [0, 1, 2]), {}
    for ks in ([3], [3, 4, 5]):
        chosen = options(ClusterOptions, clustering__methods=["kmeans"], clustering__k=ks)
        clusters, _ = cluster_sites(planet.features, space_for(planet.features), chosen, 1)
        judging = options(VerdictOptions, novelty={"replicates": 19, "resamples": 5})
        found[len(ks)] = judge_clusters(planet.features, planet.units, clusters, judging, 1).power
    assert np.isnan(found[1].smallest_share[:2]).all() and found[3].smallest_share[-1] <= 0.04
    rows = patch(np.arange(len(POINTS)), POINTS, 30, np.random.default_rng(0))
    assert connected_patches(neighbour_pairs(GRID, np.sort(rows)), np.zeros(30)).max() == 0


def test_small_terrains_are_tried_even_if_large_ones_are_never_found(monkeypatch):
    def trial(planting, separation_sd, count, rng):
        return (3, 2.0) if separation_sd == 14 and count == 40 else (0, 0)

    monkeypatch.setattr(power, "_trial", trial)
    judged = SimpleNamespace(x=np.zeros((2000, 1)), units=np.zeros(2000), least=20)
    found = power.smallest_found(SimpleNamespace(judged=judged), lambda k: 1.0, 0, 1)
    np.testing.assert_array_equal(found, [np.nan, np.nan, np.nan, 0.02])
