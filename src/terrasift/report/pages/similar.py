"""The page of a search by example."""

from pathlib import Path
from typing import Any

import numpy as np

from terrasift.report.figures.gallery import Gallery, write_gallery
from terrasift.report.figures.palette import OUTLINE, RAMP
from terrasift.report.folder import Folder
from terrasift.report.maps.ground_map import GroundMap
from terrasift.report.maps.map_files import page_map
from terrasift.report.maps.map_layer import Entry, MapLayer, Pin
from terrasift.report.saved_sites import SavedSites, credits_of
from terrasift.report.text.descriptions import Difference, profile
from terrasift.report.text.similar import question, trust
from terrasift.stores.similar import Similar

PICTURED_EXAMPLES, PICTURED_MATCHES, MOST_TRAITS, LEAST_LEAN = 4, 8, 6, 0.15


def write_similar_page(found: Similar, path: Path) -> None:
    """Write the page, and all that it links to beside it."""
    source = SavedSites(found.source)
    searched = source if found.searched is found.source else SavedSites(found.searched)
    features = found.searched.features
    folder = Folder(path.parent, features.synthetic or found.source.features.synthetic)
    folder.add_static()
    ground_map, is_example = searched.ground_map(folder), np.zeros(len(source.ground.lon), bool)
    is_example[np.concatenate(found.groups)] = True
    ground_map.finish(_layers(found, ground_map), searched.names)
    regions = [
        {
            "where": searched.where(rows[0]),
            "address": searched.address(ground_map.views, rows),
            "takes_in": searched.takes_in(rows),
            "unit": searched.unit(rows[0]),
            "rank": found.ranks[rows[0]],
            "area_km2": len(rows) * features.dem.scale.grid.area_km2,
        }
        for rows in found.regions
    ]
    folder.add_page(
        path.name,
        "similar.html",
        found=found,
        question=question(found),
        trust=trust(found),
        source=source,
        searched=searched,
        example_sites=int(is_example.sum()),
        description=found.source.features.describe(is_example, otherwise=""),
        regions=regions,
        gallery=_gallery(found, folder, source, searched),
        traits=_traits(found, is_example),
        layers=[
            *dict.fromkeys(filter(None, (features.about[n].layer for n in found.feature_names)))
        ],
        map=page_map("likeness", outlines="examples" * (searched is source)),
        **credits_of(found.source, found.searched),
    )


def _layers(found: Similar, ground_map: GroundMap) -> list[MapLayer]:
    files, ground = ground_map.files, ground_map.ground
    files.add_quantity("likeness", 100 - 100 * (found.ranks - 1) / len(found.ranks))
    hearts = [rows[0] for rows in found.regions]
    likeness = MapLayer(
        *("likeness", "Likeness to the examples", "Search"),
        note="The share of the study that is less like them. Numbers mark the best regions.",
        data="likeness",
        ramp=RAMP,
        stops=(50, 80, 92, 98, 100),
        units="%",
        relief=0.6,
        told="More alike than",
        pins=tuple(Pin(ground.lon[r], ground.lat[r], str(n)) for n, r in enumerate(hearts, 1)),
    )
    if found.searched is not found.source:
        return [likeness]
    marks = found.marked(found.like), found.marked(found.unlike)
    files.add_array("examples", np.select(marks, [0, 1], -1))
    key = (
        Entry(0, OUTLINE, "Example"),
        *[Entry(1, "#2f6fd0", "Counter-example")] * len(found.unlike[:1]),
    )
    more: dict[str, Any] = {
        "data": "examples",
        "key": key,
        "told": "Given as",
        "outline": (OUTLINE, 2),
    }
    return [likeness, MapLayer("examples", "Examples", "Search", **more)]


def _gallery(
    found: Similar, folder: Folder, source: SavedSites, searched: SavedSites
) -> Gallery | None:
    """Of each of the largest examples, or else across the only one."""
    groups, count = found.groups, PICTURED_EXAMPLES
    rows = [g[len(g) // 2] for g in groups[:count]]
    if len(groups) == 1:
        rows = [
            part[len(part) // 2] for part in np.array_split(groups[0], min(count, len(groups[0])))
        ]
    best = [region[0] for region in found.regions[:PICTURED_MATCHES]]
    counter = [each.rows[len(each.rows) // 2] for each in found.unlike[:count]]
    titled = [
        ("The examples", source.pictured(rows)),
        ("The best matches", searched.pictured(best, [f"{n + 1}. " for n in range(len(best))])),
        ("The counter-examples", source.pictured(counter)),
    ]
    return write_gallery(folder, "examples-and-matches", titled)


def _traits(found: Similar, is_example: np.ndarray) -> list[tuple[Difference, Difference]]:
    """The features in which the examples and the best regions both stand out, and the same way."""
    is_match = np.zeros(len(found.ranks), dtype=bool)
    for rows in found.regions:
        is_match[rows] = True
    own, theirs = (
        {
            each.feature.name: (each, rank - 0.5)
            for each, rank in profile(s.features, at, found.feature_names)
        }
        for s, at in ((found.source, is_example), (found.searched, is_match))
    )
    leans = {name: own[name][1] * theirs[name][1] for name in own if name in theirs}
    names = sorted((n for n in leans if leans[n] >= LEAST_LEAN**2), key=lambda n: -leans[n])
    return [(own[name][0], theirs[name][0]) for name in names[:MOST_TRAITS]]
