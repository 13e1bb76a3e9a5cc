"""Geomorphons: the ten landforms of Jasiewicz and Stepinski (2013)."""

import numpy as np

from terrasift.ground.terrain.feature import Feature
from terrasift.ground.terrain.statistics import ratio
from terrasift.ground.terrain.surface import Surfaces
from terrasift.runtime.compiled import kernel

FORMS = (
    "flat",
    "peak",
    "ridge",
    "shoulder",
    "spur",
    "slope",
    "hollow",
    "footslope",
    "valley",
    "pit",
)
UNCLASSIFIED = len(FORMS)
FEATURES = tuple(
    Feature(f"{form}_share", "1", f"Share of {form} cells", "share", core=form == "ridge")
    for form in FORMS
)

# Rows count the directions in which the ground is lower, columns those in which it is higher.
_LOOKUP = """
flat     flat     flat     footslope footslope valley    valley valley pit
flat     flat     footslope footslope footslope valley   valley valley
flat     shoulder slope    slope     hollow    hollow    valley
shoulder shoulder slope    slope     slope     hollow
shoulder shoulder spur     slope     slope
ridge    ridge    spur     spur
ridge    ridge    ridge
ridge    ridge
peak
"""
FORM_OF = np.full((9, 9), UNCLASSIFIED, dtype=np.uint8)
for _lower, _line in enumerate(_LOOKUP.strip().splitlines()):
    FORM_OF[_lower, : 9 - _lower] = [FORMS.index(form) for form in _line.split()]


def measure(sites: Surfaces) -> dict[str, np.ndarray]:
    """The share of each form among a site's classified cells.

    The usual flatness threshold of one degree would call most of Mars flat at MOLA's scale. Half
    the site's median slope is used, so the shares describe shape and leave steepness to roughness.
    """
    surface = sites.own
    radius = min(max(surface.cells // 6, 3), 10)
    forms = geomorphons(surface.heights_m, surface.cell_m, radius, surface.slope_quantiles[0] / 2)
    counts = np.stack([np.bincount(grid.ravel(), minlength=UNCLASSIFIED + 1) for grid in forms])
    shares = ratio(counts[:, :UNCLASSIFIED].T, counts[:, :UNCLASSIFIED].sum(axis=1))
    return {feature.name: share for feature, share in zip(FEATURES, shares, strict=True)}


def geomorphons(
    heights_m: np.ndarray, cell_m: float, radius_cells: int, flat_tangent: np.ndarray
) -> np.ndarray:
    """Each cell's index in ``FORMS``, for a stack of grids with a flatness threshold each.

    A cell looks up to ``radius_cells`` steps in eight directions. The ground is higher or lower
    in a direction if the highest and lowest elevation angles there sum to more than the threshold.
    A cell that sees no ground in some direction is ``UNCLASSIFIED``.
    """
    grids, rows, columns = heights_m.shape
    padded = np.full((rows + 2 * radius_cells + 2, columns + radius_cells), np.nan, np.float32)
    inner = (slice(radius_cells + 1, radius_cells + 1 + rows), slice(columns))
    forms, found = np.empty(heights_m.shape, np.uint8), np.empty(padded.shape, np.uint8)
    for i in range(grids):
        padded[inner] = heights_m[i]
        flat = np.float32(flat_tangent[i])
        _classify(padded.ravel(), padded.shape[1], cell_m, radius_cells, flat, found.ravel())
        forms[i] = found[inner]
    return forms


@kernel()
def _classify(
    heights: np.ndarray, width: int, cell_m: float, radius: int, flat: np.float32, forms: np.ndarray
) -> None:
    """Work on the flattened grid, whose margin of NaN parts the rows, in runs that vectorise.

    A pass takes two steps, which keeps its running extremes clear of masked stores.
    """
    run, margin = 512, (radius + 1) * width
    highest, lowest = np.empty(run, np.float32), np.empty(run, np.float32)
    code = np.empty(run, np.int32)
    for start in range(margin, heights.size - margin, run):
        count = min(run, heights.size - margin - start)
        here = heights[start:]
        code[:] = 0
        for direction in (-width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1):
            step_m = cell_m * (1 if abs(direction) == 1 or abs(direction) == width else np.sqrt(2))
            highest[:], lowest[:] = -np.inf, np.inf
            for near in range(1, radius + 1, 2):
                far = min(near + 1, radius)
                nearer, farther = (
                    heights[start + near * direction :],
                    heights[start + far * direction :],
                )
                per_near, per_far = np.float32(1 / (near * step_m)), np.float32(1 / (far * step_m))
                for i in range(count):
                    a, b = (nearer[i] - here[i]) * per_near, (farther[i] - here[i]) * per_far
                    high, low = highest[i], lowest[i]
                    high, low = a if a > high else high, a if a < low else low
                    highest[i], lowest[i] = b if b > high else high, b if b < low else low
            for i in range(count):
                # atan(a) + atan(b) > t, without the arctangents
                total = highest[i] + lowest[i]
                limit = flat * (np.float32(1) - highest[i] * lowest[i])
                higher = (total > limit) & (total > 0)
                lower = (total < -limit) & (total < 0)
                code[i] += np.int32(higher + 9 * lower + 81 * (highest[i] < lowest[i]))
        for i in range(count):
            forms[start + i] = FORM_OF.flat[code[i]] if code[i] < 81 else UNCLASSIFIED
