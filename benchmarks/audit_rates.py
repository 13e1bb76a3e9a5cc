"""How often the audit is right, on real maps and on maps that are changed in known ways.

Usage: python -m benchmarks.audit_rates DATA [--turns N] [CHECK...], with the checks contacts,
lines, units, patches and cuts. The audit was developed on Mars.
"""

import argparse
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from benchmarks.studies import audit_for, measured, options, parcels_for, space_for
from terrasift.audit.contacts.crossings import UnitsAt, lon_lat
from terrasift.audit.contacts.testing import tested_contacts
from terrasift.audit.options import AuditOptions
from terrasift.audit.parcels import audit_parcels
from terrasift.audit.record import Audit, Contact
from terrasift.ground.features.record import Features
from terrasift.ground.options import UnitOptions
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.units.record import Units
from terrasift.ground.units.site_units import units_of_sites
from terrasift.inputs.coordinates import directions
from terrasift.inputs.maps.geology import open_map
from terrasift.inputs.maps.unit import Unit

GROUNDS = {
    "Mars": ("mars/mola_8ppd.tif", "mars/sim3292_rebuilt.gpkg"),
    "The Moon": ("moon_fine/gld100_16ppd.tif", "moon_geology/ugm_14_groups.tif"),
    "United States": ("earth/us_prism_4km.tif", "earth/us_provinces.gpkg"),
}
PLAINS, HIGHLAND, PATCH_SITES = "lHl", "mNh", 30
FIRST_SEED, LEVEL = 2000, 0.05
CHECKS = ("contacts", "lines", "units", "patches", "cuts")
LINES, STRIPE_SITES, CUT_UNITS = ("meridians", "parallels", "oblique"), 3, 3


@dataclass(frozen=True)
class DrawnMap:
    """As much of a geologic map as the audit asks for."""

    units: list[Unit]
    units_at: UnitsAt


@dataclass(frozen=True)
class MappedGround:
    """A study's features and parcels, under a map."""

    features: Features
    parcels: Parcels
    geology: DrawnMap
    units: Units

    @classmethod
    def of(cls, data: Path, name: str = "Mars", **given: object) -> "MappedGround":
        """One of ``GROUNDS``, with its own map."""
        dem, path = GROUNDS[name]
        (features, plan), geology = measured(data / dem, **given), open_map(data / path)
        parcels = parcels_for(features, plan, **given)
        return cls.under(features, parcels, DrawnMap(geology.units, geology.units_at))

    @classmethod
    def under(cls, features: Features, parcels: Parcels, geology: DrawnMap) -> "MappedGround":
        """Its sites get their units as in a run."""
        least = options(UnitOptions).min_share
        found = units_of_sites(geology, features.dem.scale.grid, features.site, least)
        units = Units(tuple(geology.units), np.arange(len(geology.units)), *found)
        return cls(features, parcels, geology, units)

    def redrawn(self, units_at: UnitsAt, *added: Unit) -> "MappedGround":
        """Under another map."""
        geology = DrawnMap([*self.geology.units, *added], units_at)
        return self.under(self.features, self.parcels, geology)

    def code(self, symbol: str) -> int:
        """A unit's place in the legend."""
        return [unit.symbol for unit in self.units.legend].index(symbol)

    def turned(self, seed: int) -> "MappedGround":
        """With its map turned at random. That of a region turns about the region's middle."""
        rng, middle = np.random.default_rng(seed), self.features.points.mean(axis=0)
        turn = Rotation.random(random_state=seed)
        if np.linalg.norm(middle) > 0.5:
            turn = Rotation.from_rotvec(middle / np.linalg.norm(middle) * rng.uniform(0.7, 5.6))

        def units_at(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
            moved = directions(lon.ravel(), lat.ravel()) @ turn.as_matrix()
            return self.geology.units_at(*lon_lat(moved)).reshape(lon.shape)

        return self.redrawn(units_at)

    def contacts(self) -> tuple[Contact, ...]:
        """Tested as in a run."""
        given = self.features, self.parcels, self.units, self.geology.units_at
        return tested_contacts(*given, LEVEL, 0, 1)

    def predicted(self) -> Audit:
        """The audit of what the ground looks like, and no more."""
        given = self.features, space_for(self.features), self.parcels, self.units
        return audit_parcels(*given, options(AuditOptions), self.geology.units_at)

    def cap(self, centre: np.ndarray, share: float, among: np.ndarray) -> UnitsAt:
        """Whether points lie in the circle that holds this share of some sites."""
        least = np.quantile(self.features.points[among] @ centre, 1 - share)
        return lambda lon, lat: (
            directions(lon.ravel(), lat.ravel()).dot(centre).reshape(lon.shape) >= least
        )


def relabelled_patch(mars: MappedGround, seed: int) -> float:
    """The share of a patch of the northern plains that is flagged once it is called highland."""
    plains = np.flatnonzero(mars.units.codes == mars.code(PLAINS))
    centre = mars.features.points[np.random.default_rng(seed).choice(plains)]
    holds = mars.cap(centre, PATCH_SITES / len(plains), plains)

    def in_patch(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        return holds(lon, lat) & (mars.geology.units_at(lon, lat) == mars.code(PLAINS))

    def units_at(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        return np.where(in_patch(lon, lat), mars.code(HIGHLAND), mars.geology.units_at(lon, lat))

    flagged = mars.redrawn(units_at).predicted().by_parcel.flagged
    return float(flagged[in_patch(mars.parcels.lon, mars.parcels.lat)].mean())


def cut_unit(mars: MappedGround, symbol: str, seed: int) -> bool:
    """Whether the new half of a unit that is cut by a random plane is nearest to the old."""
    code, codes, new = mars.code(symbol), mars.units.codes.copy(), len(mars.units.legend)
    along = mars.features.points @ np.random.default_rng(seed).normal(size=3)
    codes[(codes == code) & (along > np.median(along[codes == code]))] = new
    units = replace(mars.units, legend=(*mars.units.legend, Unit("half")), codes=codes)
    audit = audit_for(
        mars.features, units, lambda lon, _: np.full(lon.shape, -1), novelty__replicates=1
    )
    return bool(audit.nearest[new] == code)


def contact_counts(contacts: Iterable[Contact]) -> pd.Series:
    """How many there are, were tested and pass, and the lengths of each kind of stretch."""
    return pd.DataFrame(
        {
            "contacts": 1,
            "tested": each.p_value >= 0,
            "p": each.p_value <= LEVEL,
            "q": each.passes,
            "km": each.trace.length_km,
            "tested_km": each.tested_km,
            "beating_km": each.stretch_km[each.stretch_p_values <= LEVEL].sum(),
            "supported_km": each.supported_km,
        }
        for each in contacts
    ).sum()


def straight_lines(ground: MappedGround, code: int, kind: str, seed: int) -> list[Contact]:
    """The contacts that ``LINES`` make through one unit: meridians, parallels or great circles.

    Nothing changes across them but what changes anywhere in the unit.
    """
    rng = np.random.default_rng(seed)
    features = ground.features
    turn = Rotation.random(random_state=seed).as_matrix() if kind == "oblique" else np.eye(3)
    step_deg, offset = STRIPE_SITES * features.dem.scale.grid.size_deg, rng.random()
    count = int(np.ceil(360 / step_deg)) + 2

    def units_at(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        east, north = lon_lat(directions(lon, lat) @ turn)
        across_deg = north + 90 if kind == "parallels" else east % 360
        stripe = (across_deg / step_deg + offset).astype(int)
        return np.where(ground.geology.units_at(lon, lat) == code, stripe, -1)

    # Every site of the unit is searched for contacts.
    is_own = ground.units.codes == code
    legend = tuple(Unit(str(n)) for n in range(count))
    none = np.full(len(features), -1)
    units = Units(legend, np.arange(count), none, is_own / 2, is_own.astype(float))
    return list(tested_contacts(features, ground.parcels, units, units_at, LEVEL, seed, 1))


def calibration(audit: Audit, codes: np.ndarray) -> pd.DataFrame:
    """By probability, to the nearest fifth: the sites with a unit, their mean, and those right."""
    found = audit.by_site
    table = pd.DataFrame({"given": found.probability, "right": found.unit == codes})[codes >= 0]
    groups = table.groupby(((table["given"] * 5).round() / 5).rename("level"))
    return groups.mean().assign(sites=groups.size())


def beyond_a_tenth(ground: MappedGround, seed: int) -> tuple[float, float]:
    """With a round tenth of it mapped: the mean probability at other sites, and the share right."""
    sites, codes = np.arange(len(ground.features)), ground.units.codes
    holds = ground.cap(
        ground.features.points[np.random.default_rng(seed).choice(sites)], 0.1, sites
    )
    part = ground.redrawn(lambda *at: np.where(holds(*at), ground.geology.units_at(*at), -1))
    found, beyond = part.predicted().by_site, (part.units.mapped_share == 0) & (codes >= 0)
    return float(found.probability[beyond].mean()), float((found.unit == codes)[beyond].mean())


def print_contacts(ground: MappedGround, turns: int) -> None:
    """Of the real map, and of turned ones."""
    turned = (ground.turned(FIRST_SEED + i) for i in range(turns))
    for title, maps in (("real", [ground]), (f"{turns} turned", turned)):
        _print_counts(title, [contact for each in maps for contact in each.contacts()])


def print_lines(ground: MappedGround, seeds: range) -> None:
    """Of straight lines through each of the largest units, and of the real map."""
    _print_counts("real", real := ground.contacts())
    # The more of a map's contacts pass, the higher is the p-value that each may have.
    bar, passing = max(each.p_value for each in real if each.passes), 0
    for code, kind in product(np.argsort(-ground.units.sites)[:CUT_UNITS], LINES):
        lines = [line for seed in seeds for line in straight_lines(ground, code, kind, seed)]
        _print_counts(f"{kind} in {ground.units.legend[code].symbol}", lines)
        passing += sum(line.p_value <= bar for line in lines)
    print(f"  {passing} of these lines would pass among the real contacts, at p <= {bar:.3f}")


def _print_counts(title: str, contacts: Iterable[Contact]) -> None:
    n = contact_counts(contacts)
    print(
        f"  {title}: {n.tested:.0f} of {n.contacts:.0f} contacts tested; p passes {n.p:.0f}, q "
        f"{n.q:.0f}; stretches: {n.tested_km / n.km:.0%} of the length tested, of which "
        f"{n.beating_km / n.tested_km:.1%} beats its copies and "
        f"{n.supported_km / n.tested_km:.1%} is supported",
        flush=True,
    )


def print_units(ground: MappedGround) -> None:
    """What is left out, what is right, and whether the probabilities are true."""
    audit = ground.predicted()
    total, right = audit.overlaps.sum(), audit.overlaps.query("unit == looks_like")["area"].sum()
    print(
        f"  left out {1 - total.tested / total.area:.1%}; right {right / total.area:.1%}; "
        f"commonest {audit.unit_km2.max() / total.area:.1%}; "
        f"mismatch {total.flagged / total.area:.1%}"
    )
    print(calibration(audit, ground.units.codes).round(2).T.to_string(), flush=True)


def main() -> None:
    """Print the rates."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("checks", nargs="*", default=CHECKS)
    parser.add_argument("--turns", type=int, default=10)
    given = parser.parse_intermixed_args()
    seeds = range(FIRST_SEED, FIRST_SEED + given.turns)
    for name in GROUNDS:
        print(name)
        ground = MappedGround.of(given.data.resolve(), name)
        if "contacts" in given.checks:
            print_contacts(ground, given.turns)
        if "lines" in given.checks:
            print_lines(ground, seeds[:2])
        if "units" in given.checks:
            print_units(ground)
        if "patches" in given.checks and name == "Mars":
            print("  relabelled:", np.round([relabelled_patch(ground, s) for s in seeds], 2))
            print("  beyond a tenth:", np.round([beyond_a_tenth(ground, s) for s in seeds], 2).T)
        if "cuts" in given.checks and name == "Mars":
            largest = ground.units.symbols(np.argsort(-ground.units.sites)[:5])
            print(
                "  cut, of 4:", {u: sum(cut_unit(ground, u, s) for s in seeds[:4]) for u in largest}
            )


if __name__ == "__main__":
    main()
