"""What each class of a landform map is like, in physical units."""

import numpy as np
import pandas as pd

from terrasift.ground.terrain.landforms import FORM_OF, FORMS
from terrasift.landforms.measures import Layers
from terrasift.report.figures.palette import cluster_colour, heat_colour

DRY = ("#fbf6d5", "#a9dc8c", "#3f9e6b", "#e8b62f", "#dd6420", "#a51d4d", "#43123f")
FLOODED = ("#8fd0e6", "#1c4f9c")


def legend_of(
    names: list[str], area_m2: np.ndarray, classes: np.ndarray, values: Layers
) -> pd.DataFrame:
    """A row for each class, with medians and the commonest geomorphon of a sample of cells.

    A class too rare to be in the sample has neither.
    """
    numbers = list(range(1, len(names) + 1))
    measures = {
        "elevation_m": values["elevation_m"],
        "flood_depth_m": values["flood_depth_m"],
        "slope_deg": np.degrees(np.arctan(values["slope"])),
        "contributing_area_km2": values["area_m2"] / 1e6,
        "filled_slope_deg": np.degrees(np.arctan(values["filled_slope"])),
        "filled_contributing_area_km2": values["filled_area_m2"] / 1e6,
        "curvature_per_km": 1000 * values["curvature_per_m"] + 0.0,
    }
    forms = pd.Series(np.array(FORMS)[FORM_OF[values["lower"], values["higher"]]])
    shares = pd.crosstab(classes, forms, normalize="index")
    typical = pd.DataFrame(measures).groupby(classes).median()
    typical = typical.assign(geomorphon=shares.idxmax(axis=1), geomorphon_share=shares.max(axis=1))
    legend = {
        "class": numbers,
        "name": names,
        "colour": [cluster_colour(number) for number in numbers],
        "area_km2": area_m2 / 1e6,
        "share": area_m2 / area_m2.sum(),
    }
    return pd.DataFrame(legend).join(typical.reindex(numbers).reset_index(drop=True))


def colours_by_slope(legend: pd.DataFrame) -> list[str]:
    """Through cream, green, yellow and red to purple, from the gentlest class to the steepest.

    Those that lie mostly under the filled surface take blues. Clusters split a plain several ways,
    and unrelated colours would hide all else in its speckle.
    """
    flooded = (legend["flood_depth_m"] > 0) & (legend["filled_slope_deg"] == 0)
    by_slope = legend["slope_deg"].groupby(flooded)
    rank = by_slope.rank(method="first", na_option="bottom") - 1
    places = rank / np.maximum(by_slope.transform("size") - 1, 1)
    ramps = [FLOODED if wet else DRY for wet in flooded]
    return [heat_colour(place, ramp) for place, ramp in zip(places, ramps, strict=True)]
