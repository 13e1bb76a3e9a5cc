"""Draft a geologic map from a mapper's labels."""

import numpy as np
import pandas as pd
import shapely

from terrasift.errors import InputError
from terrasift.ground.outlines.edges import OUTSIDE, edges_of
from terrasift.ground.outlines.longitudes import areas_km2, from_west
from terrasift.ground.outlines.polygons import polygons_of_parcels
from terrasift.ground.outlines.specks import without_specks
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.parcels.runs import Runs
from terrasift.inputs.maps.drafted import UNASSIGNED
from terrasift.inputs.shapes.polygons import Polygons
from terrasift.learning.accuracy import (
    Accuracy,
    accuracy_by_distance,
    expected_accuracy,
    held_out_accuracy,
)
from terrasift.learning.learner import Learnt
from terrasift.learning.parcels import learn_parcels
from terrasift.mapping.draft.contacts import stretches_of
from terrasift.mapping.draft.coverage import coverage_of
from terrasift.mapping.draft.frame import Frame, frame_of, past_the_edge
from terrasift.mapping.draft.questions import places_to_ask
from terrasift.mapping.draft.record import (
    DATA_BOUNDARY,
    MAP_BOUNDARY,
    SOURCE_BOUNDARY,
    SURE,
    Draft,
)
from terrasift.mapping.draft.words import unit_description
from terrasift.mapping.labels.lines import CONTACT, parts_units, standing_lines, type_of, without
from terrasift.mapping.labels.placing import place_labels
from terrasift.mapping.labels.record import NO_FEATURE, UNMAPPED_ID, Labels
from terrasift.mapping.work.rows import Row, Work
from terrasift.pages.text.formats import decimals_for
from terrasift.study.saved_study import SavedStudy

LEAST_PARCELS = 1.5
# A line or a polygon is contradicted if this much of it is.
CONTRADICTED_SHARE = 0.75


def check_mappable(study: SavedStudy) -> None:
    """Refuse a study that has no ground to draw a map on."""
    if not isinstance(study.parcels.ground, Runs):
        raise InputError(
            f"{study.folder}: is a study of listed places, which have no ground between them to "
            "map. Run it without sites.places."
        )


def draft_map(study: SavedStudy, work: Work, ask: int = 25) -> Draft:
    """The map that follows from a mapper's work, with ``ask`` places to label next."""
    parcels, seed = study.parcels, study.record["settings"].get("seed", 0)
    frame = frame_of(study, work)
    labels = place_labels(work, parcels, frame.dem | frame.outline, frame.west)
    if len(np.unique(labels.unit[labels.feature >= 0])) < 2:
        raise InputError(
            f"{labels.files[0]}: its labels lie so close together that all but one unit lose "
            f"their parcel, which is about {parcels.size_km:g} km wide. Label places farther "
            "apart, or run the study with a smaller parcels.size_km."
        )
    usual_km2 = float(f"{LEAST_PARCELS * parcels.area_km2.mean():.2g}")
    least_km2 = work.memory.get("least_km2", usual_km2)
    learnt = learn_parcels(parcels, labels.unit, labels.is_point, labels.feature, seed)
    ids = drafted_ids(parcels, labels.unit, learnt, least_km2)
    polygons, ids, probability, is_drawn = _polygons(parcels, frame, labels, learnt, ids, least_km2)

    is_framed = shapely.intersects_xy(
        frame.outline, from_west(parcels.lon, frame.west), parcels.lat
    )
    is_open, areas = is_framed & (labels.feature < 0), parcels.area_km2
    is_drafted = is_framed & ~is_drawn
    held_out = held_out_accuracy(learnt.trials, len(labels.units), np.random.default_rng(seed))
    expected = None
    if (is_open & is_drafted).any():
        expected = expected_accuracy(probability[is_drafted], areas[is_drafted], learnt.doubt)
    distances = learnt.label_distance[is_open], probability[is_open], areas[is_open]
    lines = standing_lines(work, frame.outline, frame.west)
    contacts = _contacts(polygons, parcels, np.where(probability >= SURE, ids, -1))
    unit_ids = range(1, len(labels.units) + 1)
    return Draft(
        study=study,
        work=work,
        frame=frame,
        labels=labels,
        least_km2=least_km2,
        polygons=polygons,
        contacts=_beside(contacts, lines),
        lines=lines,
        units=_units(labels, polygons, held_out),
        descriptions=[unit_description(study, is_framed & (ids == n)) for n in unit_ids],
        questions=_questions(parcels, labels, learnt, is_open & ~labels.is_declined, ask),
        doubted=_doubted(labels, learnt),
        ids=ids,
        probability=probability,
        expected=expected,
        held_out=held_out,
        by_distance=accuracy_by_distance(learnt.trials, *distances, parcels.radius_m / 1000),
    )


def drafted_ids(
    parcels: Parcels, units: np.ndarray, learnt: Learnt, least_km2: float
) -> np.ndarray:
    """Each parcel's unit from 1, or 0 if it is unlike every label. Labelled ones keep theirs."""
    ids = 1 + np.where(units >= 0, units, np.where(learnt.is_unlike, -1, learnt.unit))
    return without_specks(ids, parcels.area_km2, parcels.neighbours, least_km2, units >= 0)


def _polygons(
    parcels: Parcels,
    frame: Frame,
    labels: Labels,
    learnt: Learnt,
    ids: np.ndarray,
    least_km2: float,
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray, np.ndarray]:
    """The map; and at each parcel's middle its id, its probability, and whether it was drawn."""
    assert isinstance(parcels.ground, Runs)
    outlined = polygons_of_parcels(past_the_edge(parcels.ground, frame), ids, frame.west)
    marks = labels.shapes[shapely.get_dimensions(labels.shapes) < 2]
    found = coverage_of(outlined, labels.claimed, marks, frame, least_km2, parcels.radius_m)
    feature, own_ids = found.feature, found.ids

    rows = np.arange(len(feature))
    cover = Polygons(found.shapes, rows, np.full(len(rows), "", dtype=object), rows)
    holder = cover.rows_at(parcels.lon, parcels.lat)
    is_held = (holder >= 0) & (own_ids[holder] != UNMAPPED_ID)
    ids = np.where(is_held, own_ids[holder], ids)
    is_drawn = is_held & (feature[holder] != NO_FEATURE)
    chance = np.where(ids > 0, learnt.chance_of(ids - 1), 0)
    # However the rest lean, the mapper's word for a parcel is the likeliest thing known of it.
    is_vouched = (labels.feature >= 0) & (ids == labels.unit + 1)
    chance = np.where(is_vouched, np.maximum(chance, SURE), chance)

    weights = parcels.area_km2[is_held]
    area = np.bincount(holder[is_held], weights, len(rows))
    total = np.bincount(holder[is_held], weights * chance[is_held], len(rows))
    # A polygon that holds no parcel's middle is a part of the one under it.
    inner = cover.inner_points()
    under = parcels.rows_at(inner.lon, inner.lat)
    beside = np.where(under >= 0, learnt.chance_of(own_ids.clip(0) - 1, under), 0)
    probability = np.where(own_ids > 0, np.divide(total, area, out=beside, where=area > 0), 0)
    table = pd.DataFrame(
        {
            "geometry": found.shapes,
            "id": own_ids,
            "probability": np.where(feature >= 0, 1, probability),
            "area_km2": areas_km2(shapely.segmentize(found.shapes, 1), parcels.radius_m),
            "feature": feature,
        }
    )
    table = table.sort_values(["id", "area_km2"], ascending=[True, False], ignore_index=True)
    return table, ids, np.where(is_drawn, 1, chance), is_drawn


def _contacts(polygons: pd.DataFrame, parcels: Parcels, sure_ids: np.ndarray) -> pd.DataFrame:
    edges = edges_of(polygons["geometry"].to_numpy())
    is_rim = edges.right == OUTSIDE
    sides = np.array([edges.left, np.where(is_rim, edges.left, edges.right)])
    ids, features, chances = (
        polygons[n].to_numpy()[sides] for n in ("id", "feature", "probability")
    )
    is_drawn = (features >= 0).all(axis=0)
    is_gap = (ids == UNMAPPED_ID).any(axis=0)
    is_contact = (ids[0] != ids[1]) & ~is_gap
    kinds = [is_rim, is_gap, is_contact], [MAP_BOUNDARY, DATA_BOUNDARY, CONTACT]
    table = pd.DataFrame(
        {
            "geometry": edges.lines,
            "kind": np.select(*kinds, SOURCE_BOUNDARY),
            "feature": features.max(axis=0),
            "leeway_m": np.nan,
            "is_located": True,
            "is_certain": True,
        }
    )
    is_ours, width = is_contact & ~is_drawn, 1000 * parcels.size_km / parcels.radius_m
    cut = stretches_of(edges.lines[is_ours], ids[:, is_ours], parcels.points, sure_ids, width)
    ours = pd.DataFrame(
        {
            "geometry": cut.lines,
            "kind": CONTACT,
            "feature": NO_FEATURE,
            "leeway_m": np.where(np.isinf(cut.leeway), np.nan, cut.leeway * parcels.radius_m),
            "is_located": cut.is_located,
            "is_certain": cut.is_located | (chances[:, is_ours] >= SURE).all(axis=0)[cut.owners],
        }
    )
    return pd.concat([part for part in (ours, table[~is_ours]) if len(part)], ignore_index=True)


def _beside(contacts: pd.DataFrame, lines: list[Row]) -> pd.DataFrame:
    """A line of the mapper's stands for any edge that it lies along."""
    own = np.array([line.shape for line in lines if parts_units(type_of(line))], dtype=object)
    if not len(own):
        return contacts
    pieces, owners = without(contacts["geometry"].to_numpy(), own)
    return contacts.iloc[owners].assign(geometry=pieces).reset_index(drop=True)


def _units(labels: Labels, polygons: pd.DataFrame, held_out: Accuracy | None) -> pd.DataFrame:
    count = len(labels.units)
    polygons = polygons[polygons["id"] != UNMAPPED_ID]
    drafted = polygons[polygons["feature"] == NO_FEATURE]

    def total(rows: pd.DataFrame, weights: pd.Series) -> np.ndarray:
        return np.bincount(rows["id"], weights, count + 1)[1:]

    area = total(drafted, drafted["area_km2"])
    right = total(drafted, drafted["area_km2"] * drafted["probability"])
    scores = ["accuracy", "accuracy_low", "accuracy_high", "nearest_label_accuracy"]
    tested = (held_out.by_unit if held_out else pd.DataFrame()).reindex(
        range(count), columns=scores
    )
    return pd.DataFrame(
        {
            "id": np.arange(count) + 1,
            "unit": [unit.symbol for unit in labels.units],
            "area_km2": [float(f"{km2:.6g}") for km2 in total(polygons, polygons["area_km2"])],
            "labels": np.bincount(labels.features["unit"], minlength=count),
            **tested.astype(float).round(3),
            "probability": (right / np.where(area > 0, area, np.nan)).round(3),
            "name": [unit.description for unit in labels.units],
            "colour": [unit.colour for unit in labels.units],
        }
    )


def _questions(
    parcels: Parcels, labels: Labels, learnt: Learnt, is_open: np.ndarray, count: int
) -> pd.DataFrame:
    radius_km = parcels.radius_m / 1000
    rows = places_to_ask(learnt, parcels.points, parcels.area_km2 / radius_km**2, is_open, count)
    names, is_unlike = np.array([unit.symbol for unit in labels.units]), learnt.is_unlike[rows]
    # Fine enough that the place, as it is written, is still in its parcel.
    decimals = decimals_for(np.degrees(parcels.size_km / radius_km)) + 2
    return pd.DataFrame(
        {
            "rank": np.arange(len(rows)) + 1,
            "lon": parcels.lon[rows].astype(float).round(decimals),
            "lat": parcels.lat[rows].astype(float).round(decimals),
            "likeliest": np.where(is_unlike, UNASSIGNED, names[learnt.unit[rows]]),
            "probability": np.where(is_unlike, 0, learnt.probability[rows].round(2)),
            "runner_up": names[np.where(is_unlike, learnt.unit[rows], learnt.runner_up[rows])],
            "is_unlike": is_unlike,
        }
    )


def _doubted(labels: Labels, learnt: Learnt) -> pd.DataFrame:
    """Labels most of whose ground the others give, with confidence, to one other unit."""
    assert learnt.doubts is not None
    doubts = learnt.doubts
    feature = labels.feature[doubts.rows]
    told = pd.DataFrame(
        {
            "feature": feature,
            "looks_like": doubts.unit,
            "probability": doubts.probability,
            "share": 1 / np.bincount(feature)[feature],
        }
    )[doubts.is_contradicted].groupby(["feature", "looks_like"], as_index=False)
    found = told.agg({"probability": "mean", "share": "sum"})
    found = found[found.pop("share") >= CONTRADICTED_SHARE]
    return found.sort_values("probability", ascending=False, kind="stable")
