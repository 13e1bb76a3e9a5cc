"""Set two finished studies of overlapping ground side by side."""

import numpy as np
import pandas as pd

from terrasift.clusters.validity.external import external_indexes
from terrasift.errors import InputError
from terrasift.ground.features.record import Features
from terrasift.ground.space.scaling import fit_scaling
from terrasift.inputs.coordinates import extent_of_points
from terrasift.novelty.anomalies.chance import LEAST_MATCH
from terrasift.search.compare.changes import what_changed
from terrasift.search.compare.matching import SAME_CLUSTER, Matching
from terrasift.search.compare.record import Compared, Finding
from terrasift.search.compare.shared_ground import pooled, shared_rows
from terrasift.search.compare.transfer import LEAST_SITES, agreement_of
from terrasift.study.saved_ground import body_of_study
from terrasift.study.saved_study import SavedStudy

CLUSTER_COLUMNS = [
    *("cluster", "match", "jaccard", "share_of_cluster", "share_of_match", "shared_ground"),
    *("verdict", "match_verdict", "distinct", "match_distinct", "survives", "verdict_survives"),
]
ANOMALY_COLUMNS = [
    *("anomaly", "match", "jaccard", "share_of_anomaly", "share_of_match", "shared_ground"),
    *("p_value", "match_p_value", "significant", "match_significant", "survives"),
]


def compare_studies(first: SavedStudy, second: SavedStudy) -> Compared:
    """The first's clusters and anomalies are looked for in the second."""
    rows = _shared_rows(first, second)
    clusters, anomalies = (pd.DataFrame(columns=c) for c in (CLUSTER_COLUMNS, ANOMALY_COLUMNS))
    standing, rand, findings = None, np.nan, []
    if labels := _paired("cluster", first, second, rows):
        standing = Matching.of(*labels).standing[*labels]
        rand = external_indexes(labels[0] + 1, labels[1]).get("adjusted_rand", np.nan)
        table = _matches("cluster", labels, first, rows[0], SAME_CLUSTER)
        table = _with_columns(table, "novelty", ["verdict", "distinct"], first, second)
        holds = table["survives"] & (table["verdict"] == table["match_verdict"])
        holds = holds.astype("boolean").mask(table[["verdict", "match_verdict"]].isna().any(axis=1))
        clusters = table.assign(verdict_survives=holds)[CLUSTER_COLUMNS]
        if first.has("novelty") and second.has("novelty"):
            distinct = (each.table("novelty").query("distinct") for each in (first, second))
            findings += _findings("cluster", clusters, labels, *distinct)
    if labels := _paired("anomaly", first, second, rows):
        table = _matches("anomaly", labels, first, rows[0], LEAST_MATCH)
        own, other = first.significant_anomalies, second.significant_anomalies
        anomalies = _with_columns(table, "anomalies", ["p_value"], first, second).assign(
            significant=table["anomaly"].isin(own["anomaly"]),
            match_significant=table["match"].isin(other["anomaly"]),
        )[ANOMALY_COLUMNS]
        findings += _findings("anomaly", anomalies, labels, own, other)
    features = feature_agreement(first.features, second.features, rows)
    return Compared(
        first=first,
        second=second,
        rows=rows,
        standing=standing,
        adjusted_rand=rand,
        clusters=clusters,
        anomalies=anomalies,
        features=features,
        changes=what_changed(first, second),
        findings=findings,
    )


def feature_agreement(
    first: Features, second: Features, rows: tuple[np.ndarray, np.ndarray]
) -> pd.DataFrame:
    """For each feature that both have, scaled as in the first. Smaller sites are averaged."""
    found, larger = [], min(rows, key=lambda each: len(np.unique(each)))
    for name in (name for name in first.values if name in second.values):
        scaling, _ = fit_scaling(first.values, first.about, [name], "standard")
        if scaling.names:
            both = (
                np.where(np.isnan(f.values[name]), np.nan, scaling.apply(f.values)[:, 0])[own]
                for f, own in zip((first, second), rows, strict=True)
            )
            found.append((name, *agreement_of(*(pooled(x, larger) for x in both))))
    return pd.DataFrame(found, columns=["feature", "correlation", "shift_sd", "concordance"])


def _findings(
    kind: str,
    matches: pd.DataFrame,
    labels: tuple[np.ndarray, np.ndarray],
    *significant: pd.DataFrame,
) -> list[Finding]:
    own, other = (
        set(np.intersect1d(t[kind], each).tolist())
        for t, each in zip(significant, labels, strict=True)
    )
    kept = matches[matches["survives"]]
    partner = dict(zip(kept[kind].tolist(), kept["match"].tolist(), strict=True))
    pairs = [(n, partner.get(n, 0)) for n in matches[kind].tolist()]
    pairs += [(0, n) for n in sorted(other - set(partner.values()))]
    return [
        Finding(kind, (a, b), (a in own, b in other)) for a, b in pairs if a in own or b in other
    ]


def _shared_rows(first: SavedStudy, second: SavedStudy) -> tuple[np.ndarray, np.ndarray]:
    if not body_of_study(first).matches(body_of_study(second)):
        raise InputError(
            f"{first.folder} is on {body_of_study(first)}, and {second.folder} on "
            f"{body_of_study(second)}. Give two studies of one body."
        )
    own, other = first.features.footprints(), second.features.footprints()
    assert own is not None and other is not None
    if len((rows := shared_rows(own, other))[0]) < LEAST_SITES:
        spans = " and ".join(str(extent_of_points(each.lon, each.lat)) for each in (own, other))
        raise InputError(
            f"{first.folder} and {second.folder} share {len(rows[0]) or 'no'} sites' worth of "
            f"ground: they span {spans}. Give studies that overlap by {LEAST_SITES} sites or more."
        )
    return rows


def _paired(
    column: str, first: SavedStudy, second: SavedStudy, rows: tuple[np.ndarray, np.ndarray]
) -> tuple[np.ndarray, np.ndarray] | None:
    own, other = first.by_site(column), second.by_site(column)
    if own is None or other is None:
        return None
    return own[rows[0]].astype(int), other[rows[1]].astype(int)


def _matches(
    kind: str,
    labels: tuple[np.ndarray, np.ndarray],
    first: SavedStudy,
    rows: np.ndarray,
    least: float,
) -> pd.DataFrame:
    """A row for each of the first's groups that has some shared ground."""
    matching, own = Matching.of(*labels), np.setdiff1d(labels[0], [0])
    best, counts, every = matching.best[own], matching.shared, np.array(first.by_site(kind), int)
    both, jaccard = np.where(best > 0, counts[own, best], 0), matching.jaccard[own, best]
    return pd.DataFrame(
        {
            kind: own,
            "match": pd.Series(best, dtype="Int64").replace(0, pd.NA),
            "jaccard": jaccard,
            f"share_of_{kind}": both / counts.sum(axis=1)[own],
            "share_of_match": both / np.maximum(counts.sum(axis=0)[best], 1),
            "shared_ground": np.bincount(every[np.unique(rows)])[own] / np.bincount(every)[own],
            "survives": jaccard >= least,
        }
    )


def _with_columns(
    table: pd.DataFrame, name: str, columns: list[str], first: SavedStudy, second: SavedStudy
) -> pd.DataFrame:
    """With what each study's table ``name`` says of a group and of its match."""
    kind = str(table.columns[0])
    for study, key, prefix in ((first, kind, ""), (second, "match", "match_")):
        told = study.table(name) if study.has(name) else pd.DataFrame(columns=[kind, *columns])
        for column in columns:
            table[prefix + column] = (
                table[key].astype(object).map(told.set_index(kind)[column].to_dict())
            )
    return table
