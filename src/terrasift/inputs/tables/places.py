"""The user's own list of places, as site centres in place of the grid."""

from pathlib import Path

from terrasift.inputs.body import Body
from terrasift.inputs.places import Places
from terrasift.inputs.tables.points import read_points
from terrasift.inputs.tables.positions import position_columns

NAME_COLUMNS = ("site", "name", "feature_name", "id")


def read_places(path: Path, body: Body) -> Places:
    """Read a table with columns lon and lat, or a layer of points. Unnamed places count from 1."""
    points = read_points(path, body, "place")
    table = points.table
    named = table.find(*NAME_COLUMNS)
    names = table.text(named) if named else [""] * len(points.lon)
    used = named, *position_columns(table)
    return Places(
        points.lon.tolist(),
        points.lat.tolist(),
        [name or str(number) for number, name in enumerate(names, 1)],
        {str(name): table.text(name).tolist() for name in table.cells if name not in used},
    )
