"""What each class of a landform map is like, in physical units."""

import numpy as np
import pandas as pd

from terrasift.ground.sites.window import Window, cut_windows
from terrasift.ground.terrain.landforms import FORMS, geomorphons
from terrasift.inputs.rasters.mosaic import Mosaic
from terrasift.mapping.landforms.cells import LandformCells
from terrasift.pages.figures.palette import cluster_colour, heat_colour

# So many cells of each class are looked at, to this many pixels round them.
SAMPLE, REACH = 150, 10
DRY = ("#fbf6d5", "#a9dc8c", "#3f9e6b", "#e8b62f", "#dd6420", "#a51d4d", "#43123f")
FLOODED = ("#8fd0e6", "#1c4f9c")


def legend_of(
    names: list[str],
    areas_km2: np.ndarray,
    classes: np.ndarray,
    cells: LandformCells,
    mosaics: list[Mosaic],
    rng: np.random.Generator,
) -> pd.DataFrame:
    """A row for each class, with the medians of its cells and its commonest geomorphon."""
    numbers = np.arange(1, len(names) + 1)
    legend = {
        "class": numbers,
        "name": names,
        "colour": [cluster_colour(number) for number in numbers.tolist()],
        "area_km2": areas_km2,
        "share": areas_km2 / areas_km2.sum(),
    }
    drainage = cells.drainage
    measured = pd.DataFrame(
        {
            "elevation_m": cells.heights_m,
            "flood_depth_m": drainage.flood_depth_m,
            "contributing_area_km2": drainage.area_km2,
            "filled_contributing_area_km2": drainage.filled_area_km2,
        }
    )
    shuffled = rng.permutation(len(classes))
    sample = shuffled[pd.Series(shuffled).groupby(classes[shuffled]).cumcount() < SAMPLE]
    pixel_m, side = cells.grid.pixel_m, 2 * REACH + 1
    window = Window(cells.ground.radius_m, side * pixel_m / 1000, side)
    heights_m = cut_windows(mosaics, window, cells.ground.lon[sample], cells.ground.lat[sample])
    shapes = shapes_of(heights_m, pixel_m, np.bincount(classes)[classes[sample]])
    is_dry = drainage.flood_depth_m[sample] == 0
    shapes.insert(1, "filled_slope_deg", shapes["slope_deg"].where(is_dry, 0))
    forms = pd.crosstab(classes[sample], shapes.pop("form"), normalize="index")
    forms = forms.reindex(columns=list(FORMS), fill_value=0)
    typical = measured.groupby(classes).median().join(shapes.groupby(classes[sample]).median())
    typical = typical.astype(float) + 0.0
    typical = typical.assign(geomorphon=forms.idxmax(axis=1), geomorphon_share=forms.max(axis=1))
    return pd.DataFrame(legend).join(typical)


def shapes_of(heights_m: np.ndarray, pixel_m: float, weights: np.ndarray) -> pd.DataFrame:
    """At the middle of each window: the slope, the geomorphon, and minus the Laplacian per km."""
    here = heights_m[:, REACH, REACH]
    east, west = heights_m[:, REACH, REACH + 1], heights_m[:, REACH, REACH - 1]
    north, south = heights_m[:, REACH - 1, REACH], heights_m[:, REACH + 1, REACH]
    tangent = np.hypot(east - west, north - south) / (2 * pixel_m)
    is_known = np.isfinite(tangent)
    usual = 0.0
    if is_known.any():
        usual = np.quantile(
            tangent[is_known], 0.5, weights=weights[is_known], method="inverted_cdf"
        )
    forms = geomorphons(heights_m, pixel_m, REACH, np.full(len(here), usual / 2))
    return pd.DataFrame(
        {
            "slope_deg": np.degrees(np.arctan(tangent)),
            "curvature_per_km": 1000 * (4 * here - east - west - north - south) / pixel_m**2,
            "form": np.array([*FORMS, ""])[forms[:, REACH, REACH]],
        }
    )


def is_flooded(legend: pd.DataFrame) -> pd.Series:
    """Which classes lie mostly under the filled surface, which is level there."""
    return legend["filled_slope_deg"] < legend["slope_deg"] / 2


def colours_by_slope(legend: pd.DataFrame) -> list[str]:
    """Through cream, green, yellow and red to purple, from the gentlest class to the steepest.

    Those that lie mostly under the filled surface take blues.
    """
    flooded = is_flooded(legend)
    by_slope = legend["slope_deg"].groupby(flooded)
    rank = by_slope.rank(method="first", na_option="bottom") - 1
    places = rank / np.maximum(by_slope.transform("size") - 1, 1)
    ramps = [FLOODED if wet else DRY for wet in flooded]
    return [heat_colour(place, ramp) for place, ramp in zip(places, ramps, strict=True)]
