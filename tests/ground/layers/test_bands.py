"""A raster of several bands is a layer for each."""

import numpy as np
import pytest
import rasterio
from rasterio import Affine
from support import MARS, write_raster

from benchmarks.studies import options
from terrasift import InputError
from terrasift.ground.layers.measure_layers import measure_layers
from terrasift.ground.options import LayerOptions, PlanOptions
from terrasift.ground.sites.plan_sites import plan_sites
from terrasift.inputs.layers.source import LayerSource

CORNER, SHAPE = Affine(1 / 16, 0, 10, 0, -1 / 16, 4), (64, 80)


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    heights = np.random.default_rng(1).normal(0, 50, SHAPE).astype(np.float32)
    dem = write_raster(tmp_path_factory.mktemp("dem") / "dem.tif", heights, CORNER)
    return plan_sites(options(PlanOptions, dem=dem, sites__size_km=45))


def stack(folder, values, dtype="int16", **stated):
    path = folder / "stack.tif"
    with rasterio.open(path, "w", "GTiff", *SHAPE[::-1], len(values), MARS, CORNER, dtype) as file:
        file.write(np.array([np.full(SHAPE, value) for value in values], dtype=dtype))
        for name, value in stated.items():
            setattr(file, name, value)
    return path


def medians(plan, path):
    found = measure_layers(plan, LayerOptions((LayerSource("x", str(path)),)))
    return {
        (feature.name, feature.units): np.nanmedian(values)
        for feature, values in zip(found.features, found.values, strict=True)
        if feature.name.endswith("_median")
    }


def test_each_band_has_its_own_name_scale_and_unit(plan, tmp_path):
    stated = {"descriptions": ("albedo", "Night temp."), "scales": (0.01, 2), "units": ("", "K")}
    assert medians(plan, stack(tmp_path, [25, 90], **stated)) == {
        ("x_albedo_median", "1"): 0.25,
        ("x_Night_temp_median", "K"): 180,
    }


def test_unnamed_bands_go_by_colour_or_number_and_alpha_is_no_layer(plan, tmp_path):
    coloured = medians(plan, stack(tmp_path, [10, 20, 30, 255], "uint8"))
    assert coloured == {
        (f"x_{name}_median", "1"): value
        for name, value in {"red": 10, "green": 20, "blue": 30}.items()
    }
    numbered = medians(plan, stack(tmp_path, [5, 6], descriptions=("a", "A")))
    assert numbered == {("x_band1_median", "1"): 5, ("x_band2_median", "1"): 6}


def test_a_cube_of_many_bands_is_refused(plan, tmp_path):
    with pytest.raises(InputError, match=r"has 33 bands.*gdal_translate -b"):
        medians(plan, stack(tmp_path, range(33)))
