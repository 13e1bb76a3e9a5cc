"""The user's own list of places, as site centres in place of the grid."""

from pathlib import Path

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.body import Body
from terrasift.inputs.places import Places
from terrasift.inputs.shapes.reading import WKT_NAMES, read_shapes
from terrasift.inputs.tables.positions import position_columns

NAME_COLUMNS = ("site", "name", "feature_name", "id", "crater_id")


def read_places(path: Path, body: Body) -> Places:
    """Every point, and the centre of each line or polygon. Unnamed places count from 1."""
    shapes = read_shapes(path, body)
    table, centres = shapes.table, shapes.centres()
    if (unplaced := np.setdiff1d(np.arange(len(shapes)), centres.rows)).size:
        raise InputError(
            f"{path}: {table.where(unplaced[0])} has no valid position. Draw it, or remove it."
        )
    named = table.find(*NAME_COLUMNS)
    names = table.text(named).iloc[centres.rows] if named else [""] * len(centres)
    used = named, *position_columns(table), table.find(*WKT_NAMES)
    others = [name for name in table.cells if name not in used]
    return Places(
        centres.lon.tolist(),
        centres.lat.tolist(),
        [name or str(number) for number, name in enumerate(names, 1)],
        {str(name): table.text(name).iloc[centres.rows].tolist() for name in others},
    )
