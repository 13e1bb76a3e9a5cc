"""The clusters and the anomalies on the interactive map, and as still maps."""

from collections.abc import Sequence
from dataclasses import replace

from terrasift.novelty.anomalies.record import Anomalies
from terrasift.novelty.pages.study import Judged
from terrasift.pages.figures.palette import ANOMALY_KEY, OUTLINE, cluster_colour
from terrasift.pages.maps.ground_map import GroundMap
from terrasift.pages.maps.map_layer import FINDINGS, Entry, MapLayer, Pin, quantity_layer
from terrasift.pages.text.formats import sentence

KEYED_VERDICTS = {"novel": " (new)", "unstable": " (unstable)"}
PINNED_SITES = 10


def novelty_layers(judged: Judged, words: Sequence[str], ground_map: GroundMap) -> list[MapLayer]:
    """``words`` describe each anomaly."""
    layers = [_cluster_layer(judged, ground_map)]
    if judged.anomalies and judged.anomalies.regions:
        layers.append(_anomaly_layer(judged, words, ground_map))
    if judged.anomalies:
        layers.append(_unusualness_layer(judged.anomalies, ground_map))
    return layers


def _cluster_layer(judged: Judged, ground_map: GroundMap) -> MapLayer:
    """Each cluster by its terrain, with its number on its largest region."""
    study = judged.study
    verdicts = dict(zip(judged.table["cluster"], judged.table["verdict"], strict=True))
    key = []
    for n, words in study.descriptions.items():
        label = sentence(words) + KEYED_VERDICTS.get(verdicts[n], "")
        key.append(Entry(n, cluster_colour(n), label, str(n), f"cluster-{n}.html"))
    if 0 in study.labels:
        key.append(Entry(0, cluster_colour(0), "Unlike any cluster"))
    pins = [Pin(r[0].lon, r[0].lat, str(n), cluster_colour(n), n) for n, r in study.regions.items()]
    layer = MapLayer(
        id="clusters",
        title="Clusters",
        group=FINDINGS,
        data="clusters",
        raster=ground_map.add_groups(study.cluster_groups),
        by_site=ground_map.add_sites_of(study.cluster_groups),
        key=tuple(key),
        told="Cluster",
        outline=("#1b1f27", 2) if study.site_km2 else ("#ffffff", 1),
        outlined="cluster",
        pins=tuple(pins),
    )
    pixels = ground_map.painted(study.cluster_groups)
    ground_map.printed.write("clusters", layer, pixels)
    for n in study.numbers:
        own = replace(layer, title=f"Cluster {n}", pins=tuple(p for p in pins if p.value == n))
        ground_map.printed.write(f"cluster-{n}", own, pixels, only=n)
    return layer


def _anomaly_layer(judged: Judged, words: Sequence[str], ground_map: GroundMap) -> MapLayer:
    assert judged.anomalies is not None
    places, key, pins = judged.study.outlined("anomalies").places, [], []
    for n, (each, said) in enumerate(zip(judged.anomalies.regions, words, strict=True), 1):
        colour, standing = ANOMALY_KEY[not each.significant]
        key.append(Entry(n, colour, f"{sentence(said)} ({standing})", f"A{n}", f"anomaly-{n}.html"))
        pins.append(Pin(places[n - 1].lon, places[n - 1].lat, f"A{n}", colour, n))
    against = "the rest of their unit" if judged.study.unit_sites.any() else "their surroundings"
    layer = MapLayer(
        id="anomalies",
        title="Anomalies",
        group=FINDINGS,
        note=f"Regions unlike {against}.",
        data="anomalies",
        raster=ground_map.add_groups(judged.anomaly_groups),
        by_site=ground_map.add_sites_of(judged.anomaly_groups),
        key=tuple(key),
        told="Anomaly",
        outline=(OUTLINE, 2),
        pins=tuple(pins),
        pins_on_outline=True,
        outlined="anomaly",
    )
    pixels = ground_map.painted(judged.anomaly_groups)
    ground_map.printed.write("anomalies", layer, pixels, is_sparse=True)
    return layer


def _unusualness_layer(anomalies: Anomalies, ground_map: GroundMap) -> MapLayer:
    ground = ground_map.ground
    ground_map.files.add_quantity("unusualness", anomalies.unusualness)
    pins = [
        Pin(ground.lon[each.row], ground.lat[each.row], str(n))
        for n, each in enumerate(anomalies.unusual[:PINNED_SITES], 1)
    ]
    return quantity_layer(
        "unusualness",
        "Unusualness",
        anomalies.unusualness,
        group=FINDINGS,
        note="How far a site is from those most like it. The ordinary site has 1.",
        pins=tuple(pins),
    )
