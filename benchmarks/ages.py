"""Crater ages, against planted truth, craterstats, the published maps and chance.

Usage: python -m benchmarks.ages DATA FOLDER [PART ...]. The studies of Mars and the Moon are run
in FOLDER, or used as they are there. The parts:

planted  Synthetic surfaces of known age: how often the 95% interval holds it.
peer     craterstats on the studies' own .diam files. uv gives it an environment of its own.
legend   The units of one epoch, against their map's legend.
turned   False alarms of the second witness, with the catalogue turned at random.
rubbed   Its power: mapped patches that are rubbed out, found as anomalies, and then borne out.
cost     What the catalogue adds to a run of Mars.
"""

import argparse
import json
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import geopandas as gpd
import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation
from scipy.stats import spearmanr

import terrasift
from benchmarks.rediscovery import GROUNDS, REPLICATES, MappedGround, listed, matching
from benchmarks.studies import options
from terrasift.ages.chronology import CHRONOLOGIES, Chronology
from terrasift.ages.counting import CrateredGround, Regions
from terrasift.ages.date_study import largest_unseen_km
from terrasift.ages.drawn_units import dating_of
from terrasift.ages.fitting import Count, fit_count
from terrasift.ages.legend import legend_epochs
from terrasift.ages.witness import Witnesses
from terrasift.ground.options import MapOptions
from terrasift.inputs.coordinates import directions
from terrasift.inputs.layers.craters import Craters
from terrasift.inputs.maps.geology import open_map
from terrasift.novelty.nulls.moved_copies import q_values
from terrasift.study.saved_ground import crater_source_of
from terrasift.study.saved_study import SavedStudy

CATALOGUES = {
    "mars": "mars_layers/robbins2012_craters.csv.gz",
    "moon": "moon_geology/craters_5km.csv.gz",
}
PEER = "craterstats==3.2.1", "scipy<1.14", "numpy<2"
AGE_COLUMNS = ["age_ga", "age_low", "age_high"]
SURFACES, TURNS = 300, 20


def planted_diameters(
    chronology: Chronology,
    age_ga: float,
    area_km2: float,
    least_km: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """In order: the craters that so much ground of this age has gathered, by chance."""
    sizes = np.geomspace(least_km, chronology.diameters_km[1], 2000)
    above = area_km2 * chronology.n1_at(age_ga) * chronology.share_above(sizes)
    ranks = rng.uniform(above[-1], above[0], rng.poisson(above[0] - above[-1]))
    return np.sort(np.interp(-ranks, -above, sizes))


def planted(chronology: Chronology, craters: float, surfaces: int, seed: int) -> tuple[int, float]:
    """Of surfaces that should have so many craters: those held, and the median ratio of ages."""
    rng, held, ratios = np.random.default_rng(seed), 0, []
    for age_ga in rng.uniform(0.05, 4.2, surfaces):
        area_km2 = craters / float(chronology.n1_at(age_ga))
        diameters_km = planted_diameters(chronology, age_ga, area_km2, 1, rng)
        fit = fit_count(Count(diameters_km, area_km2, 1), chronology)[0]
        held += np.nan_to_num(fit.low_ga) <= age_ga <= fit.high_ga
        ratios.append(fit.age_ga / age_ga)
    return int(held), float(np.nanmedian(ratios))


def turned(craters: Craters, rng: np.random.Generator) -> Craters:
    """The whole catalogue, in a random attitude."""
    x, y, z = Rotation.random(rng=rng).apply(directions(craters.lon, craters.lat)).T
    lon, lat = np.degrees(np.arctan2(y, x)) % 360, np.degrees(np.arcsin(z.clip(-1, 1)))
    return replace(craters, lon=lon, lat=lat)


def p_values(witnesses: Witnesses, regions: Regions, rng: np.random.Generator) -> np.ndarray:
    """For each region in turn. NaN where it could not be tested."""
    outcomes = [witnesses.test(regions, label, rng) for label in regions.whole_km2]
    return np.array([each[0].p_value if each else np.nan for each in outcomes])


class CrateredStudy:
    """A finished study that has a catalogue and a map."""

    def __init__(self, folder: Path) -> None:
        self.study = SavedStudy(folder)
        self.ground = dating_of(self.study, crater_source_of(self.study)).ground
        geology = self.study.record["settings"]["geology"]
        self.map = open_map(**asdict(options(MapOptions, geology=geology)))
        self.largest_km = largest_unseen_km(self.study.features)

    def with_turned_craters(self, rng: np.random.Generator) -> CrateredGround:
        """For a catalogue of the whole body."""
        craters = turned(self.ground.craters, rng)
        rows = self.ground.parcels.rows_at(craters.lon, craters.lat)
        return replace(self.ground, craters=craters, crater_parcel=rows)

    def turned_p_values(self, turns: int, seed: int) -> np.ndarray:
        """Of the anomalies, as (turns, anomalies)."""
        drawn = gpd.read_file(self.study.folder / "clusters.gpkg", layer="anomalies").explode()
        rng, found = np.random.default_rng(seed), []
        for _ in range(turns):
            ground = self.with_turned_craters(rng)
            regions = ground.outlined(drawn.geometry.to_numpy(), drawn["anomaly"].to_numpy())
            witnesses = Witnesses.of(ground, ground.mapped(self.map.units_at), self.largest_km)
            found.append(p_values(witnesses, regions, rng))
        return np.array(found)


def by_craterstats(counts: list[list]) -> np.ndarray:
    """See craterstats_ages.py."""
    script = Path(__file__).with_name("craterstats_ages.py")
    command = [sys.executable, "-m", "uv", "run", "--no-project", "--isolated", "--python", "3.11"]
    command += [*(f"--with={each}" for each in PEER), "python", "-P", str(script)]
    return np.array(json.loads(subprocess.check_output(command, input=json.dumps(counts).encode())))


def run_settings(data: Path, body: str) -> dict[str, object]:
    """Those of a study of one of ``CATALOGUES``."""
    dem, geology, legend = (name and str(data / name) for name in GROUNDS[body])
    settings = {"dem": dem, "geology.path": geology, "craters.path": str(data / CATALOGUES[body])}
    if legend:
        return settings | {"geology.legend": legend}
    return settings | {"names": str(data / "mars/iau_names.csv")}


def study_in(data: Path, folder: Path, body: str) -> Path:
    """It is run if it has no ages yet."""
    if not (folder / body / "ages.csv").is_file():
        terrasift.run(out=folder / body, settings=run_settings(data, body))
    return folder / body


def print_planted(data: Path, folder: Path) -> None:
    print(f"| Body | Craters expected | Held, of {SURFACES} | Median age over the planted |")
    for chronology in CHRONOLOGIES.values():
        for craters in (2, 5, 20, 200, 5000):
            held, ratio = planted(chronology, craters, SURFACES, seed=2026)
            print(f"| {chronology.body} | {craters} | {held} | {ratio:.3f} |")


def print_peer(data: Path, folder: Path) -> None:
    for body in CATALOGUES:
        study = study_in(data, folder, body)
        table = pd.read_csv(study / "ages.csv").dropna(subset="age_ga")
        files = study / "report" / "terrasift-files" / "counts"
        counts = [
            [str(files / row.diam_file), row.chronology, row.fit_from_km, row.fit_to_km]
            for row in table.itertuples()
        ]
        theirs = by_craterstats(counts)
        worst = np.abs(table[AGE_COLUMNS].to_numpy() / theirs[:, 2:] - 1).max(axis=0)
        print(
            f"{body}: the same craters in {np.sum(theirs[:, 0] == table['fit_craters'])} of "
            f"{len(table)} counts. At worst the age differs by {worst[0]:.2%}, and the ends of its "
            f"interval by {worst[1]:.2%} and {worst[2]:.2%}."
        )


def one_epoch_units(ages: pd.DataFrame, chronology: Chronology) -> pd.DataFrame:
    """Those that the legend puts in one, with its place as ``mapped`` and theirs as ``dated``."""
    units = ages[ages["of"] == "unit"].dropna(subset="legend_age")
    epochs = [legend_epochs(age, chronology) or () for age in units["legend_age"]]
    units = units.assign(mapped=[each[0] if len(each) == 1 else np.nan for each in epochs])
    places = {name: place for place, name in enumerate(chronology.epochs)}
    return units.assign(dated=units["epoch"].map(places)).dropna(subset="mapped")


def print_legend(data: Path, folder: Path) -> None:
    for body in CATALOGUES:
        ages = pd.read_csv(study_in(data, folder, body) / "ages.csv")
        units = one_epoch_units(ages, CHRONOLOGIES[body.title()])
        apart = (units["dated"] - units["mapped"]).abs()
        order = spearmanr(units["mapped"], units["age_ga"], nan_policy="omit").statistic
        print(units[["name", "legend_age", "epoch", "age_ga", "fit_from_km", "fit_to_km"]])
        print(
            f"{body}: of {len(units)} units of one epoch, {(apart == 0).sum()} are dated in it and "
            f"{(apart <= 1).sum()} within one. Rank correlation {order:.2f}."
        )


def print_turned(data: Path, folder: Path) -> None:
    found = CrateredStudy(study_in(data, folder, "mars")).turned_p_values(TURNS, seed=2026)
    tested = found[~np.isnan(found)]
    alarmed = sum((q_values(each) <= 0.05).any() for each in found)
    print(
        f"{np.sum(tested <= 0.05)} of {len(tested)} regions ({np.mean(tested <= 0.05):.1%}) differ "
        f"at p = 0.05. Allowing for the number of tests, {alarmed} of {TURNS} studies have any."
    )


def print_rubbed(data: Path, folder: Path) -> None:
    mars, sites = CrateredStudy(study_in(data, folder, "mars")), MappedGround.of(data, "mars")
    ground, chance, rng = mars.ground, sites.chance(REPLICATES, 1), np.random.default_rng(2026)
    units, found = ground.mapped(mars.map.units_at), []

    def by_parcel(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        carried = np.append(ground.parcels.carry(labels), -1)
        return carried[ground.sample_parcel], carried[ground.crater_parcel]

    for target in sites.targets():
        codes = sites.without(target)
        regions = listed(sites, codes, chance)[0]
        if not (matches := matching(regions, target)).any():
            continue
        labels, rubbed = np.full((2, len(codes)), -1)
        for number, rows in enumerate(regions):
            labels[rows] = number
        rubbed[target] = codes[target]
        pairs = zip(by_parcel(rubbed), (units.of_sample, units.of_crater), strict=True)
        without = Regions(*(np.where(new >= 0, new, old) for new, old in pairs), {})
        anomalies = Regions(*by_parcel(labels), dict.fromkeys(range(len(regions)), 0.0))
        p = p_values(Witnesses.of(ground, without, mars.largest_km), anomalies, rng)
        found.append([p[matches.argmax()], q_values(p)[matches.argmax()]])
    p, q = np.transpose(found)
    print(
        f"{len(found)} of {len(sites.targets())} patches are found, and {np.isfinite(p).sum()} can "
        f"be tested. {np.sum(p <= 0.05)} differ from their ring at p = 0.05. Allowing for the "
        f"other anomalies of their study, {np.sum(q <= 0.05)} still do."
    )


def print_cost(data: Path, folder: Path) -> None:
    from benchmarks.timed_run import timed_run

    settings = run_settings(data, "mars")
    without = {key: value for key, value in settings.items() if key != "craters.path"}
    times = []
    for given in (without, settings) * 3:
        with TemporaryDirectory() as scratch:
            words = ["run", *(f"--set={key}={value}" for key, value in given.items())]
            timing = timed_run(Path(scratch), words, by_rule=False)
        times.append([timing.seconds, timing.cpu_seconds])
    plain, dated = np.min(times[::2], axis=0), np.min(times[1::2], axis=0)
    for what, before, after in zip(("By the clock", "CPU"), plain, dated, strict=True):
        print(f"{what}: {before:.1f} s, and {after:.1f} s with craters ({after / before - 1:+.1%})")


PARTS = {
    "planted": print_planted,
    "peer": print_peer,
    "legend": print_legend,
    "turned": print_turned,
    "rubbed": print_rubbed,
    "cost": print_cost,
}


def main() -> None:
    """Print each part."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    given = parser.parse_args()
    for part in given.parts or PARTS:
        print(f"\n{part}", flush=True)
        PARTS[part](given.data.resolve(), given.folder.resolve())


if __name__ == "__main__":
    main()
