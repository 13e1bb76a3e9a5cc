"""The polygons of a draft, in which every label that is not overruled lies in its own unit."""

import numpy as np
import shapely

from terrasift.ground.outlines.longitudes import from_west
from terrasift.ground.outlines.polygons import polygons_of_parcels
from terrasift.mapping.draft.coverage import Coverage, Guides, coverage_of
from terrasift.mapping.draft.frame import Frame, past_the_edge
from terrasift.mapping.draft.ground import Ground
from terrasift.mapping.draft.partings import Partings
from terrasift.mapping.draft.patches import with_patches
from terrasift.mapping.labels.drawn import first_holder
from terrasift.mapping.labels.lines import is_concealed, is_fault, parts_units, type_of
from terrasift.mapping.labels.placing import where
from terrasift.mapping.labels.record import AFRESH, UNMAPPED_ID, Claimed, Labels, width_deg
from terrasift.mapping.work.rows import Row
from terrasift.pages.text.formats import counted, listing

# A boundary moves onto a line from this many cells away, or this share of a parcel.
SNAP_CELLS, SNAP_PARCELS = 2.5, 1.0
SAMPLES = 9


def outlined(
    ground: Ground,
    ids: np.ndarray,
    labels: Labels,
    settled: Claimed,
    partings: Partings,
    frame: Frame,
    least_km2: float,
) -> Coverage:
    """Craters lie on top. Under them are the mapper's polygons, settled faces, and the ``ids``."""
    drafted = polygons_of_parcels(past_the_edge(ground.runs, frame), ids, frame.west)
    marks = labels.vouched
    points = shapely.points(from_west(marks.lon, frame.west), marks.lat)
    own_ids = labels.features["unit"].to_numpy()[marks.rows] + 1
    guides = Guides(
        marks=points,
        ids=own_ids,
        lines=partings.lines,
        faces=partings.faces if partings.is_parted else partings.faces[:0],
        reach_deg=width_deg(ground) * (SNAP_PARCELS if ground.is_parcels else SNAP_CELLS),
    )
    under = labels.claimed.over(settled)

    def covered(is_patched: np.ndarray) -> Coverage:
        claimed = with_patches(under, guides, is_patched, partings, frame.west)
        claimed = labels.craters.over(claimed)
        return coverage_of(drafted, claimed, guides, frame, least_km2, ground.radius_m)

    is_shown = first_holder(labels.craters.shapes, points) < 0
    is_shown &= first_holder(np.array([frame.outline]), points) >= 0
    expected = np.append(drafted.labels, UNMAPPED_ID)[first_holder(drafted.shapes, points)]
    claimed_ids = np.append(under.ids, AFRESH)[first_holder(under.shapes, points)]
    expected = np.where(claimed_ids == AFRESH, expected, claimed_ids)
    is_patched = is_shown & (expected != own_ids)
    found = covered(is_patched)
    # Moving a boundary onto a line can leave a few more on the wrong side.
    is_missed = is_shown & ~is_patched & (found.ids[first_holder(found.shapes, points)] != own_ids)
    return covered(is_patched | is_missed) if is_missed.any() else found


def idle_contacts(
    lines: list[Row], found: Coverage, labels: Labels, frame: Frame, cell_deg: float, gap_deg: float
) -> list[str]:
    """A note of those, but for overshoots, with one unit on both sides for most of their length."""
    contacts = [row for row in lines if parts_units(type_of(row)) and not is_fault(row)]
    contacts = [
        row for row in contacts if not is_concealed(row) and shapely.length(row.shape) > gap_deg
    ]
    if not contacts:
        return []
    shapes = np.array([row.shape for row in contacts])
    shares = (np.arange(SAMPLES) + 0.5) / SAMPLES
    samples = shapely.line_interpolate_point(shapes[:, None], shares, normalized=True).ravel()
    polygon, sample = shapely.STRtree(samples).query(found.shapes, "dwithin", cell_deg * 1e-4)
    lowest, highest = np.full(len(samples), len(labels.units) + 1), np.full(len(samples), -2)
    np.minimum.at(lowest, sample, found.ids[polygon])
    np.maximum.at(highest, sample, found.ids[polygon])
    # A line along the edge of the map, or under a crater, parts nothing but is no slip.
    is_idle = (lowest == highest) & (lowest > 0)
    is_idle &= first_holder(labels.craters.shapes, samples) < 0
    rim = frame.outline.boundary
    is_idle[is_idle] = ~shapely.dwithin(rim, samples[is_idle], cell_deg / 10)
    both = np.where(is_idle, lowest, 0).reshape(-1, SAMPLES)
    idle = [
        f"{where(row)} (in '{labels.units[own.max() - 1].symbol}')"
        for row, own in zip(contacts, both, strict=True)
        if 2 * (own > 0).sum() > SAMPLES
    ]
    if not (idle := list(dict.fromkeys(idle))):
        return []
    return [
        f"The same unit lies on both sides of {counted(len(idle), 'contacts')}: {listing(idle)}. "
        "Label the ground on each side."
    ]
