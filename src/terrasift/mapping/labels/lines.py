"""The mapper's contacts, faults and other lines. A later line replaces any that it lies along."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from terrasift.inputs.shapes.seam import edges_of
from terrasift.mapping.labels.drawn import Drawn
from terrasift.mapping.work.layers import ERASED, LINES, REPLACES
from terrasift.mapping.work.rows import Row, Work

CONTACT = "contact"
# Lines this close were snapped to each other, or are copies.
ALONG_DEG = 1e-10


def type_of(row: Row) -> str:
    """A line with no Type is a contact."""
    return row.text("Type") or CONTACT


def parts_units(kind: str) -> bool:
    """Whether lines of this Type belong in GeMS's ContactsAndFaults."""
    is_feature = re.search(r"(?i)scarp|trace|\baxis|crest", kind)
    return bool(
        re.search(r"(?i)contact|fault|thrust|boundary|unconformity", kind) and not is_feature
    )


def is_fault(row: Row) -> bool:
    """Labels reach across these, unlike the other lines that part units."""
    return bool(re.search("(?i)fault|thrust", type_of(row))) and parts_units(type_of(row))


def is_concealed(row: Row) -> bool:
    """Such a line lies under the units of the map, and bounds none of them."""
    return bool(re.match("(?i)[yt1]", row.text("IsConcealed")))


def standing_lines(
    work: Work, outline: shapely.Geometry, west: float, rims: Sequence[Row] = ()
) -> list[Row]:
    """What is left of them within the ``outline``, as single lines that do not cross themselves.

    The ``rims`` of craters count as drawn before all the rest.
    """
    rows = [*rims, *sorted(work[LINES], key=lambda row: (row.drawn_round, row.precedence[1]))]
    drawn = Drawn.of([row.shape for row in rows]).lines
    courses = [row.fields.get(REPLACES) or None for row in rows]
    replaced = Drawn.of(shapely.from_wkt(np.array(courses, object), on_invalid="ignore")).lines
    lines, part = shapely.get_parts(drawn.in_degrees(west), return_index=True)
    erasers = np.concatenate([lines, replaced.in_degrees(west)])
    ranks = drawn.rows[part], np.concatenate([drawn.rows[part], replaced.rows])
    left, owners = without(lines, erasers, ranks)
    shapely.prepare(outline)
    found = []
    for line, row in zip(left, drawn.rows[part][owners], strict=True):
        if type_of(rows[row]).casefold() == ERASED:
            continue
        if not outline.covers(line):
            line &= outline
        for piece in shapely.get_parts(line if line.is_simple else shapely.node(line)):
            if piece.length > ALONG_DEG:
                found.append(replace(rows[row], shape=piece))
    return found


def without(
    lines: np.ndarray, erasers: np.ndarray, ranks: tuple[np.ndarray, np.ndarray] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The pieces of single ``lines`` that lie along no eraser, and the line that each is from.

    With ``ranks``, of the lines and of the erasers, only an eraser of a higher rank counts.
    """
    start, end, owner = edges_of(lines)
    segment, eraser, shares = _overlaps(start, end, erasers)
    if ranks:
        counts = ranks[1][eraser] > ranks[0][owner[segment]]
        segment, shares = segment[counts], shares[counts]
    covered: dict[int, list[list[float]]] = {}
    for place, share in zip(segment.tolist(), shares.tolist(), strict=True):
        covered.setdefault(place, []).append(share)
    is_cut = np.isin(np.arange(len(lines)), owner[segment])
    pieces = [(lines[line], line) for line in np.flatnonzero(~is_cut)]
    for line in np.flatnonzero(is_cut):
        steps = [
            step
            for place in range(*np.searchsorted(owner, [line, line + 1]))
            for step in _uncovered(start[place], end[place], covered.get(place, []))
        ]
        merged = shapely.line_merge(shapely.MultiLineString(steps), directed=True)
        pieces += [(piece, line) for piece in shapely.get_parts(merged)]
    pieces.sort(key=lambda pair: pair[1])
    owners = np.array([line for _, line in pieces], dtype=int)
    return np.array([piece for piece, _ in pieces], dtype=object), owners


def _overlaps(
    start: np.ndarray, end: np.ndarray, erasers: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each segment that lies along an eraser, that eraser, and from and to what share of it."""
    parts, part_of = shapely.get_parts(erasers, return_index=True)
    first, last, part = edges_of(parts)
    if not (len(first) and len(start)):
        return np.empty(0, int), np.empty(0, int), np.empty((0, 2))
    rubbers = shapely.linestrings(np.stack([first, last], axis=1))
    segments = shapely.linestrings(np.stack([start, end], axis=1))
    segment, rubber = shapely.STRtree(rubbers).query(segments, "dwithin", ALONG_DEG)
    origin, step = start[segment], (end - start)[segment]
    length = np.maximum(np.linalg.norm(step, axis=1), ALONG_DEG)
    reach = [((tip[rubber] - origin) * step).sum(axis=1) / length**2 for tip in (first, last)]
    shares = np.sort(np.column_stack(reach).clip(0, 1), axis=1)
    tips = shapely.points(origin[:, None] + shares[..., None] * step[:, None])
    is_along = shapely.dwithin(tips, rubbers[rubber, None], ALONG_DEG).all(axis=1)
    is_along &= np.diff(shares)[:, 0] * length > 10 * ALONG_DEG
    return segment[is_along], part_of[part[rubber[is_along]]], shares[is_along]


def _uncovered(start: np.ndarray, end: np.ndarray, covered: list[list[float]]) -> list[np.ndarray]:
    steps, reached = [], 0.0
    for low, high in [*sorted(covered), [1.0, 1.0]]:
        if (low - reached) * np.linalg.norm(end - start) > 10 * ALONG_DEG:
            shares = np.array([[reached], [low]])
            steps.append(np.where(shares == 1, end, start + shares * (end - start)))
        reached = max(reached, high)
    return steps
