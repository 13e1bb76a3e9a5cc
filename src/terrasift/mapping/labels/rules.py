"""Which label has each piece of ground.

The later round wins. Within a round, the mapper's own file beats the draft; then a point beats a
line, a line a polygon, and a small polygon a large one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from terrasift.ground.outlines.longitudes import from_west
from terrasift.inputs.coordinates import directions, extent_of_points
from terrasift.inputs.shapes.lines import Lines
from terrasift.inputs.shapes.points import Points
from terrasift.mapping.labels.drawn import Drawn, first_holder
from terrasift.mapping.labels.record import Cells, width_deg
from terrasift.mapping.work.rows import Origin, Row

STEPS_PER_PARCEL = 8
# A line labels the parcels that it crosses for this share of their width, and not their corners.
LEAST_CROSSING = 0.3
# A polygon that loses ground to one this much of its size is in dispute, and not just overlain.
RIVAL_SHARE = 0.5
# A mark is in one place with a rival that is this share of a parcel away: an equal, or a better.
SAME_PLACE, CORRECTED = 0.02, 0.25
# So many of the marks nearest to each are looked at.
MOST_RIVALS = 16


@dataclass(frozen=True)
class Ruling:
    """All is by the labels' rows, with -1 for none.

    ``areas`` are the polygons, from the one that wins every overlap. ``by_parcel`` is what labels
    each parcel. ``marks`` are the points, and places close together along the lines. They are
    ``is_standing`` where they are not overruled, and ``is_teaching`` once in each parcel that a
    line crosses. ``clashes`` pairs a loser with its winner.
    """

    areas: np.ndarray
    area_rows: np.ndarray
    by_parcel: np.ndarray
    is_marked: np.ndarray
    marks: Points
    is_standing: np.ndarray
    is_teaching: np.ndarray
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
    steps, is_midway = _along_lines(drawn.lines, parcels)
    marks = Points.joined(points, steps)
    is_point = np.arange(len(marks)) < len(points)
    within = polygon_at(marks.lon, marks.lat)
    is_covered = (within >= 0) & (standing[within] > standing[marks.rows])
    winner = within.copy()
    winner[~is_covered] = _better_marks(marks[~is_covered], names, standing, width_deg(parcels))
    is_standing = winner < 0
    is_teaching = is_standing & np.append(np.ones(len(points), bool), is_midway)

    teachers = marks[is_teaching]
    under = parcels.rows_at(teachers.lon, teachers.lat)
    offset = np.linalg.norm(directions(teachers.lon, teachers.lat) - parcels.points[under], axis=1)
    # Of equals the one nearer the parcel's middle wins, and of two in one place the later.
    order = np.lexsort((-teachers.rows, offset.round(9), -standing[teachers.rows]))
    taken, first = np.unique(under[order], return_index=True)
    covering = polygon_at(parcels.lon, parcels.lat)
    by_parcel = covering.copy()
    by_parcel[taken] = teachers.rows[order[first]]
    is_marked = by_parcel != covering
    inner = polygons.inner_points()
    _add_small_polygons(by_parcel, inner[polygon_at(inner.lon, inner.lat) == inner.rows], parcels)

    carves = is_standing & (within >= 0) & (names[within] != "")
    lost = is_point & ~is_standing
    clashes = [
        *zip(marks.rows[lost], winner[lost], strict=True),
        *zip(within[carves], marks.rows[carves], strict=True),
        *_rival_polygons(outlines, polygons.rows, standing),
    ]
    return Ruling(
        areas=outlines,
        area_rows=polygons.rows,
        by_parcel=by_parcel,
        is_marked=is_marked,
        marks=marks,
        is_standing=is_standing,
        is_teaching=is_teaching,
        clashes=[
            (int(loser), int(won))
            for loser, won in dict.fromkeys(clashes)
            if rows[loser].drawn_round == rows[won].drawn_round and names[loser] != names[won]
        ],
    )


def _better_marks(
    marks: Points, names: np.ndarray, standing: np.ndarray, parcel_deg: float
) -> np.ndarray:
    """For each, the row of one of another unit that overrules it by being in its place, or -1.

    Of equals in one place the last word stands.
    """
    winner = np.full(len(marks), -1)
    if not marks:
        return winner
    places = directions(marks.lon, marks.lat) / np.radians(parcel_deg)
    gaps, near = KDTree(places).query(places, MOST_RIVALS, distance_upper_bound=CORRECTED)
    mark, rank = np.nonzero(np.isfinite(gaps))
    own, other = marks.rows[mark], marks.rows[near[mark, rank]]
    is_later_equal = (standing[other] == standing[own]) & (other > own)
    is_better = (standing[other] > standing[own]) | (
        is_later_equal & (gaps[mark, rank] < SAME_PLACE)
    )
    unit = pd.factorize(names)[0]
    is_beaten = is_better & (unit[other] != unit[own])
    np.maximum.at(winner, mark[is_beaten], other[is_beaten])
    return winner


def _areas(polygons: np.ndarray) -> np.ndarray:
    """Within their outer rings, in square degrees of arc."""
    outer = shapely.polygons(shapely.get_exterior_ring(polygons))
    return shapely.area(outer) * np.cos(np.radians(shapely.get_y(shapely.centroid(outer))))


def _along_lines(lines: Lines, parcels: Cells) -> tuple[Points, np.ndarray]:
    """Steps along them with their ends, and which step is half way across each parcel they cross.

    A short line crosses the parcel where most of it lies.
    """
    if not lines:
        return Points(np.empty(0), np.empty(0), np.empty(0, dtype=int)), np.empty(0, bool)
    width = width_deg(parcels)
    near = extent_of_points(parcels.lon, parcels.lat).widened(2 * width)
    steps, lengths = lines.along(width / STEPS_PER_PARCEL, near)
    under = parcels.rows_at(steps.lon, steps.lat)
    steps, lengths, under = steps[under >= 0], lengths[under >= 0], under[under >= 0]
    table = pd.DataFrame({"row": steps.rows, "parcel": under, "length": lengths})
    parts = table.groupby(["row", "parcel"])
    crossed = parts["length"].transform("sum")
    longest = crossed.groupby(table["row"]).transform("max")
    is_crossing = crossed >= np.minimum(LEAST_CROSSING * width, longest)
    is_midway = is_crossing & (parts.cumcount() == parts["length"].transform("size") // 2)
    # A line that was drawn freehand has far more vertices than it needs steps.
    is_kept = is_midway | (
        np.diff(lengths.cumsum() * 2 * STEPS_PER_PARCEL // width, prepend=-1) > 0
    )
    lon, lat = shapely.get_coordinates(shapely.get_point(lines.parts[:, None], [0, -1])).T
    ends = Points(lon % 360, lat, np.repeat(lines.rows, 2))
    ends = ends[parcels.rows_at(ends.lon, ends.lat) >= 0]
    is_midway = np.append(is_midway[is_kept], np.zeros(len(ends), bool))
    return Points.joined(steps[is_kept.to_numpy()], ends), is_midway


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
