"""The time of the anomalies when one is borderline, as a share of another checkout's.

Usage: python -m benchmarks.borderline STUDY OTHER_CHECKOUT [--share S] [--p P]
STUDY is a finished results folder. With --share, only so much of it is searched, from the west. A
patch is blended toward the terrain of another unit, until its p-value on null planets of another
seed is P. The anomalies of that ground are then found with each checkout, on one core.
"""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.studies import space_for
from terrasift.ground.features.record import Features, read_features, write_features
from terrasift.ground.units.record import Units
from terrasift.inputs.maps.unit import Unit
from terrasift.novelty.anomalies.chance import RANKS, Chance, jaccard, null_searches
from terrasift.novelty.anomalies.finding import searched_factors
from terrasift.novelty.anomalies.search import Search
from terrasift.novelty.nulls.fitting import fit_nulls
from terrasift.novelty.nulls.settling import Drawing, plain_p_value
from terrasift.novelty.trials import patch

PLANTED_SITES, PLANETS, HALVINGS, SEED = 150, 399, 10, 1


def among(features: Features, rows: np.ndarray) -> Features:
    """Only these sites, with no flaws."""
    survey = features.dem
    shares = {name: values[rows] for name, values in vars(survey.coverage).items()}
    return replace(
        features,
        site=features.site[rows],
        values={name: values[rows] for name, values in features.values.items()},
        lon=features.lon[rows],
        lat=features.lat[rows],
        survey=replace(
            survey, coverage=replace(survey.coverage, **shares), ids=survey.ids[rows], flaws=None
        ),
    )


def blended(features: Features, rows: np.ndarray, donors: np.ndarray, share: float) -> Features:
    """With the features of ``rows`` moved this share of the way to those of ``donors``."""
    values = {name: column.copy() for name, column in features.values.items()}
    for column in values.values():
        column[rows] += share * (column[donors] - column[rows])
    return replace(features, values=values)


def with_borderline_patch(features: Features, units: Units, wanted_p: float) -> Features:
    """The patch lies in the largest unit, and takes after the unit that is least like that."""
    rng = np.random.default_rng(SEED)
    space = space_for(features)
    search = Search.of(features.dem.scale.grid, features.dem.ids, space.neighbours, units.codes)
    x = searched_factors(features, space)
    field = fit_nulls(features, space, units).at(search.searched)
    drawing = Drawing(wanted_p, PLANETS)
    chance = Chance.of(null_searches(search, x[search.searched], field, drawing, SEED), drawing, 1)

    home = units.sites.argmax()
    rows = patch(np.flatnonzero(units.codes == home), features.points, PLANTED_SITES, rng)
    means = pd.DataFrame(x).groupby(units.codes).mean()
    large = np.flatnonzero(units.sites >= PLANTED_SITES)
    other = ((means.loc[large] - means.loc[home]) ** 2).sum(axis=1).idxmax()
    donors = rng.choice(np.flatnonzero(units.codes == other), PLANTED_SITES, replace=False)

    low, high, tried = 0.0, 1.0, []
    for _ in range(HALVINGS):
        share = (low + high) / 2
        planted = blended(features, rows, donors, share)
        found = search.run(searched_factors(planted, space_for(planted))[search.searched], RANKS)
        is_patch = [jaccard(region, rows) > 0.1 for region in found.regions]
        p = plain_p_value(chance.reaches(found.scores))[is_patch].min(initial=1)
        low, high = (share, high) if p > wanted_p else (low, share)
        tried.append((abs(np.log(p / wanted_p)), share, p))
    _, share, p = min(tried)
    print(f"{len(features):,} sites; a blend of {share:.3f} gives the patch p {p:.3f}", flush=True)
    if not wanted_p / 1.5 <= p <= wanted_p * 1.5:
        sys.exit("No blend makes the patch borderline on this ground. Try another --share.")
    return blended(features, rows, donors, share)


def plant(study: Path, folder: Path, share: float = 1, wanted_p: float = 0.05) -> None:
    """Write to ``folder`` a finished study's ground, or a ``share`` of it, with the patch."""
    features = read_features(study / "features.nc")
    rows = np.flatnonzero(features.lon <= np.quantile(features.lon, share))
    sites = pd.read_csv(study / "sites.csv", index_col="site", usecols=["site", "unit"])
    codes, symbols = pd.factorize(sites["unit"][features.site[rows]], sort=True)
    units = Units.whole([Unit(str(symbol)) for symbol in symbols], codes)
    planted = with_borderline_patch(among(features, rows), units, wanted_p)
    write_features(planted, folder / "features.nc")
    np.save(folder / "codes.npy", codes)


def timed(checkout: Path, folder: Path) -> tuple[float, float]:
    """A checkout's seconds on what was planted, by the clock and of CPU. It prints its finds."""
    python = checkout / ".venv/bin/python"
    own = {
        "PYTHONPATH": os.pathsep.join([str(checkout / "src"), str(checkout)]),
        "NUMBA_CACHE_DIR": str(folder / "compiled"),
        "OMP_NUM_THREADS": "1",
    }
    side = Path(__file__).with_name("borderline_side.py")
    command = [python if python.exists() else sys.executable, "-B", "-P", side, folder]
    said = subprocess.run(command, env=os.environ | own, check=True, stdout=subprocess.PIPE).stdout
    found = json.loads(said)
    print(f"{checkout}: {found['cpu']:.1f} s of CPU", *found["anomalies"], sep="\n  ", flush=True)
    return found["clock"], found["cpu"]


def main() -> None:
    """Print each checkout's time and strongest anomalies, and the share."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("other", type=Path)
    parser.add_argument("--share", type=float, default=1)
    parser.add_argument("--p", type=float, default=0.05)
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        plant(given.study, folder, given.share, given.p)
        _, this = timed(Path(__file__).resolve().parents[1], folder)
        _, other = timed(given.other.resolve(), folder)
    print(f"The anomalies, with one borderline: {this / other:.2f}")


if __name__ == "__main__":
    main()
