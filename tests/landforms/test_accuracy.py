"""The maps are right, and their stated accuracy is honest."""

import numpy as np
import pytest
from shapely import Point
from support import RADIUS_M, write_map

from benchmarks.landforms import KINDS, korolev_zones, mapped
from terrasift.errors import InputError
from terrasift.ground.sites.grid import SiteGrid
from terrasift.landforms.accuracy import Examples, held_out_accuracy
from terrasift.landforms.mapping import NODATA
from terrasift.landforms.wording import cautions, headline


def points_of(path, terrain, cells):
    *_, kinds, grid = terrain
    shapes = [(KINDS[kinds[r, c]], Point(grid @ (c + 0.5, r + 0.5))) for r, c in cells]
    return write_map(path, shapes, field="class")


@pytest.mark.slow
def test_synthetic_landforms_are_mapped_with_nine_tenths_right_on_held_out_blocks(terrain):
    dem, labels, _, kinds, _ = terrain
    found = mapped(dem, labels)
    assert found.legend["name"].tolist() == list(KINDS)
    assert (found.legend["accuracy"] >= 0.9).all()
    assert found.legend["labelled_cells"].tolist() == np.bincount(kinds.ravel()).tolist()
    right = found.classes == kinds + 1
    assert right.mean() > 0.9
    assert found.confidence[right].mean() > found.confidence[~right].mean() + 10


def test_a_few_points_suffice_and_the_cores_change_nothing(terrain, tmp_path):
    dem, _, _, kinds, _ = terrain
    rng = np.random.default_rng(0)
    cells = np.concatenate([rng.choice(np.argwhere(kinds == k), 40) for k in range(4)])
    labels = points_of(tmp_path / "points.shp", terrain, cells)
    one, three = (mapped(dem, labels, cores) for cores in (1, 3))
    assert np.mean(one.classes == kinds + 1) > 0.9
    assert np.array_equal(one.classes, three.classes)
    assert np.array_equal(one.confidence, three.confidence)
    assert one.legend.equals(three.legend)


def test_clusters_follow_the_seed_and_not_the_cores(terrain):
    first, again, other = (mapped(terrain[0], None, c, seed=s) for c, s in ((1, 0), (3, 0), (1, 1)))
    assert np.array_equal(first.classes, again.classes)
    assert not np.array_equal(first.classes, other.classes)


def test_labels_in_one_place_get_no_accuracy(terrain, tmp_path):
    kinds = terrain[3]
    cells = [*np.argwhere(kinds == 0)[:30], *np.argwhere(kinds == 1)[:30]]
    labels = points_of(tmp_path / "points.gpkg", terrain, cells)
    found = mapped(terrain[0], labels)
    assert found.accuracy.overall is None
    assert found.legend[["accuracy", "precision"]].isna().all(axis=None)
    assert "unknown" in headline(found)
    assert "Too few blocks" in cautions(found)[0]
    with pytest.raises(InputError, match=r"landforms\.block_km"):
        mapped(terrain[0], labels, landforms__block_km=1)


def test_remembering_places_earns_no_accuracy():
    """Small patches of random class, each with its own value. Many straddle a block's edge."""
    rng = np.random.default_rng(0)
    patch = np.repeat(np.arange(400), 10)
    lon, lat = (0.5 * axis + rng.uniform(0, 0.2, patch.size) for axis in np.divmod(patch, 20))
    values, classes = {"value": rng.random(400)[patch]}, rng.integers(2, size=400)[patch]
    examples = Examples(values, classes, np.ones(patch.size), lon, lat)
    leaky, buffered = (
        held_out_accuracy(examples, SiteGrid(RADIUS_M, 18), km, rng, 1).overall for km in (1e-6, 17)
    )
    assert leaky[1] > buffered[2]
    assert buffered[0] == pytest.approx(0.5, abs=0.08)
    # Cells of a patch are right or wrong together, so the interval is wider than for 4,000 tosses.
    assert buffered[2] - buffered[1] > 0.05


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
