"""DEMs, layers and arrays of heights share one rule for gaps."""

import numpy as np
import pandas as pd
import pytest
from rasterio import Affine
from support import RADIUS_M, all_heights, uniform_planet, write_raster

from terrasift import InputError, terrain_features
from terrasift.inputs.body import Body
from terrasift.inputs.layers.raster import read_raster_field
from terrasift.inputs.rasters.dem import notes_of, open_tile, open_tiles
from terrasift.inputs.rasters.gaps import with_gaps

Z = uniform_planet(180)[60:124, :64]
GRID = Affine(0.125, 0, 10, 0, -0.125, 7.5)
ROWS, COLUMNS = np.indices(Z.shape)
MARGIN = np.abs(COLUMNS - 32 + (ROWS - 32) / 5) > 24


def read(folder, values):
    return all_heights(open_tile(write_raster(folder / "a.tif", values, GRID)))


@pytest.mark.parametrize(
    "fill", [-32768, -32767, 32767, 65535, -9999, -99999, -(2**31), 1e20, -3.4e38, np.inf]
)
def test_a_customary_fill_is_a_gap_to_all_three(tmp_path, fill):
    gap = (ROWS == 20) & (COLUMNS == 30)
    filled, holed = (np.where(gap, each, Z).astype(np.float32) for each in (fill, np.nan))
    np.testing.assert_array_equal(read(tmp_path, filled), holed)
    np.testing.assert_array_equal(with_gaps(filled), holed)
    pd.testing.assert_series_equal(terrain_features(filled, 100), terrain_features(holed, 100))


@pytest.mark.parametrize("kind", [np.float32, np.int16])
@pytest.mark.parametrize(("lift", "value"), [(-4000, 0), (-np.median(Z), 0), (0, -7777), (0, 9999)])
def test_a_constant_margin_is_a_gap_even_where_the_ground_passes_through_it(
    tmp_path, kind, lift, value
):
    stored = np.where(MARGIN, value, Z + lift).astype(kind)
    found = read(tmp_path, stored)
    assert np.isnan(found[MARGIN]).all() and np.isnan(found[~MARGIN]).sum() <= 1
    np.testing.assert_array_equal(with_gaps(stored), found)


def test_a_margin_gets_a_note(tmp_path):
    path = write_raster(tmp_path / "a.tif", np.where(MARGIN, 0, Z - 4000), GRID)
    assert open_tile(path).notes == (
        "a.tif has a margin or a hole in which every value is 0, read as a gap.",
    )


FROM_MIDDLE = np.hypot(ROWS - 32, COLUMNS - 32)


@pytest.mark.parametrize(("lift", "radius"), [(-np.median(Z) - 300, 12), (-9000, 1)])
def test_a_hole_of_zeros_is_a_gap(tmp_path, lift, radius):
    hole = np.hypot(ROWS - 35, COLUMNS - 35) < radius
    np.testing.assert_array_equal(np.isnan(read(tmp_path, np.where(hole, 0, Z + lift))), hole)


def test_tiles_share_a_note(tmp_path):
    paths = [
        write_raster(tmp_path / f"{n}.tif", np.where(MARGIN, 0, Z - 4000), GRID) for n in "abc"
    ]
    (note,) = notes_of(open_tiles(paths))
    assert note.startswith("a.tif (and 2 more tiles) has a margin")


@pytest.mark.parametrize(
    "values",
    [
        np.maximum(Z - np.median(Z), 0),
        np.where(MARGIN, 0, 255).astype(np.uint8),
        np.where(MARGIN, 0, 1 + ROWS // 8).astype(np.uint8),
        np.where(FROM_MIDDLE < 24, 50 * np.sin(FROM_MIDDLE / 24 * 2 * np.pi), 0),
        Z - np.median(Z) - 999 + np.where((ROWS == 0) & (COLUMNS == 0), np.median(Z) - Z, 0),
        3.5e9 + Z,
    ],
    ids=["a floor", "flags", "classes", "a crater on a plain", "-999 among its like", "ages"],
)
def test_true_values_are_kept(values):
    np.testing.assert_array_equal(with_gaps(values), values)


def test_radii_on_small_cells_keep_their_slope():
    ramp = terrain_features(3_396_190 + 0.05 * COLUMNS, cell_m=np.float32(1))
    assert ramp["slope_deg"] == pytest.approx(np.degrees(np.arctan(0.05)), rel=0.01)


@pytest.mark.parametrize(
    ("heights", "cell_m"),
    [("dem.tif", 1), (None, 1), ([[1, 2], [3]], 1), (Z + 1j, 1), (Z, "100"), (Z, None), (Z, True)],
)
def test_wrong_types_are_refused(heights, cell_m):
    with pytest.raises(InputError, match=r"^(heights|cell_m): "):
        terrain_features(heights, cell_m)


@pytest.mark.parametrize("names", [["", "dust", "rock"], ["", "dust", "rock", *[""] * 252, "ice"]])
def test_255_among_classes_is_a_gap_unless_it_has_a_name(tmp_path, names):
    stored = np.choose(COLUMNS // 22, [1, 2, 255]).astype(np.uint8)
    path = write_raster(tmp_path / "a.tif", stored, GRID)
    listed = "".join(f"<Category>{name}</Category>" for name in names)
    band = f'<PAMRasterBand band="1"><CategoryNames>{listed}</CategoryNames></PAMRasterBand>'
    (tmp_path / "a.tif.aux.xml").write_text(f"<PAMDataset>{band}</PAMDataset>")
    layer = read_raster_field(path, Body.of_radius("Mars", RADIUS_M), None)
    found = layer.values_at(np.array([11.0, 17.5]), np.zeros(2))
    np.testing.assert_array_equal(found, [1, 255 if "ice" in names else np.nan])
