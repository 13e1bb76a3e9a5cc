"""How well a search by example finds the rest of a kind of ground on Mars.

Usage: python -m benchmarks.search DATA, where DATA holds the folders mars and mars_layers. Ten
sites of a kind are the examples, and the ground beyond 500 km of them is ranked. The score is the
area under the ROC curve. The baseline is the overlap of the shares of the ten geomorphons.
"""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.studies import mars_layers, measured, options
from terrasift.ground.terrain.landforms import FEATURES
from terrasift.queries.search.likeness import scores
from terrasift.stages.assign_units import assign_units
from terrasift.stages.find_similar import space_of
from terrasift.stages.options import UnitOptions
from terrasift.stores.features import Features

EXAMPLES, APART_KM, LEAST_SITES = 10, 500, 20
# The score was developed on the dune fields, with seeds 0 to 29.
SEEDS = range(100, 130)
# The catalogue of dune fields covers this much either side of the equator.
DUNE_LATITUDE = 65
Scorer = Callable[[np.ndarray], np.ndarray]


def scorers(features: Features) -> dict[str, Scorer]:
    """Each gives every site's score, from the rows of the examples."""
    shares = np.nan_to_num(np.column_stack([features.values[each.name] for each in FEATURES]))
    every = [name for name in features.values if name != "elevation_m"]
    terrain = [name for name in every if not features.about[name].layer]

    def search(z: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return scores(z, z[rows])

    return {
        "geomorphons": lambda rows: np.minimum(shares, shares[rows].mean(axis=0)).sum(axis=1),
        "topography": partial(search, space_of([features], terrain)),
        "with layers": partial(search, space_of([features], every)),
    }


def mean_areas(
    features: Features,
    ways: dict[str, Scorer],
    is_kind: np.ndarray,
    known: np.ndarray,
    seeds: Iterable[int] = SEEDS,
) -> pd.Series:
    """Each way's mean area under the curve, on the sites whose kind is ``known``."""
    found, least = [], np.cos(1000 * APART_KM / features.dem.scale.radius_m)
    for seed in seeds:
        rows = np.random.default_rng(seed).choice(np.flatnonzero(is_kind), EXAMPLES, replace=False)
        far = known & ((features.points @ features.points[rows].T).max(axis=1) < least)
        if is_kind[far].any():
            found.append(
                {n: roc_auc_score(is_kind[far], way(rows)[far]) for n, way in ways.items()}
            )
    return pd.DataFrame(found).mean()


def dune_sites(features: Features, data: Path) -> tuple[np.ndarray, np.ndarray]:
    """Which sites hold a dune field, and which the catalogue covers."""
    fields = pd.read_csv(data / "mars_layers/dune_fields_547.csv")
    rows = features.footprints().rows_at(fields["lon"].to_numpy() % 360, fields["lat"].to_numpy())
    return np.isin(np.arange(len(features)), rows), np.abs(features.lat) < DUNE_LATITUDE


def main(data: Path) -> None:
    """Print a line for the dune fields, and for each unit."""
    features, plan = measured(data / "mars/mola_8ppd.tif", layers=mars_layers(data))
    geology = options(UnitOptions, geology=data / "mars/sim3292_rebuilt.gpkg")
    units, ways = assign_units(plan, features.site, geology), scorers(features)
    dunes, covered = dune_sites(features, data)
    found = {"dune fields": mean_areas(features, ways, dunes, covered)}
    by_unit = {
        units.legend[code].symbol: mean_areas(features, ways, units.codes == code, units.codes >= 0)
        for code in np.flatnonzero(units.sites >= LEAST_SITES)
    }
    table = pd.DataFrame(by_unit).T
    found |= {f"mean of {len(table.dropna())} units": table.mean()} | by_unit
    print(pd.DataFrame(found).T.to_string(float_format="%.2f"))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
