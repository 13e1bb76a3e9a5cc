"""A contact cut into stretches, and the short steps across it at which the ground is compared."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from terrasift.audit.contacts.tracing import Trace
from terrasift.inputs.coordinates import directions

# Lengths are in parcel widths. Steps reach to several depths, as no map is drawn exactly.
STRETCH, SPACING, DEPTHS = 5.0, 0.25, (0.25, 0.75, 0.5)
UnitsAt = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Crossings:
    """``ends`` are directions, as (crossings, 2, 3), with the first unit's side first.

    Each crossing is on a ``stretch``: a line of ``trace``, whose length is in ``arcs``.
    """

    trace: Trace
    arcs: np.ndarray
    stretch: np.ndarray
    ends: np.ndarray


def lon_lat(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of vectors of any length, which lie along the last axis."""
    x, y, up = np.moveaxis(points, -1, 0)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(up, np.sqrt(x * x + y * y)))


def crossings_of(traces: list[Trace], width: float, units_at: UnitsAt) -> list[Crossings]:
    """For parcels of this ``width``, in radians. A step that would overshoot a unit is shorter."""
    laid = [_laid_across(trace, width) for trace in traces]
    ends = np.concatenate([each.ends for each, _ in laid])
    # Asking a map of polygons costs much the same for few points as for many.
    units = units_at(*lon_lat(ends.reshape(-1, 3))).reshape(-1, 2, 1)
    reached = np.split(units, np.cumsum([len(each.ends) for each, _ in laid])[:-1])
    return [
        replace(each, ends=np.where(own == [[trace.first], [trace.second]], each.ends, shortest))
        for trace, (each, shortest), own in zip(traces, laid, reached, strict=True)
    ]


def _laid_across(trace: Trace, width: float) -> tuple[Crossings, np.ndarray]:
    """Its crossings, and where their ends would be at the least depth."""
    chords = np.linalg.norm(np.diff(directions(*trace.points.T), axis=0), axis=1)
    # Lines are laid end to end, with a gap, so that one distance names any point.
    along = np.append(0, np.where(np.diff(trace.lines), 1, chords).cumsum())
    firsts = np.flatnonzero(np.diff(trace.lines, prepend=-1))
    lasts = np.append(firsts[1:], len(along)) - 1
    _, starts, stops = _divided(along[firsts], along[lasts], STRETCH * width)
    stretch, before, after = _divided(starts, stops, SPACING * width)

    def at(distances: np.ndarray) -> np.ndarray:
        return np.column_stack([np.interp(distances, along, each) for each in trace.points.T])

    middle, behind, ahead = (directions(*at(d).T) for d in ((before + after) / 2, before, after))
    left = np.cross(middle, ahead - behind)
    left /= np.maximum(np.linalg.norm(left, axis=1, keepdims=True), 1e-300)
    outward = width * np.stack([left, -left], axis=1)
    ends = middle[:, None] + np.resize(DEPTHS, len(left))[:, None, None] * outward
    shortest = middle[:, None] + min(DEPTHS) * outward

    owner = np.searchsorted(starts, along, side="right") - 1
    is_inner = (along > starts[owner] + 1e-9) & (along < stops[owner] - 1e-9)
    distances = np.concatenate([starts, along[is_inner], stops])
    lines = np.concatenate([np.arange(len(starts)), owner[is_inner], np.arange(len(starts))])
    order = np.argsort(lines, kind="stable")
    crossings = Crossings(
        trace=replace(trace, points=at(distances[order]), lines=lines[order]),
        arcs=stops - starts,
        stretch=stretch,
        ends=ends,
    )
    return crossings, shortest


def _divided(starts: np.ndarray, stops: np.ndarray, length: float) -> tuple[np.ndarray, ...]:
    """Each span in equal parts of about this length: each part's span, start and stop."""
    counts = np.maximum(np.rint((stops - starts) / length), 1).astype(int)
    span = np.repeat(np.arange(len(counts)), counts)
    place = np.arange(len(span)) - (counts.cumsum() - counts)[span]
    shares = np.array([place, place + 1]) / counts[span]
    return span, *(starts[span] * (1 - shares) + stops[span] * shares)
