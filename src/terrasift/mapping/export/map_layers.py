"""The layers of a draft's map: its units and contacts, its doubt, and the mapper's labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from terrasift.ground.outlines.longitudes import framed
from terrasift.mapping.draft.record import Draft
from terrasift.mapping.export.rasters import DraftRasters
from terrasift.mapping.labels.lines import CONTACT, parts_units, type_of
from terrasift.mapping.labels.record import UNMAPPED_ID
from terrasift.pages.figures.palette import INK, OUTLINE, RAMP
from terrasift.pages.gis.geotiff import NODATA
from terrasift.pages.maps.map_files import MapFiles
from terrasift.pages.maps.map_layer import Entry, MapLayer
from terrasift.pages.maps.unit_layers import symbol_places
from terrasift.pages.maps.views import View

GROUP, DRAWN = "Draft", "#1446c8"
CONTACT_KEY = (
    Entry(0, INK, "Contact", width=0.9),
    Entry(1, INK, "Contact, approximate", width=0.6, dashed=True),
    Entry(2, INK, "Your contact or fault", width=1.8),
    Entry(3, OUTLINE, "Your other line", width=1.4),
)
LABEL_KEY = (
    Entry(0, OUTLINE, "Label to check", width=7, dot=True),
    Entry(1, INK, "Labelled point", width=4, dot=True),
    Entry(2, DRAWN, "Labelled line, or edge of your polygon", width=1.4),
)


def draft_layers(
    draft: Draft, rasters: DraftRasters, files: MapFiles, views: Sequence[View], disputed: list[int]
) -> list[MapLayer]:
    """``disputed`` are the labels to check."""
    polygons = draft.polygons[draft.polygons["id"] != UNMAPPED_ID]
    ids, patches = polygons["id"].to_numpy(), {}
    files.add_shapes("draft", views, polygons["geometry"].to_numpy(), ids)
    for view in views:
        units, percent = (
            rasters.grid.values_at(v, *view.points()) for v in (rasters.ids, rasters.percent)
        )
        files.add_codes(
            f"{view.name}-probability", np.where(percent == NODATA, -1, percent.astype(int))
        )
        patches[view.name] = symbol_places(
            view, np.where(units % NODATA == 0, -1, units.astype(int))
        )
    units_by_id = enumerate(draft.units_by_id)
    key = [Entry(n, unit.colour, unit.description, unit.symbol) for n, unit in units_by_id]
    contact_key = _add_contacts(draft, files)
    kinds = _add_labels(draft, files, disputed)
    return [
        MapLayer(
            *("draft", "Drafted units", GROUP),
            data="draft",
            raster=True,
            key=tuple(entry for entry in [*key[1:], key[0]] if entry.value in ids),
            has_symbols=True,
            patches=patches,
            told="Drafted as",
        ),
        MapLayer(
            *("probability", "Chance that the unit is right", GROUP),
            note="Your own polygons count as 100%, and unassigned ground as 0.",
            data="probability",
            raster=True,
            span=(0, 1),
            ramp=RAMP,
            stops=(0, 25, 50, 75, 100),
            units="%",
            told="Probability",
            relief=0.6,
        ),
        MapLayer("contacts", "Contacts", GROUP, key=contact_key, lines="contacts"),
        MapLayer(
            *("labels", "Your labels", GROUP),
            key=tuple(replace(LABEL_KEY[kind], value=n) for n, kind in enumerate(kinds)),
            lines="labels",
        ),
    ]


def _add_contacts(draft: Draft, files: MapFiles) -> tuple[Entry, ...]:
    """With the mapper's own lines. Returns the key of the kinds that there are."""
    contacts = draft.contacts[draft.contacts["kind"] == CONTACT]
    lines = np.array([*contacts["geometry"], *(line.shape for line in draft.lines)], dtype=object)
    kinds = [0 if is_located else 1 for is_located in contacts["is_located"]]
    kinds += [2 if parts_units(type_of(line)) else 3 for line in draft.lines]
    present, places = np.unique(np.array(kinds, int), return_inverse=True)
    _add_lines(files, "contacts", lines, places)
    return tuple(replace(CONTACT_KEY[kind], value=n) for n, kind in enumerate(present))


def _add_labels(draft: Draft, files: MapFiles, disputed: list[int]) -> list[int]:
    """Points are lines of no length, which show as dots. Returns the kinds that there are."""
    labels = draft.labels
    dimensions = shapely.get_dimensions(labels.shapes)
    dots = shapely.get_coordinates(labels.shapes[dimensions == 0])
    dots = np.vstack([labels.features[["lon", "lat"]].to_numpy()[disputed], dots])
    outlines = [*labels.shapes[dimensions == 1], *shapely.boundary(labels.shapes[dimensions == 2])]
    lines = np.array(
        [*shapely.linestrings(np.stack([dots, dots], axis=1)), *outlines], dtype=object
    )
    kinds = np.repeat([0, 1, 2], [len(disputed), len(dots) - len(disputed), len(outlines)])
    present, places = np.unique(kinds, return_inverse=True)
    _add_lines(files, "labels", lines, places)
    return present.tolist()


def _add_lines(files: MapFiles, name: str, lines: np.ndarray, kinds: np.ndarray) -> None:
    has_length = shapely.length(lines) > 1e-7
    lines = lines.copy()
    lines[has_length] = shapely.segmentize(framed(lines[has_length], -180), 1)
    parts, owners = shapely.get_parts(lines, return_index=True)
    points = shapely.get_coordinates(parts)
    # The edges of Equal Earth are at 180, so a line that ends there is kept on its own side.
    points[:, 0] = np.where(np.abs(points[:, 0]) == 180, 0.999999, 1) * points[:, 0]
    starts = np.append(0, shapely.get_num_coordinates(parts).cumsum())
    files.add(name, {"starts": starts.tolist(), "values": kinds[owners].tolist()})
    files.add_array(f"{name}-points", points.astype("<f4"))
