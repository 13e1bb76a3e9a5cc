"""The maps are right, and their stated accuracy is honest."""

import numpy as np
import pytest
from shapely import Point
from support import write_map

from benchmarks.landforms import KINDS, korolev_zones, mapped, write_labels
from terrasift.errors import InputError
from terrasift.mapping.landforms.mapping import NODATA
from terrasift.mapping.landforms.wording import cautions, headline

pytestmark = pytest.mark.slow


def points_of(path, terrain, cells):
    *_, kinds, grid = terrain
    shapes = [(KINDS[kinds[r, c]], Point(grid @ (c + 0.5, r + 0.5))) for r, c in cells]
    return write_map(path, shapes, field="class")


def test_a_plain_drawn_as_one_polygon_is_tested_on_its_own_far_parts(terrain, tmp_path):
    dem, _, _, kinds, grid = terrain
    is_west = np.arange(kinds.shape[1]) < kinds.shape[1] * 0.7
    found = mapped(
        dem, write_labels(tmp_path / "west.gpkg", np.where(is_west, kinds, NODATA), grid)
    )
    truth = (found.classes == kinds + 1)[:, ~is_west].mean()
    assert found.accuracy.overall[0] == pytest.approx(truth, abs=0.06)


def test_synthetic_landforms_are_mapped_right_and_the_stated_accuracy_is_true(terrain):
    dem, labels, _, kinds, _ = terrain
    found = mapped(dem, labels)
    assert found.legend["name"].tolist() == list(KINDS)
    assert found.legend["labelled_cells"].tolist() == pytest.approx(np.bincount(kinds.ravel()), 0.1)
    right = found.classes == kinds + 1
    assert right.mean() > 0.95 and all(right[kinds == kind].mean() > 0.9 for kind in range(4))
    assert found.accuracy.overall[0] == pytest.approx(right.mean(), abs=0.03)
    assert found.confidence[right].mean() > found.confidence[~right].mean() + 5


def test_a_few_points_suffice(terrain, tmp_path):
    dem, _, _, kinds, _ = terrain
    rng = np.random.default_rng(0)
    cells = np.concatenate([rng.choice(np.argwhere(kinds == k), 40) for k in range(4)])
    labels = points_of(tmp_path / "points.shp", terrain, cells)
    assert np.mean(mapped(dem, labels).classes == kinds + 1) > 0.9


def test_gale_has_few_polygons_and_its_belts_and_follows_the_seed(data):
    dem, region = data / "mars/regional/gale_ctx_a.tif", [137.3, -4.9, 137.5, -4.6]
    first, again, other = (mapped(dem, region=region, seed=seed) for seed in (0, 0, 1))
    assert np.array_equal(first.classes, again.classes)
    assert not np.array_equal(first.classes, other.classes)
    assert (first.classes != NODATA).sum() / len(first.polygons) > 400
    assert first.legend["slope_deg"].max() > 5 * first.legend["slope_deg"].min()


def test_labels_in_one_place_get_no_accuracy(terrain, tmp_path):
    kinds = terrain[3]
    row, column = np.argwhere(kinds == 0)[0]
    cells = [(row + down, column + across) for down in (-6, 6) for across in (-4, 0, 4)]
    labels = points_of(tmp_path / "points.gpkg", terrain, cells)
    found = mapped(terrain[0], labels)
    assert found.accuracy is None
    assert found.legend[["accuracy", "precision"]].isna().all(axis=None)
    assert "unknown" in headline(found)
    assert "Too few blocks" in cautions(found)[0]
    with pytest.raises(InputError, match=r"landforms\.block_km"):
        mapped(terrain[0], labels, landforms__block_km=1)


def test_korolevs_rim_wall_mound_and_plain_are_led_by_different_classes(data):
    found = mapped(data / "mars/regional/korolev_128ppd.tif")
    shares = {
        name: np.bincount(cells, minlength=NODATA) / len(cells)
        for name, cells in korolev_zones(found).items()
    }
    leading = {name: share.argmax() for name, share in shares.items()}
    assert len(set(leading.values())) == 4
    for name in ("rim", "wall", "mound"):
        assert shares[name][leading[name]] > 5 * shares["plain"][leading[name]]
