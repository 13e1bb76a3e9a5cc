import numpy as np
import pytest

from benchmarks import scenarios
from terrasift import assess
from terrasift.inputs.coordinates import directions
from terrasift.novelty import judged_sites
from terrasift.novelty.artefacts import map_flags, warnings_of
from terrasift.novelty.field import Field
from terrasift.sites.grid import SiteGrid
from terrasift.sites.survey import Coverage
from terrasift.validity.blocks import correlogram, make_blocks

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


def test_random_fields_have_the_correlogram_of_the_sites():
    table, rng = scenarios.correlated_field(6, 0), np.random.default_rng(0)
    x, points = table.filter(regex="^x").to_numpy(), directions(table["lon"], table["lat"])
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    field = Field(points, x, rng)
    drawn = np.concatenate([field.draw(rng) for _ in range(8)], axis=1)
    real, ours = (
        np.einsum("lii->l", correlogram(points, z, rng)[1]) / z.shape[1] for z in (x, drawn)
    )
    assert real[0] > 0.6
    np.testing.assert_allclose(ours[real > 0.1], real[real > 0.1], atol=0.08)


def test_blocks_follow_the_correlation_length():
    rng, counts = np.random.default_rng(0), []
    for wavelength in (0.5, 1.5):
        table = scenarios.correlated_field(6, 0, wavelength)
        points = directions(table["lon"], table["lat"])
        counts.append(make_blocks(points, table.filter(regex="^x").to_numpy(), rng).count)
    assert counts[0] > 2 * counts[1]
    assert make_blocks(POINTS, rng.normal(size=(len(LON), 6)), rng).count == len(LON)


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
