"""The audit of the map's contacts: trace each, and test it and its stretches across the line."""

import numpy as np

from terrasift.audit.contacts.copies import Ground
from terrasift.audit.contacts.crossings import UnitsAt, crossings_of
from terrasift.audit.contacts.support import (
    finer_p_value,
    in_steps,
    is_unsettled,
    support_for,
)
from terrasift.audit.contacts.tracing import trace_contacts
from terrasift.audit.parcels import sites_near_contacts
from terrasift.audit.record import Contact
from terrasift.ground.features.record import Features
from terrasift.ground.parcels.descriptors import Column, Family, describe
from terrasift.ground.parcels.finder import Finder
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.parcels.runs import Runs
from terrasift.ground.parcels.surroundings import Scale
from terrasift.ground.sites.footprints import Cells
from terrasift.ground.units.record import Units
from terrasift.novelty.nulls.moved_copies import q_values
from terrasift.runtime.workers import run_seeded

# A map with more parcel widths of contact is stepped across more widely, which bounds the work.
MOST_WIDTHS = 20_000


def tested_contacts(
    features: Features,
    parcels: Parcels,
    units: Units,
    units_at: UnitsAt,
    level: float,
    seed: int,
    cores: int,
) -> tuple[Contact, ...]:
    """One for every two units that touch, the longest first. Listed places have none."""
    if not isinstance(parcels.sites, Cells) or not isinstance(parcels.ground, Runs):
        return ()
    near, radius_km = np.flatnonzero(sites_near_contacts(features, units)), parcels.radius_m / 1000
    traces = sorted(trace_contacts(parcels.sites, near, units_at), key=lambda t: -t.length_km)
    if not traces:
        return ()
    width_km = max(parcels.size_km, sum(trace.length_km for trace in traces) / MOST_WIDTHS)
    every = crossings_of(traces, width_km / radius_km, units_at)
    ground = Ground(
        values=in_steps(_compared(parcels), parcels.neighbours).astype(np.float32),
        points=parcels.points,
        area_below=parcels.area_km2.cumsum(dtype=float),
        width=parcels.size_km / radius_km,
        finder=Finder.of(parcels.ground),
    )
    found = run_seeded(support_for, [(each, ground) for each in every], [seed, 13], cores)
    p_values, contacts = np.array([each.p_value for each in found]), []
    if len(again := np.flatnonzero(is_unsettled(p_values))):
        tasks = [(every[i], ground) for i in again]
        p_values[again] = run_seeded(finer_p_value, tasks, [seed, 14], cores)
    for crossings, support, p_value, q_value in zip(
        every, found, p_values, q_values(p_values), strict=True
    ):
        sites = parcels.site[support.sides]
        contact = Contact(
            trace=crossings.trace,
            pairs=np.unique(sites[(sites.min(axis=1) >= 0) & (sites[:, 0] != sites[:, 1])], axis=0),
            contrast=support.contrast,
            p_value=float(p_value),
            q_value=float(q_value),
            passes=bool(q_value <= level),
            stretch_km=crossings.trace.length_km * crossings.arcs / crossings.arcs.sum(),
            stretch_p_values=support.stretch_p_values,
        )
        contacts.append(contact)
    return tuple(contacts)


def _compared(parcels: Parcels) -> np.ndarray:
    """Slope, curvature, raster layers, and height above the ground nearby.

    With height itself any contour would pass. The bands of texture are too noisy, and hide steps.
    """

    def is_wanted(column: Column) -> bool:
        if column.family is Family.HEIGHT:
            return column.scale is Scale.NEAR
        is_blocky = parcels.is_cut and column.family is Family.SITE
        return column.scale is Scale.OWN and column.family is not Family.TEXTURE and not is_blocky

    compared = list(describe(parcels).where(is_wanted).values())
    return np.column_stack(compared or [np.zeros(len(parcels))])
