"""The page that sets two studies side by side."""

from pathlib import Path

import numpy as np
import pandas as pd

from terrasift.queries.agreement.matching import OTHER, SAME, SPLIT
from terrasift.report.figures.palette import OUTLINE, cluster_colour
from terrasift.report.folder import Folder
from terrasift.report.maps.map_files import MapFiles, page_map
from terrasift.report.maps.map_layer import THIN_OUTLINE, Entry, MapLayer
from terrasift.report.saved_sites import SavedSites, credits_of
from terrasift.report.text.comparison import findings, transferring
from terrasift.report.text.formats import sentence
from terrasift.report.text.verdicts import VERDICTS
from terrasift.stores.compared import Compared
from terrasift.stores.model import read_model
from terrasift.stores.saved_study import SavedStudy

GROUP = "Comparison"
STANDINGS = (
    Entry(SAME, "#aec5de", "In matching clusters"),
    Entry(SPLIT, "#f0c040", "In a cluster that was split or merged"),
    Entry(OTHER, OUTLINE, "In clusters that do not match"),
)


def write_comparison_page(found: Compared, path: Path) -> None:
    """Write the page, and all that it links to beside it. Its map is of the smaller sites."""
    studies = found.first, found.second
    folder = Folder(path.parent, any(study.features.synthetic for study in studies))
    folder.add_static()
    sites, words = [*map(SavedSites, studies)], [*map(_descriptions, studies)]
    drawn = int(len(np.unique(found.rows[1])) > len(np.unique(found.rows[0])))
    ground_map = sites[drawn].ground_map(folder)
    layers = _layers(found, words, ground_map.files, drawn)
    ground_map.finish(layers, sites[0].names or sites[1].names)
    anomalies = found.first.by_site("anomaly")
    members = {n: np.flatnonzero(anomalies == n) for n in found.anomalies["anomaly"]}
    folder.add_page(
        path.name,
        "comparison.html",
        found=found,
        sites=sites,
        shares=[
            len(np.unique(r)) / len(s.features) for r, s in zip(found.rows, studies, strict=True)
        ],
        findings=findings(found),
        use=transferring(found),
        descriptions=words,
        verdicts=VERDICTS,
        clusters=_records(found.clusters),
        anomalies=_records(found.anomalies),
        places={
            n: (sites[0].where(rows[len(rows) // 2]), sites[0].address(ground_map.views, rows))
            for n, rows in members.items()
        },
        features=found.features.sort_values("concordance", ascending=False, kind="stable"),
        map=page_map(layers[0].id),
        **credits_of(*studies),
    )


def _records(table: pd.DataFrame) -> list[dict]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _descriptions(study: SavedStudy) -> dict[int, str]:
    """By cluster: those of the study's model, which may be another ground's."""
    if (labels := study.by_site("cluster")) is None:
        return {}
    saved = read_model(path).descriptions if (path := study.folder / "model.nc").is_file() else ()
    return {
        n: sentence(saved[n - 1] if saved else study.features.describe(labels == n))
        for n in np.setdiff1d(labels, [0]).tolist()
    }


def _layers(
    found: Compared, words: list[dict[int, str]], files: MapFiles, drawn: int
) -> list[MapLayer]:
    studies = found.first, found.second

    def layer(name: str, title: str, values: np.ndarray, key: tuple[Entry, ...]) -> MapLayer:
        by_site = np.full(len(studies[drawn].features), -1)
        by_site[found.rows[drawn]] = values
        files.add_array(name, by_site)
        outline = None if name == "agreement" else THIN_OUTLINE
        return MapLayer(name, title, GROUP, data=name, key=key, told=title, outline=outline)

    if found.standing is None:
        both = Entry(0, STANDINGS[0].colour, "In both studies")
        return [layer("agreement", "Shared ground", np.array(0), (both,))]
    layers = [layer("agreement", "Agreement", found.standing, STANDINGS)]
    for name, study, rows, own in zip(("first", "second"), studies, found.rows, words, strict=True):
        key = tuple(Entry(n, cluster_colour(n), said, str(n)) for n, said in own.items())
        labels = np.array(study.by_site("cluster"))[rows]
        layers.append(layer(name, f"Clusters of the {name}", np.where(labels, labels, -1), key))
    return layers
