"""Which label has each piece of ground.

The later round wins. Within a round, the mapper's own file beats the draft; then a point beats a
line, a line a polygon, and a small polygon a large one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from terrasift.ground.outlines.longitudes import from_west
from terrasift.inputs.coordinates import directions, extent_of_points
from terrasift.inputs.shapes.lines import Lines
from terrasift.inputs.shapes.points import Points
from terrasift.mapping.labels.drawn import Drawn, circles, first_holder
from terrasift.mapping.labels.record import Cells, width_deg
from terrasift.mapping.work.rows import Origin, Row

STEPS_PER_PARCEL = 8
# A line labels the parcels that it crosses for this share of their width, and not their corners.
LEAST_CROSSING = 0.3
# A polygon that loses ground to one this much of its size is in dispute, and not just overlain.
RIVAL_SHARE = 0.5
# A point is in one place with a rival that is this share of a parcel away: an equal, or a better.
SAME_PLACE, CORRECTED = 0.02, 0.5


@dataclass(frozen=True)
class Ruling:
    """All is by the labels' rows, with -1 for none.

    ``areas`` are the shapes that settle ground, from the one that wins every overlap: polygons,
    and patches round the points and lines that overrule one. ``by_parcel`` is what labels each
    parcel. ``marks`` are on the points and lines, and ``is_standing`` where they are not
    overruled. ``clashes`` pairs a loser with its winner.
    """

    areas: np.ndarray
    area_rows: np.ndarray
    by_parcel: np.ndarray
    is_marked: np.ndarray
    marks: Points
    is_standing: np.ndarray
    clashes: list[tuple[int, int]]


def standing_of(rows: Sequence[Row]) -> np.ndarray:
    """The higher wins."""
    rounds = np.array([row.drawn_round for row in rows], dtype=int)
    is_own = np.array([row.origin != Origin.DRAFT for row in rows], dtype=int)
    fineness = 2 - shapely.get_dimensions([row.shape for row in rows])
    return (2 * rounds + is_own) * 3 + fineness


def rule(
    rows: Sequence[Row], drawn: Drawn, names: np.ndarray, parcels: Cells, west: float
) -> Ruling:
    """``names`` are the rows' units, and empty for a polygon that only takes ground away."""
    standing = standing_of(rows)
    polygons = drawn.polygons
    # Equals go by name, so that the order of the polygons in a file changes nothing.
    polygons = polygons[np.argsort(names[polygons.rows], kind="stable")]
    by_size = np.argsort(np.argsort(_areas(polygons.parts), kind="stable"))
    polygons = polygons[np.lexsort((by_size, -standing[polygons.rows]))]
    outlines = polygons.in_degrees(west)

    def polygon_at(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        if not polygons:
            return np.full(len(lon), -1)
        holder = first_holder(outlines, shapely.points(from_west(lon, west), lat))
        return np.append(polygons.rows, -1)[holder]

    points = drawn.points[parcels.rows_at(drawn.points.lon, drawn.points.lat) >= 0]
    marks = Points.joined(points, _along_lines(drawn.lines, parcels, polygon_at))
    within = polygon_at(marks.lon, marks.lat)
    is_overruled = (within >= 0) & (standing[within] > standing[marks.rows])
    under = parcels.rows_at(marks.lon, marks.lat)
    offset = np.linalg.norm(directions(marks.lon, marks.lat) - parcels.points[under], axis=1)
    # Of equals the one nearer the parcel's middle wins, and of two in one place the later.
    order = np.lexsort((-marks.rows, offset.round(9), -standing[marks.rows]))
    order = order[~is_overruled[order]]
    taken, first = np.unique(under[order], return_index=True)
    covering = polygon_at(parcels.lon, parcels.lat)
    by_parcel = covering.copy()
    by_parcel[taken] = marks.rows[order[first]]
    is_marked = by_parcel != covering

    winner = np.where(is_overruled, within, by_parcel[under])
    has_won = names[winner] == names[marks.rows]
    is_point = np.arange(len(marks)) < len(points)
    # Points that only share a parcel are each drawn where they are.
    best = np.zeros(len(parcels), int)
    best[taken] = order[first]
    places = directions(marks.lon, marks.lat)
    gap = np.linalg.norm(places - places[best[under]], axis=1) / np.radians(width_deg(parcels))
    least_gap = np.where(standing[winner] > standing[marks.rows], CORRECTED, SAME_PLACE)
    has_won |= is_point & ~is_overruled & (gap > least_gap)
    _overrule_repeats(has_won, winner, marks[is_point], names, standing)
    carves = has_won & ~is_overruled & (within >= 0)
    carves &= (names[within] != names[marks.rows]) & (names[within] != "")
    lost = is_point & ~has_won
    clashes = [
        *zip(marks.rows[lost], winner[lost], strict=True),
        *zip(within[carves], marks.rows[carves], strict=True),
        *_rival_polygons(outlines, polygons.rows, standing),
    ]
    inner = polygons.inner_points()
    _add_small_polygons(by_parcel, inner[polygon_at(inner.lon, inner.lat) == inner.rows], parcels)
    patches, patch_rows = _patches(drawn, np.unique(marks.rows[carves]), parcels, west)
    area_rows = np.concatenate([polygons.rows, patch_rows])
    order = np.argsort(-standing[area_rows], kind="stable")
    return Ruling(
        areas=np.concatenate([outlines, patches])[order],
        area_rows=area_rows[order],
        by_parcel=by_parcel,
        is_marked=is_marked,
        marks=marks,
        is_standing=has_won & ~is_overruled,
        clashes=[
            (int(loser), int(won))
            for loser, won in dict.fromkeys(clashes)
            if rows[loser].drawn_round == rows[won].drawn_round and names[loser] != names[won]
        ],
    )


def _overrule_repeats(
    has_won: np.ndarray, winner: np.ndarray, points: Points, names: np.ndarray, standing: np.ndarray
) -> None:
    """Of the points in one very place the last word stands, whoever has their parcel."""
    table = pd.DataFrame({"lon": points.lon, "lat": points.lat, "row": points.rows}).round(9)
    table = table.iloc[np.lexsort((points.rows, standing[points.rows]))]
    last = table.groupby(["lon", "lat"])["row"].transform("last").sort_index().to_numpy()
    beaten = np.flatnonzero(names[last] != names[points.rows])
    has_won[beaten] = False
    winner[beaten] = last[beaten]


def _areas(polygons: np.ndarray) -> np.ndarray:
    """Within their outer rings, in square degrees of arc."""
    outer = shapely.polygons(shapely.get_exterior_ring(polygons))
    return shapely.area(outer) * np.cos(np.radians(shapely.get_y(shapely.centroid(outer))))


def _along_lines(
    lines: Lines, parcels: Cells, polygon_at: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> Points:
    """A point in each parcel and polygon that a line crosses, half way across.

    A short line has one where most of it lies.
    """
    if not lines:
        return Points(np.empty(0), np.empty(0), np.empty(0, dtype=int))
    width = width_deg(parcels)
    near = extent_of_points(parcels.lon, parcels.lat).widened(2 * width)
    steps, lengths = lines.along(width / STEPS_PER_PARCEL, near)
    under = parcels.rows_at(steps.lon, steps.lat)
    table = pd.DataFrame({"row": steps.rows, "parcel": under, "length": lengths})
    table = table.assign(polygon=polygon_at(steps.lon, steps.lat))[under >= 0]
    crossed = table.groupby(["row", "parcel"])["length"].transform("sum")
    longest = crossed.groupby(table["row"]).transform("max")
    is_crossing = crossed >= np.minimum(LEAST_CROSSING * width, longest)
    is_first_in_polygon = ~table.duplicated(["row", "polygon"]) & (table["polygon"] >= 0)
    parts = table[is_crossing | is_first_in_polygon].groupby(["row", "parcel", "polygon"])
    is_middle = parts.cumcount() == parts["length"].transform("size") // 2
    return steps[is_middle.index[is_middle].to_numpy()]


def _rival_polygons(
    outlines: np.ndarray, rows: np.ndarray, standing: np.ndarray
) -> list[tuple[int, int]]:
    """Those whose middle went to one of a higher standing, or to one nearly as large."""
    holder = first_holder(outlines, shapely.point_on_surface(outlines))
    lost = np.flatnonzero((holder >= 0) & (rows[holder] != rows))
    won = holder[lost]
    is_rival = shapely.area(outlines[won]) >= RIVAL_SHARE * shapely.area(outlines[lost])
    is_rival |= standing[rows[won]] > standing[rows[lost]]
    return list(zip(rows[lost[is_rival]], rows[won[is_rival]], strict=True))


def _add_small_polygons(by_parcel: np.ndarray, inner: Points, parcels: Cells) -> None:
    """One that covers no parcel's middle teaches by the parcel under it, if that is free."""
    small = inner[~np.isin(inner.rows, by_parcel)]
    under = parcels.rows_at(small.lon, small.lat)
    is_free = (under >= 0) & (by_parcel[under] < 0)
    by_parcel[under[is_free]] = small.rows[is_free]


def _patches(
    drawn: Drawn, rows: np.ndarray, parcels: Cells, west: float
) -> tuple[np.ndarray, np.ndarray]:
    """The ground that these points and lines take from a polygon: a parcel each way."""
    if not len(rows):
        return np.empty(0, dtype=object), rows
    width = width_deg(parcels)
    steps, _ = drawn.lines[np.isin(drawn.lines.rows, rows)].along(width / STEPS_PER_PARCEL)
    centres = Points.joined(drawn.points[np.isin(drawn.points.rows, rows)], steps)
    discs = pd.Series(circles(centres, width, west)).groupby(centres.rows)
    return np.array([shapely.union_all(own.to_numpy()) for _, own in discs], dtype=object), rows
