"""Ground for the points and strokes that would otherwise lie in another unit."""

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from terrasift.inputs.coordinates import directions
from terrasift.inputs.shapes.points import Points
from terrasift.mapping.draft.coverage import Guides
from terrasift.mapping.draft.partings import Partings
from terrasift.mapping.labels.drawn import circles, first_holder
from terrasift.mapping.labels.record import NO_FEATURE, Claimed

# The radius of a patch, in cells.
PATCH_CELLS, CORNERS = 0.6, 20
# A label this close to a contact, or to a rival, is on the edge of its unit already.
LEAST_DEG = 1e-7


def with_patches(
    claimed: Claimed, guides: Guides, is_patched: np.ndarray, partings: Partings, west: float
) -> Claimed:
    """A patch stops short of rival labels and of contacts.

    It lies just over the shape that its label is in, and so takes nothing from any above that.
    """
    own = np.flatnonzero(is_patched)
    if not len(own):
        return claimed
    lon, lat = shapely.get_coordinates(guides.marks).T
    widest = PATCH_CELLS * partings.cell_deg
    radii = np.minimum(widest, _to_rivals(directions(lon, lat), guides.ids, own, 2 * widest) / 2.01)
    if len(partings.contacts):
        tree = shapely.STRtree(partings.contacts)
        _, gaps = tree.query_nearest(guides.marks[own], return_distance=True, all_matches=False)
        radii = np.minimum(radii, 0.9 * gaps * np.cos(np.radians(lat[own])))
    own, radii = own[radii > LEAST_DEG], radii[radii > LEAST_DEG]
    if not len(own):
        return claimed
    holder = first_holder(claimed.shapes, guides.marks[own])
    discs = pd.DataFrame(
        {
            "shape": circles(Points(lon[own] % 360, lat[own], own), radii, west, CORNERS),
            "over": np.where(holder >= 0, holder, len(claimed)),
            "id": guides.ids[own],
        }
    )
    joined = discs.groupby(["over", "id"], as_index=False).agg(shapely.union_all)
    shapes, row = shapely.get_parts(joined["shape"].to_numpy(), return_index=True)
    patches = Claimed(shapes, joined["id"].to_numpy()[row], np.full(len(row), NO_FEATURE))
    depths = np.append(joined["over"].to_numpy()[row], np.arange(len(claimed)))
    return patches.over(claimed)[np.argsort(depths, kind="stable")]


def _to_rivals(places: np.ndarray, ids: np.ndarray, own: np.ndarray, most_deg: float) -> np.ndarray:
    """The arc from each of ``own`` to a place of another id. Beyond the most it may be infinite."""
    chords = KDTree(places[own]).query(places, distance_upper_bound=np.radians(most_deg))[0]
    is_near, found = np.isfinite(chords), np.empty(len(own))
    for unit_id in np.unique(ids[own]):
        is_unit = ids[own] == unit_id
        found[is_unit] = KDTree(places[is_near & (ids != unit_id)]).query(places[own[is_unit]])[0]
    return np.degrees(found)
