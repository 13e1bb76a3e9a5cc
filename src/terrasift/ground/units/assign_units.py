"""Give each site its mapped unit."""

from dataclasses import asdict

import numpy as np

from terrasift.ground.options import UnitOptions
from terrasift.ground.sites.plan import Plan
from terrasift.ground.units.record import Units
from terrasift.ground.units.site_units import NO_UNIT, units_of_sites
from terrasift.inputs.maps.geology import open_map
from terrasift.inputs.maps.raster_map import RasterMap
from terrasift.inputs.rasters.dem import OWN_NOTE


def assign_units(plan: Plan, sites: np.ndarray, options: UnitOptions, cores: int = 1) -> Units:
    """For sites by id. With no map, none has a unit."""
    if not options.geology.path:
        return Units.whole([], np.full(len(sites), NO_UNIT))
    geology = open_map(**asdict(options.geology))
    geology.check_body(plan.layout.body)
    joint = OWN_NOTE if isinstance(geology.source, RasterMap) else ": "
    notes = (f"{geology.path.name}{joint}{geology.source.note}",) if geology.source.note else ()
    codes, unit_share, mapped_share = units_of_sites(geology, plan, sites, options.min_share, cores)
    return Units(
        legend=tuple(geology.units),
        listed=np.array(geology.listed),
        codes=codes,
        unit_share=unit_share,
        mapped_share=mapped_share,
        notes=notes,
        at_point=geology.units_at(*plan.centres(sites)) if plan.places else None,
    )
