"""Drafts of a mapper's work that is made in memory."""

import numpy as np
import shapely

from terrasift.mapping.draft.draft_map import draft_map
from terrasift.mapping.work import layers
from terrasift.mapping.work.rows import Row, Work


def work_of(*rounds, lines=(), craters=(), boundary=None, **memory):
    """A round is a list of (unit, shape). Lines and craters are (fields, shape)."""
    work = Work(memory=memory)
    for labels in rounds:
        work.round += 1
        for unit, shape in labels:
            work.add(layers.LABELS[shapely.get_dimensions(shape)], Row({"Unit": str(unit)}, shape))
    for layer, rows in ((layers.LINES, lines), (layers.CRATERS, craters)):
        for fields, shape in rows:
            work.add(layer, Row(fields, shape))
    if boundary:
        work.add(layers.BOUNDARY, Row({}, boundary))
    return work


def drafted(study, *rounds, **rest):
    return draft_map(study, work_of(*rounds, **rest))


def dots(unit, *places):
    return [(unit, shapely.Point(place)) for place in places]


def ground_of(draft, symbol):
    """All the polygons of a unit, as one shape."""
    symbols = np.array([unit.symbol for unit in draft.units_by_id])[draft.polygons["id"]]
    return shapely.union_all(draft.polygons["geometry"].to_numpy()[symbols == symbol])


def units_at(draft, places):
    """By the polygons. ``places`` are (longitude, latitude)."""
    shapes = draft.polygons["geometry"].to_numpy()[:, None]
    is_in = shapely.intersects_xy(shapes, *np.transpose(places))
    assert is_in.any(axis=0).all()
    ids = draft.polygons["id"].to_numpy()[is_in.argmax(axis=0)]
    return np.array([unit.symbol for unit in draft.units_by_id])[ids]


def scattered(count, seed):
    """Places on the synthetic belts, south of their gap."""
    return np.random.default_rng(seed).uniform((10.05, 43.05), (13.95, 45.95), (count, 2))


def labelled(places, truth):
    """``truth`` gives the units of longitudes and latitudes."""
    return list(zip(truth(*places.T), shapely.points(places), strict=True))


def belt(lon, lat):
    return np.array(["Ap", "Hr", "Nc"])[((lon - 10) * 0.75).astype(int)]
