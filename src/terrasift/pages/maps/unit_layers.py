"""The geologic map's units on the interactive map."""

import numpy as np
from scipy import ndimage

from terrasift.pages.maps.backdrop import UnitsAt, units_on
from terrasift.pages.maps.ground_map import GroundMap
from terrasift.pages.maps.map_layer import FINDINGS, THIN_OUTLINE, UNITS, Entry, MapLayer
from terrasift.pages.maps.views import View
from terrasift.pages.study import ShownStudy
from terrasift.pages.text.formats import percent

SYMBOL_STRIDE, MOST_PATCHES = 3, 3000


def unit_layers(
    study: ShownStudy, ground_map: GroundMap, units_at: UnitsAt | None, min_share: float
) -> list[MapLayer]:
    """The map as it is drawn, which is printed too, and the unit that each site was given."""
    if not study.units:
        return []
    files, key = ground_map.files, tuple(unit_entries(study))
    mixed = Entry(len(key), "#8a8a8a", f"Mixed: no one unit covers {percent(min_share)} of it")
    unmapped = Entry(len(key) + 1, "#ffffff", "Mostly unmapped")
    is_mapped = np.nan_to_num(study.mapped.mapped_share) >= 0.5
    otherwise = np.where(is_mapped, mixed.value, unmapped.value)
    files.add_array("site-units", np.where(study.codes >= 0, study.codes, otherwise))
    if units_at:
        pixels = [units_on(each, units_at) for each in ground_map.backdrops]
    else:
        pixels = ground_map.by_site(study.codes)
    if study.is_table:
        classes = MapLayer(
            "units", "Classes", FINDINGS, data="site-units", key=key, has_symbols=True, told="Class"
        )
        ground_map.printed.write("units", classes, pixels)
        return [classes]
    by_site = MapLayer(
        id="site-units",
        title="Unit of each site",
        group=UNITS,
        data="site-units",
        key=(*key, mixed, unmapped),
        has_symbols=True,
        told="Site's unit",
    )
    patches = {}
    for view, codes in zip(ground_map.views, pixels, strict=True):
        files.add_codes(f"{view.name}-units", codes)
        patches[view.name] = symbol_places(view, codes)
    drawn = MapLayer(
        id="units",
        title="Units",
        group=UNITS,
        data="units",
        raster=True,
        key=key,
        has_symbols=True,
        patches=patches,
        told="Mapped here",
        outline=THIN_OUTLINE,
    )
    ground_map.printed.write("units", drawn, pixels)
    return [drawn, by_site]


def unit_entries(study: ShownStudy) -> list[Entry]:
    """In the legend's order."""
    return [Entry(u.code, u.colour, u.description, u.symbol, u.page) for u in study.legend]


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
