"""What each class of a landform map is like, in physical units."""

import numpy as np
import pandas as pd

from terrasift.ground.terrain.landforms import FORMS, geomorphons
from terrasift.mapping.landforms.layers import SmallParcels
from terrasift.mapping.landforms.metric import Metric
from terrasift.pages.figures.palette import cluster_colour, heat_colour

FORM_SAMPLE, REACH = 400, 10
DRY = ("#fbf6d5", "#a9dc8c", "#3f9e6b", "#e8b62f", "#dd6420", "#a51d4d", "#43123f")
FLOODED = ("#8fd0e6", "#1c4f9c")


def legend_of(
    names: list[str],
    areas_km2: np.ndarray,
    classes: np.ndarray,
    parcels: SmallParcels,
    heights_m: np.ndarray,
    metric: Metric,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """A row for each class, with the medians of its parcels and its commonest geomorphon."""
    numbers = np.arange(1, len(names) + 1)
    legend = {
        "class": numbers,
        "name": names,
        "colour": [cluster_colour(number) for number in numbers.tolist()],
        "area_km2": areas_km2,
        "share": areas_km2 / areas_km2.sum(),
    }
    sample = (
        parcels.layers.sample(frac=1, random_state=rng)
        .groupby(pd.Series(classes))
        .head(FORM_SAMPLE)
        .index
    )
    row, column = (np.rint(axis[sample]).astype(int) for axis in (parcels.row, parcels.column))
    flat = np.tan(np.radians(parcels.layers["slope_deg"].median())) / 2
    shares = pd.crosstab(
        classes[sample], forms_at(heights_m, metric, row, column, flat), normalize="index"
    )
    shares = shares.reindex(columns=list(FORMS), fill_value=0)
    typical = parcels.layers.groupby(classes).median() + 0.0
    typical = typical.assign(geomorphon=shares.idxmax(axis=1), geomorphon_share=shares.max(axis=1))
    return pd.DataFrame(legend).join(typical)


def forms_at(
    heights_m: np.ndarray, metric: Metric, row: np.ndarray, column: np.ndarray, flat: float
) -> np.ndarray:
    """The geomorphons of some cells, from the cells nearest to a square lattice round each."""
    width, shear, height = metric.steps_at(row, column)[..., None, None]
    down, across = np.ogrid[-REACH : REACH + 1, -REACH : REACH + 1]
    east = np.rint((across * height - down * shear) / width).astype(int)
    cells = row[:, None, None] + down, column[:, None, None] + east
    around = heights_m[
        tuple(at.clip(0, n - 1) for at, n in zip(cells, heights_m.shape, strict=True))
    ]
    forms = geomorphons(around / height, 1.0, REACH, np.full(len(row), flat))[:, REACH, REACH]
    return np.array([*FORMS, ""])[forms]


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
