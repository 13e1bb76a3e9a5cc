"""Putting a mapper's points, lines and polygons on the parcels."""

from collections import Counter

import numpy as np
import pandas as pd
import shapely

from terrasift.errors import InputError
from terrasift.ground.outlines.longitudes import from_west
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.units.record import Units
from terrasift.inputs.coordinates import directions, extent_of_points
from terrasift.inputs.maps.drafted import UNASSIGNED
from terrasift.inputs.maps.unit import Unit
from terrasift.inputs.shapes.points import Points
from terrasift.inputs.shapes.reading import joined_shapes
from terrasift.inputs.shapes.shapes import Shapes
from terrasift.mapping.draft.record import Labels
from terrasift.mapping.labels.answers import DONT_KNOW, LIKELIEST
from terrasift.mapping.labels.spelling import likely_slips
from terrasift.pages.figures.palette import unit_colours
from terrasift.pages.shown_units import legend_order, shown_units
from terrasift.pages.text.formats import counted, listing

MOST_UNITS, STEPS_PER_PARCEL, MOST_LISTED = 250, 8, 8
# A line labels the parcels that it crosses for this share of their width, and not their corners.
LEAST_CROSSING = 0.3


def place_labels(files: list[Shapes], known: list[Unit], parcels: Parcels, west: float) -> Labels:
    """``known`` are the units of any legends. Shapes get longitudes from ``west``."""
    if not files:
        raise InputError("--labels: the files hold no rows. Give at least one label of two units.")
    given = joined_shapes(files, [each.path.name for each in files], None)
    declined = given.points[given.labels[given.points.rows] == DONT_KNOW]
    given = given.select(~np.isin(given.labels, ["", DONT_KNOW, UNASSIGNED]))
    offered = np.unique(np.concatenate([given.points.rows, given.lines.rows, given.polygons.rows]))

    covering = given.polygons.rows_at(parcels.lon, parcels.lat)
    inner, outlines = given.polygons.inner_points(), given.polygons.in_degrees(west)
    on_ground = _touch_ground(outlines, parcels) | _is_on(inner, parcels)
    # An island, or a polygon in a gap of the DEM, teaches nothing but still belongs on the map.
    box = extent_of_points(parcels.lon, parcels.lat)
    is_within = (from_west(inner.lon, box.west) <= box.east) & (inner.lat >= box.south)
    on_ground |= np.isin(inner.rows, covering) | (is_within & (inner.lat <= box.north))
    points, marks = given.points[_is_on(given.points, parcels)], _along_lines(given, parcels)
    anchors = Points.joined(points, marks, inner[on_ground])
    rows, first = np.unique(anchors.rows, return_index=True)
    _check_enough(files, given, offered, rows, parcels)

    feature, clashes = _claims(given, parcels, covering, points, marks)
    is_marked = (feature != covering) & (feature >= 0)
    _add_small_polygons(feature, given.labels, inner[on_ground], parcels)
    units, slips = _legend(Counter(given.labels[rows]), known)
    place = {unit.symbol: i for i, unit in enumerate(units)}
    file = np.repeat(np.arange(len(files)), [*map(len, files)])[rows]
    features = pd.DataFrame(
        {
            "unit": [place[name] for name in given.labels[rows]],
            "file": file,
            "where": [_where(files, row) for row in rows],
            "lon": anchors.lon[first],
            "lat": anchors.lat[first],
        }
    )
    renumbered = np.full(len(given) + 1, -1)
    renumbered[rows] = np.arange(len(rows))
    drawn = given.polygons.order[on_ground[given.polygons.order]]
    lines = given.lines[np.isin(given.lines.rows, marks.rows)]
    dots = shapely.points(from_west(points.lon, west), points.lat)
    return Labels(
        files=[each.path for each in files],
        units=units,
        features=features,
        shapes=np.concatenate([outlines[drawn], lines.in_degrees(west), dots]),
        owners=renumbered[np.concatenate([inner.rows[drawn], lines.rows, points.rows])],
        feature=renumbered[feature],
        is_point=is_marked & np.isin(feature, points.rows),
        is_marked=is_marked,
        is_declined=np.isin(np.arange(len(parcels)), parcels.rows_at(declined.lon, declined.lat)),
        clashes=[(int(renumbered[lost]), int(renumbered[won])) for lost, won in clashes],
        alarms=slips + _off_the_ground(files, given, offered, rows),
        notes=[note for each in files for note in (*each.notes, *_blank_rows(each))],
    )


def _where(files: list[Shapes], row: int) -> str:
    """Such as "line 7 of points.csv", for a row of all the files together."""
    for each in files:
        if row < len(each):
            break
        row -= len(each)
    return f"{each.table.where(row)} of {each.path.name}"


def _is_on(points: Points, parcels: Parcels) -> np.ndarray:
    return parcels.rows_at(points.lon, points.lat) >= 0


def _touch_ground(shapes: np.ndarray, parcels: Parcels) -> np.ndarray:
    corners, owner = shapely.get_coordinates(shapes, return_index=True)
    return np.bincount(owner, parcels.rows_at(*corners.T) >= 0, len(shapes)) > 0


def _along_lines(given: Shapes, parcels: Parcels) -> Points:
    """A point in each parcel that a line crosses. A short line has one where most of it lies."""
    width_deg = np.degrees(1000 * parcels.size_km / parcels.radius_m)
    if not given.lines:
        return given.points[np.empty(0, dtype=int)]
    near = extent_of_points(parcels.lon, parcels.lat).widened(2 * width_deg)
    steps, lengths = given.lines.along(width_deg / STEPS_PER_PARCEL, near)
    under = parcels.rows_at(steps.lon, steps.lat)
    table = pd.DataFrame({"row": steps.rows, "parcel": under, "length": lengths})[under >= 0]
    crossed = table.groupby(["row", "parcel"])["length"].transform("sum")
    longest = crossed.groupby(table["row"]).transform("max")
    table = table[crossed >= np.minimum(LEAST_CROSSING * width_deg, longest)]
    return steps[table.drop_duplicates(["row", "parcel"]).index.to_numpy()]


def _claims(
    given: Shapes, parcels: Parcels, covering: np.ndarray, points: Points, marks: Points
) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """The row that labels each parcel, and each point that lost to a label of another unit.

    A polygon keeps what is drawn inside it. Otherwise a point beats a line, the one nearer the
    parcel's middle beats another, and of two in one place the later is taken as a correction.
    """
    claims = Points.joined(points, marks)
    under = parcels.rows_at(claims.lon, claims.lat)
    within = given.polygons.rows_at(claims.lon, claims.lat)
    offset = np.linalg.norm(directions(claims.lon, claims.lat) - parcels.points[under], axis=1)
    is_line = np.arange(len(claims)) >= len(points)
    order = np.lexsort((-claims.rows, offset.round(9), is_line))
    order = order[within[order] < 0]
    taken, first = np.unique(under[order], return_index=True)
    feature = covering.copy()
    feature[taken] = claims.rows[order[first]]
    winner = np.where(within >= 0, within, feature[under])
    lost = ~is_line & (given.labels[winner] != given.labels[claims.rows])
    return feature, list(zip(claims.rows[lost].tolist(), winner[lost].tolist(), strict=True))


def _add_small_polygons(
    feature: np.ndarray, names: np.ndarray, inner: Points, parcels: Parcels
) -> None:
    """One that covers no parcel's middle teaches by the parcel under it, if that is free."""
    small = inner[~np.isin(inner.rows, feature) & _is_on(inner, parcels)]
    under = parcels.rows_at(small.lon, small.lat)
    is_free = feature[under] < 0
    feature[under[is_free]] = small.rows[is_free]


def _check_enough(
    files: list[Shapes], given: Shapes, offered: np.ndarray, rows: np.ndarray, parcels: Parcels
) -> None:
    named, units = listing(each.path for each in files), sorted(set(given.labels[rows]))
    if not len(offered):
        notes = [note for each in files for note in each.notes]
        raise InputError(" ".join([f"{named}: no label has a unit. Fill in that field.", *notes]))
    if not units:
        marks = given.centres()
        raise InputError(
            f"{named}: no label lies on the study's ground. The labels span "
            f"{extent_of_points(marks.lon, marks.lat)}, and the ground "
            f"{extent_of_points(parcels.lon, parcels.lat)}. Check that longitudes are east, and "
            "not swapped with latitudes."
        )
    if len(units) == 1:
        off = f" Another {len(offered) - len(rows):,} are off it." * (len(offered) > len(rows))
        raise InputError(
            f"{named}: the labels on the study's ground have only one unit, '{units[0]}', and a "
            f"map needs two.{off} Label what lies round it too, or use terrasift similar to find "
            "ground like it."
        )
    if len(units) > MOST_UNITS:
        raise InputError(
            f"{named}: the labels have {len(units):,} different units, and the limit is "
            f"{MOST_UNITS}. Give the field that holds their symbols in --field."
        )


def _legend(counts: Counter, known: list[Unit]) -> tuple[list[Unit], list[str]]:
    """The labelled units in the legend's order, coloured as in the report; and likely slips."""
    listed: dict[str, Unit] = {}
    for unit in known:
        first = listed.get(unit.symbol, unit)
        stated = first.description or unit.description, first.colour or unit.colour
        listed[unit.symbol] = Unit(unit.symbol, *stated)
    listed.pop(UNASSIGNED, None)
    others = sorted(set(counts) - set(listed))
    # A legend that shares no unit with the labels is another map's.
    has_legend = len(others) < len(counts)
    own = [listed[name] for name in sorted(listed)] if has_legend else [*map(Unit, others)]
    shown = shown_units(Units.whole(own, np.arange(len(own))), "", has_pages=False)
    by_name = {each.name: Unit(each.name, each.description, each.colour) for each in shown}
    if has_legend:
        colours = unit_colours([each.colour for each in shown] + [""] * len(others))[len(shown) :]
        by_name |= {n: Unit(n, "", colour) for n, colour in zip(others, colours, strict=True)}
    unlisted = Units.whole([*map(Unit, others)], np.arange(len(others)))
    order = [*listed, *(others[place] for place in legend_order(unlisted, has_legend=False))]
    slips = [
        f"'{name}' ({counted(counts[name], 'labels')}) "
        + (f"may be a misspelling of '{meant}'" if meant else "is not in the legend")
        + ". It was drafted as a unit of its own."
        for name, meant in likely_slips(counts, listed).items()
    ]
    return [by_name[name] for name in order if name in counts], slips[:MOST_LISTED]


def _off_the_ground(
    files: list[Shapes], given: Shapes, offered: np.ndarray, rows: np.ndarray
) -> list[str]:
    lost = np.setdiff1d(offered, rows)
    if len(lost) > len(rows):
        # A whole planet's map may well serve a study of one region.
        lost = np.setdiff1d(lost, given.polygons.rows)
    if not len(lost):
        return []
    places = [_where(files, row) for row in lost[:3]] + ["others"] * (len(lost) > 3)
    return [f"Left out {counted(len(lost), 'labels')} off the study's ground: {listing(places)}."]


def _blank_rows(shapes: Shapes) -> list[str]:
    if shapes.table.find(LIKELIEST) or not (blank := int((shapes.labels == "").sum())):
        return []
    return [f"Skipped {counted(blank, 'rows')} of {shapes.path.name} with no unit."]
