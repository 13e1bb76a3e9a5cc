"""How often the audit of Mars is right, on maps that are changed in known ways.

Usage: python -m benchmarks.audit_rates DATA [--size-km KM], where DATA holds the folders mars and
mars_layers. The audit was developed on sites of 180 km.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from benchmarks.studies import mars_layers, measured, options, space_for
from terrasift.inputs.coordinates import directions
from terrasift.inputs.maps.geology import GeologicMap, open_map
from terrasift.inputs.maps.unit import Unit
from terrasift.stages.assign_units import assign_units
from terrasift.stages.audit_map import audit_map
from terrasift.stages.options import AuditOptions, UnitOptions
from terrasift.stores.audit import Audit
from terrasift.stores.features import Features
from terrasift.stores.units import Units

PLAINS, HIGHLAND, PATCH_SITES = "lHl", "mNh", 30
SEEDS = range(2000, 2010)


@dataclass(frozen=True)
class MappedMars:
    """Its features, and the rebuilt map."""

    features: Features
    units: Units
    geology: GeologicMap

    @classmethod
    def of(cls, data: Path, **given: object) -> "MappedMars":
        """From the derived DEM at 8 pixels a degree."""
        features, plan = measured(data / "mars/mola_8ppd.tif", **given)
        path = data / "mars/sim3292_rebuilt.gpkg"
        units = assign_units(plan, features.site, options(UnitOptions, geology=path))
        return cls(features, units, open_map(path))

    def code(self, symbol: str) -> int:
        """A unit's place in the legend."""
        return [unit.symbol for unit in self.units.legend].index(symbol)

    def audit(self, units: Units) -> Audit:
        """Of other units, with no contacts and no test of kinds."""
        quick = options(AuditOptions, novelty__replicates=1)
        return audit_map(
            self.features,
            space_for(self.features),
            units,
            quick,
            1,
            lambda lon, _: np.full(lon.shape, -1),
        )

    def turned(self, seed: int | None, replicates: int = 39) -> tuple[Audit, Units]:
        """The whole audit of the map, turned at random unless the seed is None."""
        turn = np.eye(3) if seed is None else Rotation.random(random_state=seed).as_matrix()

        def units_at(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
            x, y, z = (directions(lon.ravel(), lat.ravel()) @ turn).T
            at = np.degrees(np.arctan2(y, x)), np.degrees(np.arcsin(np.clip(z, -1, 1)))
            return self.geology.units_at(*at).reshape(lon.shape)

        units = self.units
        if seed is not None:
            units = Units.whole(list(units.legend), units_at(self.features.lon, self.features.lat))
        chosen = options(AuditOptions, novelty__replicates=replicates)
        return audit_map(self.features, space_for(self.features), units, chosen, 1, units_at), units


def relabelled_patch(mars: MappedMars, seed: int) -> float:
    """The share of a patch of the northern plains that is flagged once it is called highland."""
    plains, points = np.flatnonzero(mars.units.codes == mars.code(PLAINS)), mars.features.points
    centre, codes = points[np.random.default_rng(seed).choice(plains)], mars.units.codes.copy()
    patch = plains[np.argsort(-points[plains] @ centre)[:PATCH_SITES]]
    codes[patch] = mars.code(HIGHLAND)
    return float(mars.audit(replace(mars.units, codes=codes)).flagged[patch].mean())


def cut_unit(mars: MappedMars, symbol: str, seed: int) -> bool:
    """Whether the new half of a unit that is cut by a random plane is nearest to the old."""
    code, codes, new = mars.code(symbol), mars.units.codes.copy(), len(mars.units.legend)
    along = mars.features.points @ np.random.default_rng(seed).normal(size=3)
    codes[(codes == code) & (along > np.median(along[codes == code]))] = new
    units = replace(mars.units, legend=(*mars.units.legend, Unit("half")), codes=codes)
    return bool(mars.audit(units).nearest[new] == code)


def passing_contacts(audit: Audit) -> np.ndarray:
    """Whether each tested contact has p of 0.05 or less."""
    return np.array(
        [each.p_value <= 0.05 for each in audit.contacts if each.p_value == each.p_value]
    )


def calibration(audit: Audit, units: Units) -> pd.DataFrame:
    """By probability, to the nearest fifth: the mapped sites, their mean, and the share right."""
    mapped, found = units.codes >= 0, audit.prediction
    table = pd.DataFrame({"given": found.probability, "right": found.unit == units.codes})[mapped]
    groups = table.groupby(((table["given"] * 5).round() / 5).rename("level"))
    return groups.mean().assign(sites=groups.size())


def main() -> None:
    """Print the rates, from topography and with the three layers."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--size-km", type=float, default=250)
    given = parser.parse_args()
    data = given.data.resolve()
    for title, layers in (("topography", []), ("with layers", mars_layers(data))):
        mars = MappedMars.of(data, sites__size_km=given.size_km, layers=layers)
        print(f"{title}, {given.size_km:g} km")
        print("relabelled patch:", np.round([relabelled_patch(mars, s) for s in SEEDS], 2))
        largest = [mars.units.legend[code].symbol for code in np.argsort(-mars.units.sites)[:5]]
        print("cut unit, of 4:", {u: sum(cut_unit(mars, u, s) for s in SEEDS[:4]) for u in largest})
        real = mars.turned(None)
        for name, audits in (("real", [real[0]]), ("turned", [mars.turned(s)[0] for s in SEEDS])):
            passed = np.concatenate(list(map(passing_contacts, audits)))
            split = np.concatenate([a.kinds.p_value[~np.isnan(a.kinds.p_value)] for a in audits])
            print(f"{name}: {passed.sum()} of {len(passed)} contacts pass;", end=" ")
            print(f"{(split <= 0.05).sum()} of {len(split)} units split")
        print(calibration(*real).round(2).to_string(), flush=True)


if __name__ == "__main__":
    main()
