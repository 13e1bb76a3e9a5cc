"""The flaws of the DEM on a study's map."""

import numpy as np
import shapely

from terrasift.ground.features.record import Features
from terrasift.ground.flaws.kinds import FILLED, Flaw
from terrasift.ground.sites.grid import SiteGrid
from terrasift.pages.maps.ground_map import GroundMap
from terrasift.pages.maps.map_layer import THIN_OUTLINE, Entry, MapLayer, Pin

LEFT_OUT = {
    Flaw.FLAT: Entry(0, "#2b6cb0", "Dead flat, such as a lake: left out"),
    Flaw.INTERPOLATED: Entry(1, "#c2410c", "Interpolated, not measured: left out"),
    Flaw.STEP: Entry(2, "#7e22ce", "Crossed by a sharp step: left out"),
}
ON_SEAM = Entry(3, "#d8b4fe", "On a seam that is levelled or slight: studied")
PARTLY_FILLED = Entry(4, "#fde68a", "Partly interpolated or dead flat: studied")


def flaw_layers(features: Features, ground_map: GroundMap) -> list[MapLayer]:
    """One of the sites that have a flaw, be they left out or not. None if no site has."""
    survey = features.survey
    if not (survey and (flaws := survey.flaws)) or features.lon is None or features.lat is None:
        return []
    out, touched = flaws.left_out, flaws.touches > 0
    kept = np.where(flaws.touches[touched] & FILLED, PARTLY_FILLED.value, ON_SEAM.value)
    gone = np.select([out.flaw == flaw for flaw in LEFT_OUT], [e.value for e in LEFT_OUT.values()])
    if not len(labels := np.concatenate([gone, kept])):
        return []
    key = {e.value: e for e in (*LEFT_OUT.values(), ON_SEAM, PARTLY_FILLED) if e.value in labels}
    pins: list[Pin] = []
    shapes, values = np.empty(0, object), np.empty(0, int)
    if survey.listed:
        # Listed places may overlap, and be too small to see.
        lon, lat = (
            np.append(out.lon, features.lon[touched]),
            np.append(out.lat, features.lat[touched]),
        )
        each = zip(lon.tolist(), lat.tolist(), labels.tolist(), strict=True)
        pins = [Pin(x, y, "!", key[label].colour, label) for x, y, label in each]
    else:
        ids, values = np.append(out.ids, survey.ids[touched]), np.array(list(key))
        shapes = np.array([_joined(survey.scale.grid, ids[labels == value]) for value in values])
    ground_map.files.add_shapes("flaws", ground_map.views, shapes, values)
    layer = MapLayer(
        id="flaws",
        title="Flaws in the DEM",
        group="Ground",
        note="A finding that mostly follows these is not significant.",
        data="flaws",
        raster=True,
        key=tuple(key.values()),
        told="Flaw in the DEM",
        outline=THIN_OUTLINE,
        pins=tuple(pins),
    )
    return [layer]


def _joined(grid: SiteGrid, ids: np.ndarray) -> shapely.Geometry:
    """Sites, in order, as one shape. A sea has very many, so those in a row are joined first."""
    ends = np.flatnonzero((np.diff(ids) != 1) | (np.diff(grid.band_of(ids)) != 0))
    west, south, _, north = grid.bounds(ids[np.append(0, ends + 1)])
    return shapely.union_all(
        shapely.box(west, south, grid.bounds(ids[np.append(ends, -1)])[2], north)
    )
