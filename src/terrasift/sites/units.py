"""The mapped unit of each site."""

import json

import numpy as np
import xarray as xr

from terrasift.inputs.geology import GeologicMap
from terrasift.inputs.legend import Unit
from terrasift.sites.grid import SiteGrid
from terrasift.sites.plan import Plan

NO_UNIT = -1
POINTS_PER_SITE = 233  # A Fibonacci number, for which the lattice of points is most even.
SITES_PER_PASS = 1024


def assign_units(
    geology: GeologicMap, grid: SiteGrid | Plan, sites: np.ndarray, min_share: float
) -> xr.Dataset:
    """Give each site the unit that covers most of its area, if that is ``min_share`` or more."""
    found = []
    for start in range(0, len(sites), SITES_PER_PASS):
        points = grid.sample_points(sites[start : start + SITES_PER_PASS], POINTS_PER_SITE)
        units = geology.units_at(*points)
        counts = np.stack([np.bincount(row + 1, minlength=len(geology.units) + 1) for row in units])
        mapped = counts[:, 1:]
        found.append((mapped.argmax(axis=1), mapped.max(axis=1), mapped.sum(axis=1)))
    unit, most, total = map(np.concatenate, zip(*found, strict=True))
    if not total.any():
        raise geology.no_overlap()
    share = most / POINTS_PER_SITE
    note = geology.source.note
    return (
        unit_table(geology.units, np.where(share >= min_share, unit, NO_UNIT))
        .assign(unit_share=("site", share), mapped_share=("site", total / POINTS_PER_SITE))
        .assign_attrs(notes=json.dumps([f"{geology.path.name}: {note}"] if note else []))
    )


def unit_table(units: list[Unit], codes: np.ndarray) -> xr.Dataset:
    """Units in legend order, and each site's index among them or ``NO_UNIT``."""
    share = np.where(codes == NO_UNIT, np.nan, 1.0)
    legend = {
        name: ("unit", np.array([getattr(unit, name) for unit in units], dtype=str))
        for name in ("symbol", "description", "colour")
    }
    by_site = {"code": codes, "unit_share": share, "mapped_share": share}
    return xr.Dataset(legend | {name: ("site", values) for name, values in by_site.items()})
