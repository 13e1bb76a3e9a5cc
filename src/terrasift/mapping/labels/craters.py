"""The mapper's craters: circles on the ground, each with perhaps an apron of ejecta."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from terrasift.inputs.maps.drafted import NO_UNITS
from terrasift.inputs.shapes.points import Points
from terrasift.mapping.labels.drawn import Drawn, circles
from terrasift.mapping.work.layers import APRON, CRATERS, DIAMETER, DONT_KNOW, POLYGONS, UNIT
from terrasift.mapping.work.listed_units import apron_of
from terrasift.mapping.work.rows import FILE, Origin, Row, Work
from terrasift.pages.text.formats import counted, listing

RIM_CREST = "crater rim crest"
CORNERS = 120
# A wider circle is most likely one in metres.
MOST_RADIUS_DEG = 80


@dataclass(frozen=True)
class Craters:
    """A row, centre and shape for each crater and each apron, from the one that lies on top."""

    rows: list[Row]
    centres: Points
    shapes: np.ndarray
    notes: list[str]


def craters_of(work: Work, ground: shapely.Geometry, radius_m: float, west: float) -> Craters:
    """A smaller one lies on a larger, and any crater on any apron. Those off the ground go."""
    rows, centres, rim_deg, apron_deg = _measured(work, radius_m)
    by_size = np.argsort(rim_deg, kind="stable")
    with_apron = by_size[apron_deg[by_size] > 0]
    parts = [*(rows[n] for n in by_size), *(apron_of(rows[n]) for n in with_apron)]
    radii = np.append(rim_deg[by_size], (rim_deg + apron_deg)[with_apron])
    centres = centres[np.append(by_size, with_apron)]
    shapes = circles(centres, radii, west, CORNERS) if parts else np.empty(0, object)
    on_ground = np.flatnonzero(shapely.intersects(ground, shapes))
    used = {id(row) for row in rows}
    unused = [row for row in work[CRATERS] if id(row) not in used]
    notes = []
    if unused:
        features = listing([str(row.fid or "new") for row in unused[:5]])
        notes.append(
            f"Left out {counted(len(unused), 'craters')} of {FILE} (feature {features}). Each "
            f"needs a place, a {UNIT}, and a {DIAMETER} that fits on the body."
        )
    if off := np.setdiff1d(centres.rows, centres.rows[on_ground]).size:
        notes.append(f"Left out {counted(off, 'craters')} off the study's ground.")
    parts = [_as_polygon(parts[n]) for n in on_ground]
    return Craters(parts, centres[on_ground], _edited(work, parts, shapes[on_ground], west), notes)


def rim_crests(work: Work, radius_m: float, west: float) -> list[Row]:
    """As lines, but for where a smaller crater has cut them."""
    rows, centres, rim_deg, _ = _measured(work, radius_m)
    if not rows:
        return []
    discs = circles(centres, rim_deg, west, CORNERS)
    world = shapely.box(west, -90, west + 360, 90)
    rims = shapely.difference(shapely.boundary(discs), world.boundary)
    for large, small in shapely.STRtree(discs).query(discs, "overlaps").T:
        if (rim_deg[small], small) < (rim_deg[large], large):
            rims[large] -= discs[small]
    return [
        replace(row, fields={"Type": RIM_CREST}, shape=shapely.line_merge(rim))
        for row, rim in zip(rows, rims, strict=True)
        if not rim.is_empty
    ]


def _measured(work: Work, radius_m: float) -> tuple[list[Row], Points, np.ndarray, np.ndarray]:
    """Those that can be drawn, with the arc to each rim, and from there to its apron's edge."""
    centres = Drawn.of([row.shape for row in work[CRATERS]]).points
    rows = [work[CRATERS][n] for n in centres.rows]
    degrees_per_km = np.degrees(1000 / radius_m)
    rim_deg = degrees_per_km * np.array([_km(row, DIAMETER) for row in rows]) / 2
    apron_deg = degrees_per_km * np.array([_km(row, APRON) for row in rows])
    no_units = ("", DONT_KNOW, *NO_UNITS)
    has_unit = np.array([row.unit not in no_units for row in rows], bool)
    apron_deg[[apron_of(row).unit in no_units for row in rows]] = 0
    kept = np.flatnonzero(has_unit & (rim_deg > 0) & (rim_deg + apron_deg < MOST_RADIUS_DEG))
    centres = Points(centres.lon[kept], centres.lat[kept], np.arange(len(kept)))
    return [rows[n] for n in kept], centres, rim_deg[kept], apron_deg[kept]


def _km(row: Row, field: str) -> float:
    value = row.fields.get(field)
    return max(float(value), 0) if isinstance(value, int | float) else 0.0


def _as_polygon(row: Row) -> Row:
    """With only the fields that a polygon of the map has."""
    return replace(row, fields={n: v for n, v in row.fields.items() if n in POLYGONS.fields})


def _edited(work: Work, rows: list[Row], shapes: np.ndarray, west: float) -> np.ndarray:
    """Without the ground that the mapper has since changed in a draft, where they saw it drawn."""
    edits = [row for row in work[POLYGONS] if row.origin == Origin.DRAFT]
    if not (edits and rows):
        return shapes
    polygons = Drawn.of([row.shape for row in edits]).polygons
    outlines = polygons.in_degrees(west)
    for crater, edit in shapely.STRtree(outlines).query(shapes, "intersects").T:
        if edits[polygons.rows[edit]].drawn_round > rows[crater].drawn_round:
            shapes[crater] -= outlines[edit]
    return shapes
