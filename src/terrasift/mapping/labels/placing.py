"""Putting a mapper's points, strokes and polygons on the ground."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from terrasift.errors import InputError
from terrasift.ground.outlines.longitudes import from_west
from terrasift.inputs.coordinates import directions, extent_of_points
from terrasift.inputs.maps.drafted import NO_UNITS, UNASSIGNED, UNMAPPED
from terrasift.inputs.shapes.points import Points
from terrasift.mapping.labels.craters import craters_of
from terrasift.mapping.labels.drawn import Drawn
from terrasift.mapping.labels.record import (
    AFRESH,
    NO_FEATURE,
    UNASSIGNED_ID,
    UNMAPPED_ID,
    Cells,
    Claimed,
    Labels,
    width_deg,
)
from terrasift.mapping.labels.rules import rule
from terrasift.mapping.labels.spelling import likely_slips
from terrasift.mapping.work.entries import Merges
from terrasift.mapping.work.layers import DONT_KNOW, IS_RESHAPE, LABELS, POINTS, POLYGONS
from terrasift.mapping.work.listed_units import known_units, units_in_order
from terrasift.mapping.work.rows import FILE, Origin, Row, Work
from terrasift.pages.text.formats import counted, listing

MOST_UNITS, MOST_LISTED = 250, 8
# Where the mapper could not say, the ground this near is not asked about either.
DECLINED_CELLS = 4
NOT_UNITS = (DONT_KNOW, *NO_UNITS)


def place_labels(work: Work, parcels: Cells, ground: shapely.Geometry, west: float) -> Labels:
    """``ground`` is all that the DEM or the map covers. Shapes get longitudes from ``west``."""
    merges = Merges(work)
    rows = [
        row
        for layer in LABELS
        for row in work[layer]
        if row.shape is not None and row.unit and (layer is POLYGONS or row.unit not in NOT_UNITS)
    ]
    symbols = np.array([merges.unit_of(row) for row in rows], dtype=object)
    is_unit = ~np.isin(symbols, NOT_UNITS)
    files = _files_of(work)
    if not is_unit.any():
        raise InputError(f"{listing(files)}: no label has a unit. Fill in that field.")
    _check_few_enough(files, set(symbols[is_unit]))
    drawn = Drawn.of([row.shape for row in rows])
    ruling = rule(rows, drawn, np.where(is_unit, symbols, ""), parcels, west)

    # An island, or a polygon in a gap of the DEM, teaches nothing but still belongs on the map.
    shapely.prepare(ground)
    is_on_ground = shapely.intersects(ground, ruling.areas)
    outlines = ruling.areas[is_on_ground]
    outline_rows = ruling.area_rows[is_on_ground]
    lon, lat = shapely.get_coordinates(shapely.point_on_surface(outlines)).T
    inner = Points(lon % 360, lat, outline_rows)
    anchors = Points.joined(ruling.marks[ruling.is_teaching], ruling.marks, inner)
    anchors = anchors[is_unit[anchors.rows]]
    placed, first = np.unique(anchors.rows, return_index=True)
    lost = np.setdiff1d(np.flatnonzero(is_unit), placed)
    craters = craters_of(work, ground, parcels.radius_m, west)
    crater_units = [merges.unit_of(row) for row in craters.rows]
    on_ground = {*symbols[placed], *crater_units} if len(placed) else set()
    _check_enough(files, drawn, on_ground, len(lost), parcels)

    feature_units = [*symbols[placed], *crater_units]
    feature_rows = [*(rows[row] for row in placed), *craters.rows]
    _check_few_enough(files, set(feature_units))
    counts = Counter(feature_units)
    units = units_in_order(work, counts)
    ids = {unit.symbol: place + 1 for place, unit in enumerate(units)}
    ids |= {UNASSIGNED: UNASSIGNED_ID, UNMAPPED: UNMAPPED_ID, DONT_KNOW: AFRESH}
    feature_of = np.full(len(rows) + 1, NO_FEATURE)
    feature_of[placed] = np.arange(len(placed))
    features = pd.DataFrame(
        {
            "unit": [ids[symbol] - 1 for symbol in feature_units],
            "where": [where(row) for row in feature_rows],
            "lon": np.append(anchors.lon[first], craters.centres.lon),
            "lat": np.append(anchors.lat[first], craters.centres.lat),
        }
    )
    is_reshape = np.array([bool(row.fields.get(IS_RESHAPE)) for row in rows])
    claimed = Claimed(
        shapes=outlines,
        ids=np.array([ids[name] for name in symbols[outline_rows]], dtype=int),
        feature=np.where(is_reshape[outline_rows], NO_FEATURE, feature_of[outline_rows]),
    )
    points = drawn.points
    dots = shapely.points(from_west(points.lon, west), points.lat)
    shapes = np.concatenate([outlines, drawn.lines.in_degrees(west), dots])
    owners = feature_of[np.concatenate([outline_rows, drawn.lines.rows, points.rows])]
    clashes = feature_of[np.array(ruling.clashes, dtype=int).reshape(-1, 2)]
    marks = Points(ruling.marks.lon, ruling.marks.lat, feature_of[ruling.marks.rows])
    if len(lost) > len(placed):
        # A whole planet's map may well serve a study of one region.
        lost = np.setdiff1d(lost, drawn.polygons.rows)
    return Labels(
        files=files,
        units=units,
        rows=feature_rows,
        features=features,
        shapes=shapes[owners >= 0],
        owners=owners[owners >= 0],
        claimed=claimed,
        craters=Claimed(
            shapes=craters.shapes,
            ids=np.array([ids[symbol] for symbol in crater_units], dtype=int),
            feature=len(placed) + np.arange(len(crater_units)),
        ),
        marks=marks[ruling.is_teaching],
        vouched=marks[ruling.is_standing],
        feature=feature_of[ruling.by_parcel],
        is_point=ruling.is_marked & np.isin(ruling.by_parcel, points.rows),
        is_marked=ruling.is_marked,
        is_declined=_declined(work, parcels),
        clashes=[(loser, won) for loser, won in clashes.tolist() if min(loser, won) >= 0],
        alarms=_slips(counts, known_units(work)) + _off_the_ground([rows[row] for row in lost]),
        notes=_unfinished(work) + craters.notes,
    )


def where(row: Row) -> str:
    """Such as "line 7 of points.csv"."""
    if row.origin == Origin.DRAFT:
        return f"your edit of {row.file_name}"
    if row.origin == Origin.ANSWER:
        return f"your answer in {row.file_name}"
    if row.origin == Origin.HAND:
        return f"feature {row.fid} in {FILE}" if row.fid else f"a new feature in {FILE}"
    return f"{row.place} of {row.file_name}"


def _files_of(work: Work) -> list[str]:
    names = [row.file_name or FILE for layer in LABELS for row in work[layer]]
    named = [Path(name).name for name in work.memory.get("files", {}).get(Origin.LABELS, {})]
    return list(dict.fromkeys(names)) or named or [FILE]


def _declined(work: Work, parcels: Cells) -> np.ndarray:
    points = Drawn.of([row.shape for row in work[POINTS] if row.unit == DONT_KNOW]).points
    if not points:
        return np.zeros(len(parcels), bool)
    reach = np.radians(DECLINED_CELLS * width_deg(parcels))
    tree = KDTree(directions(points.lon, points.lat))
    return np.isfinite(tree.query(parcels.points, distance_upper_bound=reach)[0])


def _check_few_enough(files: list[str], units: set[str]) -> None:
    if len(units) > MOST_UNITS:
        raise InputError(
            f"{listing(files)}: the labels have {len(units):,} different units, and the limit is "
            f"{MOST_UNITS}. Give the field that holds their symbols in --field."
        )


def _check_enough(
    files: list[str], drawn: Drawn, units: set[str], lost: int, parcels: Cells
) -> None:
    if not units:
        marks = Points.joined(drawn.points, drawn.lines.middles(), drawn.polygons.inner_points())
        span = f"span {extent_of_points(marks.lon, marks.lat)}" if marks else "are not in degrees"
        raise InputError(
            f"{listing(files)}: no label lies on the study's ground. The labels {span}, and the "
            f"ground spans {extent_of_points(parcels.lon, parcels.lat)}. Check that longitudes "
            "are east, and not swapped with latitudes."
        )
    if len(units) == 1:
        off = f" Another {lost:,} are off it." if lost else ""
        raise InputError(
            f"{listing(files)}: the labels on the study's ground have only one unit, "
            f"'{min(units)}', and a map needs two.{off} Label what lies round it too, or use "
            "terrasift similar to find ground like it."
        )


def _slips(counts: Counter, known: list[str]) -> list[str]:
    slips = [
        f"'{name}' ({counted(counts[name], 'labels')}) "
        + (f"may be a misspelling of '{meant}'" if meant else "is not in the legend")
        + ". It was drafted as a unit of its own."
        for name, meant in likely_slips(counts, known).items()
    ]
    return slips[:MOST_LISTED]


def _off_the_ground(lost: list[Row]) -> list[str]:
    if not lost:
        return []
    places = [*map(where, lost[:3]), *(["others"] if lost[3:] else [])]
    return [f"Left out {counted(len(lost), 'labels')} off the study's ground: {listing(places)}."]


def _unfinished(work: Work) -> list[str]:
    notes = []
    for layer in LABELS:
        blank = sum(row.origin == Origin.HAND and not row.unit for row in work[layer])
        if blank:
            rows = counted(blank, "rows")
            notes.append(f"The layer {layer.name} of {FILE} has {rows} with no Unit to learn from.")
    return notes
