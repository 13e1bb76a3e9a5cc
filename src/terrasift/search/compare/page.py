"""The page that sets two studies side by side."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from terrasift.clusters.descriptions import describe_clusters
from terrasift.clusters.model_file import read_model
from terrasift.novelty.pages.verdicts import VERDICTS
from terrasift.pages.figures.palette import ANOMALY_KEY, OUTLINE, cluster_colour
from terrasift.pages.folder import Folder
from terrasift.pages.maps.map_files import MapFiles, page_map
from terrasift.pages.maps.map_layer import THIN_OUTLINE, Entry, MapLayer
from terrasift.pages.maps.views import View, close_up, map_link, mark_at
from terrasift.pages.saved_sites import SavedSites, credits_of
from terrasift.pages.text.formats import position, sentence
from terrasift.pages.text.phrases import linked
from terrasift.pages.text.vocabulary import TERRAIN
from terrasift.search.compare.matching import OTHER, SAME, SPLIT
from terrasift.search.compare.record import Compared, Finding
from terrasift.search.compare.words import findings, sites_differ, transferring
from terrasift.study.saved_study import SavedStudy

GROUP, ORDINALS = "Comparison", ("first", "second")
STANDINGS = (
    Entry(SAME, "#aec5de", "In matching clusters"),
    Entry(SPLIT, "#f0c040", "In a cluster that was split or merged"),
    Entry(OTHER, OUTLINE, "In clusters that do not match"),
)


def write_comparison_page(found: Compared, path: Path, tables: Sequence[Path]) -> None:
    """Write the page, and all that it links to beside it. Its map is of the smaller sites."""
    studies = found.first, found.second
    folder = Folder(path.parent, any(study.features.synthetic for study in studies))
    folder.add_static()
    folder.add_downloads(tables)
    sites, words = [*map(SavedSites, studies)], [*map(_descriptions, studies)]
    drawn = int(len(np.unique(found.rows[1])) > len(np.unique(found.rows[0])))
    ground_map = sites[drawn].ground_map(folder)
    layers = _layers(found, words, ground_map.files, drawn)
    ground_map.finish(layers, sites[0].names or sites[1].names)
    folder.add_page(
        path.name,
        "comparison.html",
        found=found,
        sites=sites,
        shares=[
            len(np.unique(r)) / len(s.features) for r, s in zip(found.rows, studies, strict=True)
        ],
        findings=findings(found, words[0], partial(_link, sites, ground_map.views)),
        use=transferring(found),
        sites_differ=sites_differ(found),
        descriptions=words,
        verdicts=VERDICTS,
        meanings=_meanings(found),
        clusters=_records(found.clusters),
        anomalies=_records(found.anomalies),
        new_clusters=_new_clusters(found),
        new_anomalies=found.only_in_second("anomaly"),
        significant=set(found.second.significant_anomalies["anomaly"]),
        places=partial(_place, sites, ground_map.views),
        features=found.features.sort_values("concordance", ascending=False, kind="stable"),
        map=page_map(layers[0].id),
        **credits_of(*studies),
    )


def _place(sites: list[SavedSites], views: list[View], which: int, number: int) -> tuple[str, str]:
    """Where an anomaly of one of the studies is, and the link that shows it."""
    study, ground = sites[which].study, sites[which].ground
    rows = np.flatnonzero(study.by_site("anomaly") == number)
    listed = study.table("anomalies").set_index("anomaly").loc[number].dropna()
    at = position(listed["lon"], listed["lat"], ground.size_deg)
    return ", ".join(filter(None, [at, listed.get("place")])), map_link(
        **close_up(views, ground.lon[rows], ground.lat[rows], ground.size_deg),
        focus=f"{ORDINALS[which]}-anomalies:{number}",
        mark=mark_at(listed["lon"] % 360, listed["lat"], f"Anomaly {number}"),
    )


def _link(sites: list[SavedSites], views: list[View], finding: Finding) -> str:
    """To a finding on the map, in the first study in which it is significant."""
    which = finding.is_significant.index(True)
    number = finding.numbers[which]
    if finding.kind == "anomaly":
        return linked(*_place(sites, views, which, number))
    return linked("it on the map", map_link(layer=ORDINALS[which], pick=number))


def _new_clusters(found: Compared) -> list[tuple[int, str, bool]]:
    """Those that only the second study has, each with its verdict and whether it is distinct."""
    told = _records(found.second.table("novelty")) if found.second.has("novelty") else []
    verdicts = {row["cluster"]: (row["verdict"], row["distinct"]) for row in told}
    return [(n, *verdicts.get(n, ("", False))) for n in found.only_in_second("cluster")]


def _meanings(found: Compared) -> list[tuple[str, str]]:
    """Of the verdicts in its table."""
    kept = found.clusters[found.clusters["survives"].astype(bool)]
    given = {*found.clusters["verdict"], *kept["match_verdict"]}
    given |= {verdict for _, verdict, _ in _new_clusters(found)}
    return [
        (name, TERRAIN.fill(meaning))
        for verdict, (name, meaning) in VERDICTS.items()
        if verdict and verdict in given
    ]


def _records(table: pd.DataFrame) -> list[dict]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _descriptions(study: SavedStudy) -> dict[int, str]:
    """By cluster: those of the study's model, which may be another ground's."""
    if (labels := study.by_site("cluster")) is None:
        return {}
    saved = read_model(path).descriptions if (path := study.folder / "model.nc").is_file() else ()
    numbers = np.setdiff1d(labels, [0]).tolist()
    if saved:
        return {n: sentence(saved[n - 1]) for n in numbers}
    return {
        n: sentence(said) for n, said in describe_clusters(study.features, labels, numbers).items()
    }


def _layers(
    found: Compared, words: list[dict[int, str]], files: MapFiles, drawn: int
) -> list[MapLayer]:
    studies = found.first, found.second

    def layer(name: str, title: str, values: np.ndarray, key: tuple[Entry, ...]) -> MapLayer:
        by_site = np.full(len(studies[drawn].features), -1)
        by_site[found.rows[drawn]] = values
        files.add_array(name, by_site)
        outline = None if name in ("agreement", "moved") else THIN_OUTLINE
        return MapLayer(
            name, title, GROUP, data=name, key=key, told=title, outline=outline, outlined="anomaly"
        )

    if found.standing is None:
        both = Entry(0, STANDINGS[0].colour, "In both studies")
        return [layer("agreement", "Shared ground", np.array(0), (both,))]
    layers = [layer("agreement", "Agreement", found.standing, STANDINGS)]
    for name, study, rows, own in zip(ORDINALS, studies, found.rows, words, strict=True):
        key = tuple(Entry(n, cluster_colour(n), said, str(n)) for n, said in own.items())
        labels = np.array(study.by_site("cluster"))[rows]
        layers.append(layer(name, f"Clusters of the {name}", np.where(labels, labels, -1), key))
        if (labels := study.by_site("anomaly")) is not None:
            labels, significant = labels[rows], set(study.significant_anomalies["anomaly"])
            key = _anomaly_key(labels, significant)
            title, labels = f"Anomalies of the {name}", np.where(labels, labels, -1)
            layers.append(layer(f"{name}-anomalies", title, labels, key))
    old, new = (study.by_site("unit") for study in studies)
    if (
        old is not None
        and new is not None
        and (moved := old[found.rows[0]] != new[found.rows[1]]).any()
    ):
        key = Entry(0, STANDINGS[0].colour, "The same unit"), Entry(1, OUTLINE, "Another unit")
        layers.append(layer("moved", "Sites whose unit changed", moved, key))
    return layers


def _anomaly_key(labels: np.ndarray, significant: set[int]) -> tuple[Entry, ...]:
    keyed = {
        n: ANOMALY_KEY[n not in significant] for n in np.setdiff1d(labels, [0]).astype(int).tolist()
    }
    return tuple(Entry(n, colour, sentence(said), str(n)) for n, (colour, said) in keyed.items())
