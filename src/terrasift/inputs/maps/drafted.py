"""How a map that ``terrasift draft`` wrote is known again, and what in it is the model's."""

import numpy as np

from terrasift.inputs.shapes.shapes import Shapes

MODEL_SOURCE, DRAFTED_AS = "terrasift-draft", "drafted_as"
# Ground that is unlike every label, and ground that has no heights.
NO_UNITS = UNASSIGNED, UNMAPPED = "unassigned", "unmapped"
NOT_INDEPENDENT = (
    "This map is a model's draft, made from terrain. That terrain agrees with it is not "
    "independent evidence."
)


def is_draft(shapes: Shapes) -> bool:
    """Whether it has the column that every draft has."""
    return bool(shapes.table.find(DRAFTED_AS))


def is_models_own(shapes: Shapes) -> np.ndarray:
    """By row: whether it still has the unit and the source that the model gave it."""
    table = shapes.table
    if not (drafted := table.find(DRAFTED_AS)):
        return np.zeros(len(shapes), dtype=bool)
    source = table.find("DataSourceID", "DataSource")
    is_unclaimed = table.labels(source) == MODEL_SOURCE if source else True
    return is_unclaimed & (shapes.labels == table.labels(drafted)) & (shapes.labels != "")
