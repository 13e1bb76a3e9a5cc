"""The layers of a study's map: its findings, its units and its features."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from terrasift.ground.features.record import Features
from terrasift.ground.terrain.families import FAMILIES, features_of
from terrasift.pages.figures.palette import ANOMALY_KEY, OUTLINE, RAMP, cluster_colour
from terrasift.pages.maps.backdrop import Backdrop
from terrasift.pages.maps.ground_map import GroundMap
from terrasift.pages.maps.map_files import MapFiles
from terrasift.pages.maps.map_layer import THIN_OUTLINE, Entry, MapLayer, Pin, quantity_layer
from terrasift.pages.maps.views import View
from terrasift.pages.text.formats import percent, sentence
from terrasift.pages.text.measures import called, is_share, units_of
from terrasift.report.findings import Findings
from terrasift.report.study import ReportedStudy
from terrasift.search.similar.space import AXES

FINDINGS, UNITS = "Findings", "Geologic map"
TOLD_FEATURES = {"elevation_m": "Elevation", "relief_m": "Relief", "slope_deg": "Slope"}
KEYED_VERDICTS = {"novel": " (new)", "unstable": " (unstable)"}
FAMILY_GROUPS = {
    "relief": "More on relief",
    "roughness": "Roughness",
    "depressions": "Basins and drainage",
    "drainage": "Basins and drainage",
    "landforms": "Landforms",
    "texture": "Texture",
}
FEATURE_GROUPS = ("Your layers", "Measured at each site", *FAMILY_GROUPS.values(), "Features")
SYMBOL_STRIDE, MOST_PATCHES = 3, 3000


def add_outlined(study: ReportedStudy, ground_map: GroundMap, name: str) -> bool:
    """Write the outlines of this name, and say so. Places and rows have only their labels."""
    if not study.site_km2:
        ground_map.files.add_array(name, study.outlined_labels(name))
        return False
    drawn = getattr(study.outlines, name).polygons
    ground_map.files.add_shapes(name, ground_map.views, drawn.shapes, drawn.labels)
    return True


def cluster_layer(study: ReportedStudy, ground_map: GroundMap) -> MapLayer:
    """Each cluster by its terrain, with its number on its largest region."""
    verdicts = dict(zip(study.table["cluster"], study.table["verdict"], strict=True))
    key = [
        Entry(
            n,
            cluster_colour(n),
            sentence(words) + KEYED_VERDICTS.get(verdicts[n], ""),
            str(n),
            f"cluster-{n}.html",
        )
        for n, words in study.descriptions.items()
    ]
    key += [Entry(0, cluster_colour(0), "Unlike any cluster")] * int(0 in study.labels)
    pins = [Pin(r[0].lon, r[0].lat, str(n), cluster_colour(n), n) for n, r in study.regions.items()]
    return MapLayer(
        *("clusters", "Clusters", FINDINGS),
        data="clusters",
        raster=add_outlined(study, ground_map, "clusters"),
        key=tuple(key),
        told="Cluster",
        outline=("#ffffff", 1) if not study.site_km2 else ("#1b1f27", 2),
        pins=tuple(pins),
    )


def anomaly_layers(
    study: ReportedStudy, ground_map: GroundMap, words: Sequence[str]
) -> list[MapLayer]:
    """The anomalies, each in the given ``words``, and how unusual every site is."""
    anomalies, ground = study.findings.anomalies, study.footprints
    if anomalies is None or ground is None:
        return []
    ground_map.files.add_quantity("unusualness", anomalies.unusualness)
    places = [
        Pin(ground.lon[p.row], ground.lat[p.row], str(n))
        for n, p in enumerate(anomalies.unusual[:10], 1)
    ]
    note = "How far a site is from those most like it. The ordinary site has 1."
    unusual = quantity_layer(
        "unusualness",
        "Unusualness",
        anomalies.unusualness,
        group=FINDINGS,
        note=note,
        pins=tuple(places),
    )
    if not anomalies.regions:
        return [unusual]
    key, pins = [], []
    for n, (each, said) in enumerate(zip(anomalies.regions, words, strict=True), 1):
        colour, standing = ANOMALY_KEY[not each.significant]
        key.append(Entry(n, colour, f"{sentence(said)} ({standing})", f"A{n}", f"anomaly-{n}.html"))
        pins.append(Pin(ground.lon[each.heart], ground.lat[each.heart], f"A{n}", colour, n))
    layer = MapLayer(
        *("anomalies", "Anomalies", FINDINGS),
        note="Regions unlike the rest of their unit."
        if study.audit
        else "Regions unlike their surroundings.",
        data="anomalies",
        raster=add_outlined(study, ground_map, "anomalies"),
        key=tuple(key),
        told="Anomaly",
        outline=(OUTLINE, 2),
        pins=tuple(pins),
        pins_on_outline=True,
        outlined="anomaly",
    )
    return [layer, unusual]


def unit_layers(
    study: ReportedStudy, files: MapFiles, backdrops: Sequence[Backdrop]
) -> list[MapLayer]:
    """The map as it is drawn, and the unit that each site was given."""
    if not study.units:
        return []
    key, units = tuple(unit_entries(study)), study.findings.units
    mixed, unmapped = len(key), len(key) + 1
    files.add_array(
        "site-units",
        np.select(
            [study.codes >= 0, np.nan_to_num(units.mapped_share) >= 0.5],
            [study.codes, mixed],
            unmapped,
        ),
    )
    if study.is_table:
        return [
            MapLayer(
                "units",
                "Classes",
                FINDINGS,
                data="site-units",
                key=key,
                has_symbols=True,
                told="Class",
            )
        ]
    share = percent(study.options.units.min_share)
    others = (
        Entry(mixed, "#8a8a8a", f"Mixed: no one unit covers {share} of it"),
        Entry(unmapped, "#ffffff", "Mostly unmapped"),
    )
    by_site = MapLayer(
        *("site-units", "Unit of each site", UNITS),
        data="site-units",
        key=key + others,
        has_symbols=True,
        told="Site's unit",
    )
    patches = {}
    for each in backdrops:
        codes = each.by_site(study.codes) if each.units is None else each.units
        files.add_codes(f"{each.view.name}-units", codes)
        patches[each.view.name] = symbol_places(each.view, codes)
    drawn = MapLayer(
        *("units", "Units", UNITS),
        data="units",
        raster=True,
        key=key,
        has_symbols=True,
        patches=patches,
        told="Mapped here",
        outline=THIN_OUTLINE,
    )
    return [drawn, by_site]


def unit_entries(study: ReportedStudy) -> list[Entry]:
    """In the legend's order."""
    return [Entry(u.code, u.colour, u.description, u.symbol, u.page) for u in study.legend]


def feature_layers(features: Features, files: MapFiles) -> list[MapLayer]:
    """One for each feature, in groups, with the most useful first."""
    found = []
    for place, (name, about) in enumerate(features.about.items()):
        values, units = features.values[name] * (100 if is_share(about) else 1), units_of(about)
        files.add_quantity(data := f"feature-{place}", values)
        told = TOLD_FEATURES.get(name, "") if features.source == "dem" else ""
        group = (
            "Your layers"
            if about.layer
            else "Measured at each site"
            if told
            else _group_of(name, features)
        )
        note = f"{about.description}." * (about.description not in ("", called(about)))
        more = {
            "group": group,
            "units": "%" if is_share(about) else units,
            "note": note,
            "told": told,
        }
        found.append(quantity_layer(data, called(about), values, **more))
    return sorted(found, key=lambda layer: FEATURE_GROUPS.index(layer.group))


def _group_of(name: str, features: Features) -> str:
    own = (
        FAMILY_GROUPS.get(f) for f in FAMILIES if name in (each.name for each in features_of([f]))
    )
    return (features.source == "dem" and next(own, None)) or "Features"


def likeness_layer(findings: Findings, files: MapFiles) -> MapLayer | None:
    """What "Show ground like this" needs. A table has no search, so its rows are as clustered."""
    x = findings.likeness.z if findings.likeness else findings.space.persistent
    if not x.size:
        return None
    if x.shape[1] > AXES:
        x = x @ np.linalg.eigh(np.cov(x.T))[1][:, -AXES:]
    files.add_quantity("likeness", x - x.mean(axis=0))
    note = "The share of the study that is less like it."
    stops = (50, 80, 92, 98, 100)
    return MapLayer("like", "", note=note, ramp=RAMP, stops=stops, units="%", relief=0.6)


def symbol_places(view: View, codes: np.ndarray) -> list[list[float]]:
    """Where symbols go: the x, y, room and code of each patch's innermost point, roomiest first."""
    coarse, (left, _, _, top) = codes[::SYMBOL_STRIDE, ::SYMBOL_STRIDE], view.bounds
    inner = (ndimage.maximum_filter(coarse, 2) == ndimage.minimum_filter(coarse, 2)) & (coarse >= 0)
    room = ndimage.distance_transform_cdt(np.pad(inner, 1))[1:-1, 1:-1]
    # A wide patch gets a symbol in each of its lobes.
    rows, columns = np.nonzero((room == ndimage.maximum_filter(room, 13)) & inner)
    order = np.argsort(-room[rows, columns], kind="stable")
    cells = np.column_stack([rows // 24, columns // 24, coarse[rows, columns]])[order]
    kept = order[np.sort(np.unique(cells, axis=0, return_index=True)[1])[:MOST_PATCHES]]
    rows, columns, step = rows[kept], columns[kept], SYMBOL_STRIDE * view.pixel
    found = left + columns * step, top - rows * step, room[rows, columns] * step
    decimals = int(1 - np.log10(step)) + 1
    return np.column_stack([*found, coarse[rows, columns]]).round(decimals).tolist()
