"""The user's own list of places, as site centres in place of the grid."""

from dataclasses import dataclass
from pathlib import Path

from terrasift.inputs.body import Body
from terrasift.inputs.tables.points import read_points

NAME_COLUMNS = ("site", "name", "id")


@dataclass(frozen=True)
class Places:
    """Centres in degrees, and what each is called. A place's id is its position in the lists."""

    lon: list[float]
    lat: list[float]
    names: list[str]


def read_places(path: Path, body: Body) -> Places:
    """Read a table with columns lon and lat, or a layer of points. Unnamed places count from 1."""
    points = read_points(path, body, "place")
    named = points.table.find(*NAME_COLUMNS)
    names = points.table.text(named) if named else [""] * len(points.lon)
    return Places(
        points.lon.tolist(), points.lat.tolist(), [n or str(i) for i, n in enumerate(names, 1)]
    )
