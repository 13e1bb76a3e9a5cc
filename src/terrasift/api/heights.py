"""``terrain_features``, for one array of heights."""

from contextlib import suppress
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from terrasift.errors import InputError
from terrasift.ground.sites.plan import MAX_PIXELS, MIN_CELLS
from terrasift.ground.terrain.families import FAMILIES, features_of, measure
from terrasift.ground.terrain.surface import Surfaces
from terrasift.inputs.rasters.dem import BEYOND_ANY_BODY_M
from terrasift.inputs.rasters.gaps import with_gaps

LEAST_VALID_SHARE = 0.5


def terrain_features(heights: ArrayLike, cell_m: float) -> pd.Series:
    """The features of one square of ground, by the names and in the units of features.csv.

    ``heights`` are in metres with north up, from 18 to 2,048 cells a side, and each cell is
    ``cell_m`` wide. A gap is NaN, masked, or a fill value or margin as in a DEM's file. The
    features of a site's surroundings are left out.

    >>> south, east = np.mgrid[:32, :32]
    >>> ramp = terrain_features(100.0 * east, cell_m=100)
    >>> round(float(ramp["tilt_deg"]), 1)
    45.0
    """
    grid = _numbers(heights)
    if grid.ndim != 2 or len(set(grid.shape)) > 1 or not MIN_CELLS <= len(grid) <= MAX_PIXELS:
        raise InputError(
            f"heights: has the shape {grid.shape}. Give a square, from {MIN_CELLS} to "
            f"{MAX_PIXELS:,} cells a side."
        )
    if isinstance(cell_m, bool) or not isinstance(cell_m, Real) or not 0 < float(cell_m) < np.inf:
        raise InputError(f"cell_m: cannot be {cell_m!r}. Give the width of a cell in metres.")
    grid, cell_m = with_gaps(grid, BEYOND_ANY_BODY_M), float(cell_m)
    if np.isfinite(grid).mean() < LEAST_VALID_SHARE:
        raise InputError("heights: is mostly gaps. Give ground that has heights in half its cells.")
    # The square stands in for its own surroundings, whose features are not returned.
    step_m = float(not np.nansum(grid % 1))
    found = measure(Surfaces.of(grid[None], grid[None], len(grid) * cell_m, step_m), FAMILIES)
    return pd.Series(
        {f.name: float(found[f.name][0]) for f in features_of(FAMILIES) if not f.regional}
    )


def _numbers(heights: ArrayLike) -> np.ndarray:
    with suppress(TypeError, ValueError):
        grid: np.ndarray = np.ma.asarray(heights)
        if grid.dtype.kind in "iufO":
            return grid.astype(float) if grid.dtype == object else grid
    raise InputError(
        f"heights: this {type(heights).__name__} is not a grid of numbers. "
        "Give a square array of heights in metres."
    )
