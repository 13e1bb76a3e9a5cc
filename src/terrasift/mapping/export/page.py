"""The page of a draft."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from terrasift.mapping.draft import words as text
from terrasift.mapping.draft.record import SURE, Draft
from terrasift.mapping.export.map_layers import draft_layers
from terrasift.mapping.export.rasters import DraftRasters
from terrasift.pages.figures import svg
from terrasift.pages.figures.site_pictures import IMAGE_LEFT, SIDE, site_pictures
from terrasift.pages.folder import Folder
from terrasift.pages.maps.map_files import page_map
from terrasift.pages.maps.map_layer import Pin
from terrasift.pages.maps.views import View, close_up, map_link, mark_at
from terrasift.pages.saved_sites import SavedSites, credits_of

if TYPE_CHECKING:
    from terrasift.mapping.export.crater_ages import SuggestedAges

MOST_PICTURED, MOST_DISPUTES = 200, 200


def write_draft_page(
    draft: Draft,
    rasters: DraftRasters,
    notes: list[str],
    to_fill: list[str],
    ages: "SuggestedAges | None",
    path: Path,
) -> None:
    """Write the page, and all that it links to beside it. ``to_fill`` is left to the mapper."""
    sites, folder = SavedSites(draft.study), Folder(path.parent, draft.study.features.synthetic)
    folder.add_static()
    ground_map, disputes = sites.ground_map(folder), text.disputes(draft)
    views, features = ground_map.views, draft.labels.features
    layers = draft_layers(draft, rasters, ground_map.files, views, [n for n, _ in disputes])
    ground_map.finish(layers, sites.names)
    lon, lat = features["lon"].to_numpy(), features["lat"].to_numpy()
    asked = draft.questions.head(MOST_PICTURED)
    pictures, lighting = _pictures(sites, asked["lon"].to_numpy(), asked["lat"].to_numpy())
    questions = [
        row | {"picture": picture} | _place(sites, views, row["lon"], row["lat"], row["rank"])
        for row, picture in zip(asked.to_dict("records"), pictures, strict=True)
    ]
    pins = [
        Pin(q["lon"], q["lat"], str(q["rank"]), meaning="Place to label next") for q in questions
    ]
    folder.add_page(
        path.name,
        "draft.html",
        draft=draft,
        text=text,
        notes=notes,
        to_fill=to_fill,
        ages=ages.section(folder) if ages else "",
        sure=SURE,
        units=draft.units.assign(description=draft.descriptions).to_dict("records"),
        questions=questions,
        lighting=lighting,
        is_paired=any(picture and picture.width > SIDE for picture in pictures),
        dispute_count=len(disputes),
        disputes=[
            {"said": said} | _place(sites, views, lon[feature], lat[feature], "Check")
            for feature, said in disputes[:MOST_DISPUTES]
        ],
        map=page_map("draft", pins, outlines="contacts,labels"),
        **credits_of(draft.study),
    )


def _place(
    sites: SavedSites, views: list[View], lon: float, lat: float, mark: object
) -> dict[str, Any]:
    state = close_up(views, np.array([lon]), np.array([lat]), sites.ground.size_deg)
    address = map_link(**state, mark=mark_at(lon, lat, mark))
    return {"where": sites.place_name(lon, lat), "address": address}


def _pictures(sites: SavedSites, lon: np.ndarray, lat: np.ndarray) -> tuple[list[Any], str]:
    """Each with a ring on the place, and no caption. None where the DEM is gone."""
    if not (pictured := sites.pictured_at(lon, lat)):
        return [None] * len(lon), ""
    (panels,), lighting = site_pictures([pictured])
    ring = [
        svg.tag("circle", cx=x, cy=SIDE / 2, r=9, fill="none", stroke=ink, stroke_width=wide)
        for x in (SIDE / 2, IMAGE_LEFT + SIDE / 2)
        if x < panels[0].width
        for ink, wide in (("#ffffff", 4), ("#b3123c", 2))
    ]
    return [replace(p, height=SIDE, parts=[*p.parts, *ring]) for p in panels], lighting.replace(
        " The square is the site.", ""
    )
