"""Draft a geologic map from a mapper's labels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import shapely

from terrasift.errors import InputError
from terrasift.ground.outlines.edges import OUTSIDE, edges_of
from terrasift.ground.outlines.longitudes import areas_km2, from_west
from terrasift.ground.parcels.runs import Runs
from terrasift.learning.accuracy import (
    Accuracy,
    accuracy_by_distance,
    expected_accuracy,
    held_out_accuracy,
)
from terrasift.learning.learner import Learnt
from terrasift.mapping.draft.contacts import stretches_of
from terrasift.mapping.draft.coverage import Coverage
from terrasift.mapping.draft.frame import frame_of
from terrasift.mapping.draft.ground import Ground, ground_of_study
from terrasift.mapping.draft.outlining import idle_contacts, outlined
from terrasift.mapping.draft.partings import partings_of
from terrasift.mapping.draft.questions import questions_of
from terrasift.mapping.draft.record import (
    DATA_BOUNDARY,
    MAP_BOUNDARY,
    SOURCE_BOUNDARY,
    SURE,
    Draft,
)
from terrasift.mapping.draft.sketch import Sketch
from terrasift.mapping.draft.teaching import Taught, drafted_ids, teach
from terrasift.mapping.draft.words import unit_description
from terrasift.mapping.labels.craters import rim_crests
from terrasift.mapping.labels.lines import CONTACT, parts_units, standing_lines, type_of, without
from terrasift.mapping.labels.placing import place_labels
from terrasift.mapping.labels.record import NO_FEATURE, UNMAPPED_ID, Labels, width_deg
from terrasift.mapping.work.rows import Row, Work
from terrasift.pages.text.formats import span
from terrasift.study.saved_ground import tiles_of
from terrasift.study.saved_study import SavedStudy

# The least polygon: on a map of a stated scale, or else in the labels' spacings.
LEAST_MM, LEAST_SPACINGS = 2, 0.4
# It is of at least so many parcels or finer cells, and the labels ask for no more than so many.
LEAST_PARCELS, LEAST_CELLS, MOST_CELLS = 1.5, 6, 60
# A contact that misses another by less than this meets it.
GAP_CELLS, GAP_PARCELS = 2, 0.5
LOCATED_CELLS = 4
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
    ground = ground_of_study(study, frame, work.memory.get("scale", 0))
    labels = place_labels(work, ground, frame.dem | frame.outline, frame.west)
    _check_two_units_stand(labels)
    rims = rim_crests(work, ground.radius_m, frame.west)
    lines = standing_lines(work, frame.outline, frame.west, rims)
    cell_deg = width_deg(ground)
    gap_deg = cell_deg * (GAP_PARCELS if ground.is_parcels else GAP_CELLS)
    partings = partings_of(lines, frame, cell_deg, gap_deg)
    is_framed = shapely.intersects_xy(frame.outline, from_west(ground.lon, frame.west), ground.lat)
    taught = teach(parcels, ground, labels, partings, is_framed, seed)
    learnt = taught.found.learnt
    least_km2 = _least_km2(work, ground, taught.found.kernel.spacing)
    ids = drafted_ids(ground, labels, taught, least_km2)
    found = outlined(ground, ids, labels, taught.settled, partings, frame, least_km2)
    polygons, ids, probability, is_drawn = _polygons(found, ground, labels, learnt, ids)
    notes = idle_contacts(lines, found, labels, frame, cell_deg, gap_deg)
    if ground.is_parcels and not tiles_of(study):
        notes.append(
            "The DEM is no longer where the study read it, so the draft is of the stored parcels, "
            f"about {span(ground.size_km)} wide. Put it back for a finer one."
        )

    is_open, areas = taught.is_open & ~is_drawn, ground.area_km2
    held_out = held_out_accuracy(learnt.trials, len(labels.units), np.random.default_rng(seed))
    expected = None
    if is_open.any() and held_out:
        is_drafted = is_framed & ~is_drawn
        expected = expected_accuracy(probability[is_drafted], areas[is_drafted], learnt.doubt)
    distances = learnt.label_distance[is_open], probability[is_open], areas[is_open]
    by_distance = accuracy_by_distance(learnt.trials, *distances, ground.radius_m / 1000)
    located_km = min(parcels.size_km, LOCATED_CELLS * ground.size_km)
    contacts = _contacts(polygons, ground, np.where(probability >= SURE, ids, -1), located_km)
    return Draft(
        study=study,
        work=work,
        frame=frame,
        ground=ground,
        labels=replace(labels, notes=[*labels.notes, *notes]),
        least_km2=least_km2,
        polygons=polygons,
        contacts=_beside(contacts, lines),
        lines=lines,
        units=_units(labels, polygons, held_out),
        descriptions=_descriptions(study, ground, np.where(is_framed, ids, -1), len(labels.units)),
        questions=questions_of(found, ground, labels, learnt, is_open, ask),
        doubted=_doubted(taught),
        ids=ids,
        probability=probability,
        expected=expected,
        held_out=held_out,
        by_distance=by_distance if held_out else by_distance[:0],
        sketch=Sketch(
            runs=ground.runs,
            ids=ids,
            probability=probability,
            is_open=is_open,
            places=taught.places,
            labelled=taught.labelled,
            kernel=taught.found.kernel,
            scores=taught.found.scores,
        ),
    )


def _check_two_units_stand(labels: Labels) -> None:
    features = np.concatenate(
        [labels.feature, labels.marks.rows, labels.craters.feature, labels.claimed.feature]
    )
    teaches = (labels.feature >= 0).any()
    if not teaches or labels.features["unit"].iloc[features[features >= 0]].nunique() < 2:
        raise InputError(
            f"{labels.files[0]}: its labels overrule each other, so that all but one unit lose "
            "their ground. Label each unit in a place of its own."
        )


def _least_km2(work: Work, ground: Ground, spacing: float) -> float:
    """As stated; or by the map's scale; or else what the cells and the labels can resolve."""
    cell_km2 = float(ground.area_km2.mean())
    if scale := work.memory.get("scale"):
        least = max((LEAST_MM * scale / 1e6) ** 2, LEAST_PARCELS * cell_km2)
    else:
        fewest = LEAST_PARCELS if ground.is_parcels else LEAST_CELLS
        by_labels = (LEAST_SPACINGS * spacing * ground.radius_m / 1000) ** 2
        least = float(np.clip(by_labels / cell_km2, fewest, MOST_CELLS)) * cell_km2
    return work.memory.get("least_km2", float(f"{least:.2g}"))


def _descriptions(study: SavedStudy, ground: Ground, ids: np.ndarray, count: int) -> list[str]:
    """Each from the parcels that its unit mostly covers, or else covers most."""
    assert ground.parcel is not None
    sizes = np.maximum(np.bincount(ground.parcel, minlength=len(study.parcels)), 1)
    found = []
    for unit_id in range(1, count + 1):
        share = np.bincount(ground.parcel[ids == unit_id], minlength=len(sizes)) / sizes
        found.append(unit_description(study, (share > 0) & (share >= min(0.5, share.max()))))
    return found


def _polygons(
    found: Coverage, ground: Ground, labels: Labels, learnt: Learnt, ids: np.ndarray
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray, np.ndarray]:
    """The map; and at each cell's middle its id, its probability, and whether it was drawn."""
    feature, own_ids = found.feature, found.ids

    rows, cover = np.arange(len(feature)), found.polygons
    holder = cover.rows_at(ground.lon, ground.lat)
    is_held = (holder >= 0) & (own_ids[holder] != UNMAPPED_ID)
    ids = np.where(is_held, own_ids[holder], ids)
    is_drawn = is_held & (feature[holder] != NO_FEATURE)
    chance = np.where(ids > 0, learnt.chance_of(ids - 1), 0)
    # However the rest lean, the mapper's word for a cell is the likeliest thing known of it.
    is_vouched = (labels.feature >= 0) & (ids == labels.unit + 1)
    chance = np.where(is_vouched, np.maximum(chance, SURE), chance)

    weights = ground.area_km2[is_held]
    area = np.bincount(holder[is_held], weights, len(rows))
    total = np.bincount(holder[is_held], weights * chance[is_held], len(rows))
    # A polygon that holds no cell's middle is a part of the one under it.
    inner = cover.inner_points()
    under = ground.rows_at(inner.lon, inner.lat)
    beside = np.where(under >= 0, learnt.chance_of(own_ids.clip(0) - 1, under), 0)
    probability = np.where(own_ids > 0, np.divide(total, area, out=beside, where=area > 0), 0)
    table = pd.DataFrame(
        {
            "geometry": found.shapes,
            "id": own_ids,
            "probability": np.where(feature >= 0, 1, probability),
            "area_km2": areas_km2(shapely.segmentize(found.shapes, 1), ground.radius_m),
            "feature": feature,
        }
    )
    table = table.sort_values(["id", "area_km2"], ascending=[True, False], ignore_index=True)
    return table, ids, np.where(is_drawn, 1, chance), is_drawn


def _contacts(
    polygons: pd.DataFrame, ground: Ground, sure_ids: np.ndarray, located_km: float
) -> pd.DataFrame:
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
    is_ours, width = is_contact & ~is_drawn, 1000 * located_km / ground.radius_m
    cut = stretches_of(edges.lines[is_ours], ids[:, is_ours], ground.points, sure_ids, width)
    ours = pd.DataFrame(
        {
            "geometry": cut.lines,
            "kind": CONTACT,
            "feature": NO_FEATURE,
            "leeway_m": np.where(np.isinf(cut.leeway), np.nan, cut.leeway * ground.radius_m),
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
    is_stated = (area > 0) & (held_out is not None)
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
            "probability": (right / np.where(is_stated, area, np.nan)).round(3),
            "name": [unit.description for unit in labels.units],
            "colour": [unit.colour for unit in labels.units],
        }
    )


def _doubted(taught: Taught) -> pd.DataFrame:
    """Labels most of whose ground the others give, with confidence, to one other unit."""
    doubts, feature = taught.found.learnt.doubts, taught.feature
    assert doubts is not None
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
