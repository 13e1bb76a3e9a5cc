"""The page of a search by example."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from terrasift.pages.figures.gallery import Gallery, write_gallery
from terrasift.pages.figures.palette import OUTLINE, RAMP
from terrasift.pages.figures.site_pictures import PicturedSite
from terrasift.pages.folder import Folder
from terrasift.pages.maps.ground_map import GroundMap
from terrasift.pages.maps.map_files import page_map
from terrasift.pages.maps.map_layer import RELIEF, Entry, MapLayer, Pin
from terrasift.pages.maps.views import close_up, map_link
from terrasift.pages.saved_sites import SavedSites, credits_of
from terrasift.pages.text.descriptions import Difference, profile
from terrasift.pages.text.formats import position
from terrasift.search.similar.record import Example, Similar
from terrasift.search.similar.words import (
    cut_off,
    inventory,
    is_arbitrary,
    name_of,
    question,
    taken,
    trust,
)

LISTED, REGION_COLOUR, COUNTER_COLOUR = 12, "#f2c230", "#2f6fd0"
PICTURED_EXAMPLES, PICTURED_MATCHES, MOST_TRAITS, LEAST_LEAN = 4, 8, 6, 0.15


def write_similar_page(found: Similar, path: Path, offered: Sequence[Path]) -> None:
    """Write the page, and all that it links to beside it, with copies of the ``offered`` files."""
    source = SavedSites(found.source)
    searched = source if found.searched is found.source else SavedSites(found.searched)
    features = found.searched.features
    folder = Folder(path.parent, features.synthetic or found.source.features.synthetic)
    folder.add_static()
    folder.add_downloads(offered)
    ground_map, is_example = searched.ground_map(folder), np.zeros(len(source.ground.lon), bool)
    is_example[np.concatenate([each.sites for each in found.like])] = True
    ground_map.finish(_layers(found, ground_map), searched.names)
    regions = [_region(found, each, ground_map) for each in _listed(found).to_dict("records")]
    folder.add_page(
        path.name,
        "similar.html",
        found=found,
        question=question(found),
        trust=trust(found),
        inventory=inventory(found),
        cut_off=cut_off(found),
        is_arbitrary=is_arbitrary(found),
        taken=[taken(each) for each in (*found.like, *found.unlike) if each.taken],
        tried=[
            (name_of(each.part, found), found.source.parcels.area_km2[each.part.rows].sum(), each)
            for each in sorted(found.held_out, key=lambda each: -each.outranks)
        ],
        source=source,
        searched=searched,
        description=found.source.features.describe(is_example, otherwise=""),
        regions=regions,
        has_areas=not features.dem.listed,
        gallery=_gallery(found, folder, source, searched),
        traits=_traits(found, is_example),
        layers=[
            *dict.fromkeys(filter(None, (features.about[n].layer for n in found.feature_names)))
        ],
        map=page_map("regions", outlines="examples" * (searched is source)),
        **credits_of(found.source, found.searched),
    )


def _listed(found: Similar) -> pd.DataFrame:
    return found.regions.head(LISTED)


def _region(found: Similar, row: dict[Any, Any], ground_map: GroundMap) -> dict[str, Any]:
    parcels, inside = found.searched.parcels, found.region == row["region"]
    size_deg = parcels.sites.size_deg
    state = close_up(ground_map.views, parcels.lon[inside], parcels.lat[inside], size_deg)
    return row | {
        "position": position(row["lon"], row["lat"], size_deg),
        "has_example": row["example_km2"] > 0,
        "address": map_link(**state),
    }


def _layers(found: Similar, ground_map: GroundMap) -> list[MapLayer]:
    pins = tuple(
        Pin(r["lon"], r["lat"], str(r["region"]), meaning="A region of like ground")
        for r in _listed(found).to_dict("records")
    )
    ground_map.files.add_quantity("likeness", 100 - 100 * (found.ranks - 1) / len(found.ranks))
    regions = MapLayer(
        *("regions", "Like ground", "Search"),
        data="regions",
        raster=_add_parcels(found, ground_map, "regions", np.where(found.region, 0, -1)),
        key=(Entry(0, REGION_COLOUR, "Like the examples"),),
        bare=RELIEF.bare,
        pins=pins,
    )
    likeness = MapLayer(
        *("likeness", "Likeness to the examples", "Search"),
        note="The share of the study that is less like them.",
        data="likeness",
        ramp=RAMP,
        stops=(50, 80, 92, 98, 100),
        units="%",
        relief=0.6,
        told="More alike than",
        pins=pins,
    )
    return [
        regions,
        likeness,
        *_given_layer(found, ground_map, found.like, "Example", OUTLINE),
        *_given_layer(found, ground_map, found.unlike, "Counter-example", COUNTER_COLOUR),
    ]


def _given_layer(
    found: Similar, ground_map: GroundMap, given: list[Example], noun: str, colour: str
) -> list[MapLayer]:
    """None if they are of another study."""
    if not (marks := found.marked(given)).any():
        return []
    name = f"{noun.lower()}s"
    layer = MapLayer(
        *(name, f"{noun}s", "Search"),
        data=name,
        raster=_add_parcels(found, ground_map, name, np.where(marks, 0, -1)),
        key=(Entry(0, colour, noun),),
        told="Given as",
        outline=(colour, 2),
    )
    return [layer]


def _add_parcels(found: Similar, ground_map: GroundMap, name: str, labels: np.ndarray) -> bool:
    """Write a label of each parcel, and say whether as outlines. Listed places have none."""
    if found.searched.features.dem.listed:
        ground_map.files.add_array(name, labels)
        return False
    drawn = found.polygons(labels)
    ground_map.files.add_shapes(name, ground_map.views, drawn.shapes, drawn.labels)
    return True


def _gallery(
    found: Similar, folder: Folder, source: SavedSites, searched: SavedSites
) -> Gallery | None:
    """Of each of the largest examples, or else across the only one."""
    groups = [part.rows for part in found.parts[:PICTURED_EXAMPLES]]
    if len(groups) == 1:
        groups = [rows for rows in np.array_split(groups[0], PICTURED_EXAMPLES) if len(rows)]
    hearts = found.hearts[~found.marked(found.like)[found.hearts]]
    hearts = hearts[found.searched.parcels.site[hearts] >= 0][:PICTURED_MATCHES]
    best = found.searched.parcels.site[hearts].tolist(), [f"{n}. " for n in found.region[hearts]]
    counter = [
        picture
        for each in found.unlike[:PICTURED_EXAMPLES]
        for picture in _pictured(source if each.study is found.source else searched, [each.rows])
    ]
    titled = [
        ("The examples", _pictured(source, groups)),
        ("The best matches", searched.pictured(*best)),
        ("The counter-examples", counter),
    ]
    return write_gallery(folder, "examples-and-matches", titled)


def _pictured(sites: SavedSites, groups: list[np.ndarray]) -> list[PicturedSite]:
    """The site under the middlemost parcel of each group."""
    parcels = sites.study.parcels
    middles = [
        rows[(parcels.points[rows] @ parcels.points[rows].mean(axis=0)).argmax()] for rows in groups
    ]
    return sites.pictured([int(row) for row in dict.fromkeys(parcels.site[middles]) if row >= 0])


def _traits(found: Similar, is_example: np.ndarray) -> list[tuple[Difference, Difference]]:
    """The features in which the examples and the best regions both stand out, and the same way."""
    is_match = np.array((found.table["region"] > 0) & ~found.table["example"])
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
