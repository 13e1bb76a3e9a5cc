"""A drafted map."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from terrasift.inputs.maps.drafted import UNASSIGNED, UNMAPPED
from terrasift.inputs.maps.unit import Unit
from terrasift.learning.accuracy import Accuracy
from terrasift.mapping.draft.frame import Frame
from terrasift.mapping.draft.ground import Ground
from terrasift.mapping.draft.sketch import Sketch
from terrasift.mapping.labels.record import Labels
from terrasift.mapping.work.rows import Row, Work
from terrasift.study.saved_study import SavedStudy

# Ground is called certain from this probability up.
SURE = 0.75
SOURCE_BOUNDARY, MAP_BOUNDARY, DATA_BOUNDARY = "source boundary", "map boundary", "data boundary"
UNLIKE_GROUND = Unit(UNASSIGNED, "Ground unlike every label", "#ffffff")
UNMAPPED_GROUND = Unit(UNMAPPED, "Unmapped ground", "#bebebe")


@dataclass(frozen=True)
class Draft:
    """Unit ids count from 1 in the order of ``labels.units``. Id 0 is ground unlike every
    label, and -1 is unmapped.

    ``polygons``: geometry, id, probability, area_km2, and the feature that drew it or -1.
    ``contacts``: geometry, kind, feature as before, leeway_m, is_located, is_certain. They are
    the edges of the polygons, except where one of the mapper's own ``lines`` lies along them.
    ``units`` is draft_units.csv, with each unit's ``descriptions`` beside it.
    ``questions``: rank, lon, lat, likeliest, probability, runner_up, is_unlike.
    ``doubted``: feature, looks_like, probability, for labels that the others contradict.
    ``ids`` and ``probability`` are by cell of ``ground``. ``expected`` is the share of the drafted
    ground that should be right, with its 95% interval. It is None if the mapper's work covers it
    all, or the labels cannot be tested.
    """

    study: SavedStudy
    work: Work
    frame: Frame
    ground: Ground
    labels: Labels
    least_km2: float
    polygons: pd.DataFrame
    contacts: pd.DataFrame
    lines: list[Row]
    units: pd.DataFrame
    descriptions: list[str]
    questions: pd.DataFrame
    doubted: pd.DataFrame
    ids: np.ndarray
    probability: np.ndarray
    expected: tuple[float, float, float] | None
    held_out: Accuracy | None
    by_distance: pd.DataFrame
    sketch: Sketch

    @property
    def units_by_id(self) -> list[Unit]:
        """Unmapped ground is last, where its id of -1 finds it."""
        return [UNLIKE_GROUND, *self.labels.units, UNMAPPED_GROUND]
