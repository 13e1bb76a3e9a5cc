"""A drafted map, and the labels that it was drafted from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from terrasift.inputs.maps.unit import Unit
from terrasift.learning.accuracy import Accuracy
from terrasift.study.saved_study import SavedStudy

# Ground is called certain from this probability up.
SURE = 0.75
CONTACT, SOURCE_BOUNDARY, MAP_BOUNDARY = "contact", "source boundary", "map boundary"


@dataclass(frozen=True)
class Labels:
    """A mapper's labels that lie on the ground. ``units`` are in the legend's order, with colours.

    ``features`` has a row for each: its ``unit`` (a place in ``units``), ``file`` (one in
    ``files``), ``where`` it is in that file, and a ``lon`` and ``lat`` on it. ``shapes`` are their
    parts in degrees, polygons that win an overlap first, and ``owners`` each part's feature.

    By parcel, ``feature`` is the one that labels it, or -1; ``is_point`` says that this is a point,
    and ``is_marked`` a point or a line. ``is_declined`` is where the mapper could not say.
    ``clashes`` pairs each feature that lost its place with the one that took it.
    """

    files: list[Path]
    units: list[Unit]
    features: pd.DataFrame
    shapes: np.ndarray
    owners: np.ndarray
    feature: np.ndarray
    is_point: np.ndarray
    is_marked: np.ndarray
    is_declined: np.ndarray
    clashes: list[tuple[int, int]]
    alarms: list[str]
    notes: list[str]

    @property
    def unit(self) -> np.ndarray:
        """By parcel: its place in ``units``, or -1."""
        return np.append(self.features["unit"].to_numpy(), -1)[self.feature]


@dataclass(frozen=True)
class Draft:
    """Unit ids count from 1 in the order of ``labels.units``. Id 0 is ground unlike every label.

    ``polygons``: geometry, id, probability, area_km2, and the feature that drew it or -1.
    ``contacts``: geometry, kind, feature as before, leeway_m, is_located, is_certain.
    ``units`` is draft_units.csv, with each unit's ``descriptions`` beside it.
    ``questions``: rank, lon, lat, likeliest, probability, runner_up, is_unlike.
    ``doubted``: feature, looks_like, probability, for labels that the others contradict.
    ``ids`` and ``probability`` are by parcel. ``expected`` is the share of the drafted ground that
    should be right, with its 95% interval; it is None if the mapper's polygons cover it all.
    """

    study: SavedStudy
    labels: Labels
    least_km2: float
    polygons: pd.DataFrame
    contacts: pd.DataFrame
    units: pd.DataFrame
    descriptions: list[str]
    questions: pd.DataFrame
    doubted: pd.DataFrame
    ids: np.ndarray
    probability: np.ndarray
    expected: tuple[float, float, float] | None
    held_out: Accuracy | None
    by_distance: pd.DataFrame
