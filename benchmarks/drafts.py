"""How right drafts are, and how right they say that they are, on real ground.

Usage: python -m benchmarks.drafts DATA GROUND..., of mars, tharsis, moon and us. The published map
plays the mapper. Accuracy is by area from 60 S to 60 N, outside any polygons that were given, and
unassigned ground counts as wrong. The peers get the same labels: the nearest label's unit, and
scikit-learn's random forest on the same descriptors and the position.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.ensemble import RandomForestClassifier

from benchmarks.studies import measured, parcels_for
from terrasift.ground.parcels.record import Parcels
from terrasift.inputs.maps.geology import open_map
from terrasift.learning.accuracy import held_out_accuracy
from terrasift.learning.parcels import draft_descriptors, learn_parcels
from terrasift.mapping.draft.draft_map import LEAST_PARCELS, drafted_ids
from terrasift.mapping.draft.questions import places_to_ask

MARS = "mars/mola_8ppd.tif", "mars/sim3292_rebuilt.gpkg", None
# The DEM, the map, its legend, the study's settings, and how many points are labelled.
GROUNDS = {
    "mars": (*MARS, {}, 1000),
    "tharsis": (*MARS, {"region": [220, -30, 320, 40]}, 100),
    "moon": (
        "moon_fine/gld100_16ppd.tif",
        *(f"moon_geology/ugm_23_groups.{suffix}" for suffix in ("tif", "csv")),
        {},
        1000,
    ),
    "us": ("earth/us_prism_4km.tif", "earth/us_provinces.gpkg", None, {}, 100),
}
# The learner was developed with seeds under 100.
SEEDS, SAMPLES, SPOILT = range(100, 110), 100_000, 0.05


@dataclass(frozen=True)
class Ground:
    """The mapped unit at each parcel's middle; and the parcel and unit at evenly spread samples."""

    parcels: Parcels
    middles: np.ndarray
    rows: np.ndarray
    truth: np.ndarray

    @classmethod
    def of(cls, data: Path, name: str) -> "Ground":
        dem, geology, legend, settings, _ = GROUNDS[name]
        parcels = parcels_for(*measured(data / dem, **settings), **settings)
        mapped = open_map(data / geology, legend=legend and data / legend)
        rng, margin = (
            np.random.default_rng(0),
            np.degrees(1000 * parcels.size_km / parcels.radius_m),
        )
        ends = np.clip([parcels.lat.min() - margin, parcels.lat.max() + margin], -60, 60)
        lon = rng.uniform(parcels.lon.min() - margin, parcels.lon.max() + margin, SAMPLES)
        lat = np.degrees(np.arcsin(rng.uniform(*np.sin(np.radians(ends)), SAMPLES)))
        rows, truth = parcels.rows_at(lon, lat), mapped.units_at(lon, lat)
        middles = np.where(np.abs(parcels.lat) < 60, mapped.units_at(parcels.lon, parcels.lat), -1)
        known = (rows >= 0) & (truth >= 0)
        return cls(parcels, middles, rows[known], truth[known])

    def random_points(self, count: int, rng: np.random.Generator) -> np.ndarray:
        units, taken = np.full(len(self.parcels), -1), rng.choice(len(self.rows), count)
        units[self.rows[taken]] = self.truth[taken]
        return units

    def asked(self, units: np.ndarray, is_drawn: np.ndarray, rounds: int, count: int) -> np.ndarray:
        parcels, units = self.parcels, units.copy()
        steradians = parcels.area_km2 / (parcels.radius_m / 1000) ** 2
        for _ in range(rounds):
            learnt, is_open = learn_parcels(parcels, units, ~is_drawn), units < 0
            is_open &= self.middles >= 0
            rows = places_to_ask(learnt, parcels.points, steradians, is_open, count)
            units[rows] = self.middles[rows]
        return units

    def scores(self, units: np.ndarray, is_drawn: np.ndarray) -> dict[str, float]:
        parcels, labelled = self.parcels, np.flatnonzero(units >= 0)
        learnt = learn_parcels(parcels, units, ~is_drawn)
        ids = drafted_ids(parcels, units, learnt, LEAST_PARCELS * parcels.area_km2.mean())
        rows, truth = (each[~is_drawn[self.rows]] for each in (self.rows, self.truth))
        is_right, stated = ids[rows] - 1 == truth, (learnt.chance_of(ids - 1) * (ids > 0))[rows]
        tenths = pd.DataFrame({"gap": stated - is_right}).groupby((10 * stated).astype(int))["gap"]
        nearest = units[labelled[KDTree(parcels.points[labelled]).query(parcels.points)[1]]]
        x = np.nan_to_num(np.column_stack([draft_descriptors(parcels).matrix(), parcels.points]))
        taught = labelled[:: len(labelled) // 3000 + 1]
        forest = RandomForestClassifier(100, random_state=0).fit(x[taught], units[taught])
        held_out = held_out_accuracy(learnt.trials, units.max() + 1, np.random.default_rng(0))
        return {
            "draft": is_right.mean(),
            "nearest": np.mean(nearest[rows] == truth),
            "forest": np.mean(np.where(units >= 0, units, forest.predict(x))[rows] == truth),
            "unassigned": np.mean(ids[rows] == 0),
            "stated": stated.mean(),
            "held out": held_out.overall[0] if held_out else np.nan,
            "misstated": abs(stated.mean() - is_right.mean()),
            "by tenths": tenths.sum().abs().sum() / len(rows),
        }

    def contradicted(self, units: np.ndarray, rng: np.random.Generator) -> dict[str, float]:
        """Some labels are given another label's unit. How many of each kind are pointed out?"""
        labelled, told = np.flatnonzero(units >= 0), units.copy()
        spoilt = rng.choice(labelled, int(SPOILT * len(labelled)), replace=False)
        told[spoilt] = [
            rng.choice(units[labelled][units[labelled] != own]) for own in units[spoilt]
        ]
        doubts = learn_parcels(self.parcels, told, told >= 0, np.arange(len(told))).doubts
        is_flagged = doubts.is_contradicted
        is_spoilt = np.isin(doubts.rows, spoilt)
        return {"of wrong": is_flagged[is_spoilt].mean(), "of right": is_flagged[~is_spoilt].mean()}


def cases(ground: Ground, name: str, seed: int) -> Iterator[tuple[str, dict[str, float]]]:
    rng, count, parcels = np.random.default_rng(seed), GROUNDS[name][-1], ground.parcels
    none = np.zeros(len(parcels), dtype=bool)
    if name == "tharsis":
        is_drawn = (parcels.lat < -6.5 + rng.uniform(-0.5, 0.5)) & (ground.middles >= 0)
        units = np.where(is_drawn, ground.middles, -1)
        yield "south of 6.5 S", ground.scores(units, is_drawn)
        for rounds in (1, 4):
            asked = ground.asked(units, is_drawn, rounds, count // rounds)
            yield f"and {count} asked in {rounds} rounds", ground.scores(asked, is_drawn)
        return
    units = ground.random_points(count, rng)
    yield f"{count} random", ground.scores(units, none) | ground.contradicted(units, rng)
    asked = ground.asked(ground.random_points(count // 10, rng), none, 5, count // 10)
    yield f"{count // 10} random, {count // 2} asked", ground.scores(asked, none)
    # The tenth of the ground that lies farthest in some direction.
    along = np.where(ground.middles >= 0, parcels.points @ rng.normal(size=3), np.nan)
    is_drawn = along > np.nanquantile(along, 0.9)
    yield "a tenth mapped", ground.scores(np.where(is_drawn, ground.middles, -1), is_drawn)


def main(data: Path, names: list[str]) -> None:
    """Print the mean of ten draws in percent, and the most that any misstated its accuracy."""
    for name in names:
        ground = Ground.of(data, name)
        rows = [{"case": c} | found for seed in SEEDS for c, found in cases(ground, name, seed)]
        by_case = pd.DataFrame(rows).groupby("case", sort=False)
        table = by_case.mean().assign(worst=by_case["misstated"].max())
        print(f"{name}: {len(ground.parcels):,} parcels\n{(100 * table).round(1).to_string()}")
        sys.stdout.flush()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
