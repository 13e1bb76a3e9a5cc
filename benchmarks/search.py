"""How well a search by example finds the rest of a kind of ground on Mars.

Usage: python -m benchmarks.search DATA, where DATA holds the folders mars and mars_layers. Ten
sites of a kind give the examples, and the sites beyond 500 km of them are ranked. The score is the
area under the ROC curve. The baseline is the overlap of the shares of the ten geomorphons.
"""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.studies import mars_layers, measured, options, parcels_for
from terrasift.ground.features.record import Features, write_features
from terrasift.ground.options import UnitOptions
from terrasift.ground.parcels.files import write_parcels
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.terrain.landforms import FEATURES
from terrasift.ground.units.assign_units import assign_units
from terrasift.inputs.tables.names import read_names
from terrasift.runtime.text_files import write_json
from terrasift.search.similar.find_similar import find_similar
from terrasift.search.similar.likeness import query_of
from terrasift.search.similar.searched_ground import parcels_by_site, searched_ground
from terrasift.study.saved_study import SavedStudy

EXAMPLES, APART_KM, LEAST_SITES = 10, 500, 20
# The score was developed on the dune fields and the units, with seeds 0 to 39.
SEEDS = range(100, 130)
# The catalogue of dune fields covers this much either side of the equator.
DUNE_LATITUDE = 65
CHAOS = ["Aram Chaos", "Iani Chaos", "Hydraotes Chaos", "Aureum Chaos"]
Scorer = Callable[[np.ndarray, np.ndarray], np.ndarray]


def by_geomorphons(features: Features) -> Scorer:
    """Every site's score, from the sites and the parcels of the examples."""
    shares = np.nan_to_num(np.column_stack([features.values[each.name] for each in FEATURES]))
    return lambda sites, _: np.minimum(shares, shares[sites].mean(axis=0)).sum(axis=1)


def by_search(features: Features, parcels: Parcels) -> Scorer:
    """The same, as in similar.csv."""
    ground = searched_ground([(features, parcels)])
    sites = ground.averaged(parcels_by_site(parcels))
    return lambda _, rows: query_of(ground, parcels.site, rows).scores(sites)


def mean_areas(
    features: Features,
    ways: dict[str, Scorer],
    given: dict[int, np.ndarray],
    known: np.ndarray,
    seeds: Iterable[int] = SEEDS,
) -> pd.Series:
    """Each way's mean area under the curve, on the sites whose kind is ``known``.

    ``given`` holds the sites of the kind, and the parcels that each gives as an example.
    """
    found, least = [], np.cos(1000 * APART_KM / features.dem.scale.radius_m)
    is_kind = np.isin(np.arange(len(features)), list(given))
    for seed in seeds:
        sites = np.random.default_rng(seed).choice(np.flatnonzero(is_kind), EXAMPLES, replace=False)
        rows = np.unique(np.concatenate([given[site] for site in sites]))
        far = known & ((features.points @ features.points[sites].T).max(axis=1) < least)
        if is_kind[far].any():
            found.append(
                {n: roc_auc_score(is_kind[far], way(sites, rows)[far]) for n, way in ways.items()}
            )
    return pd.DataFrame(found).mean()


def whole_sites(parcels: Parcels, sites: Iterable[int]) -> dict[int, np.ndarray]:
    """Each with all its parcels."""
    members = parcels_by_site(parcels)
    return {site: members[[site]].indices for site in sites}


def dune_fields(parcels: Parcels, data: Path) -> dict[int, np.ndarray]:
    """Each site that holds any, with the parcel under the first of them."""
    fields = pd.read_csv(data / "mars_layers/dune_fields_547.csv")
    at = fields["lon"].to_numpy() % 360, fields["lat"].to_numpy()
    sites, first = np.unique(parcels.sites.rows_at(*at), return_index=True)
    return dict(zip(sites, parcels.rows_at(*at)[first, None], strict=True))


def chaos(features: Features, parcels: Parcels, data: Path) -> str:
    """The other chaos terrains whose centres lie in the best 2%, by the command's own search."""
    gazetteer = data / "mars/iau_names.csv"
    with TemporaryDirectory() as name:
        write_features(features, (folder := Path(name)) / "features.nc")
        write_parcels(parcels, folder / "parcels.nc")
        write_json({"settings": {"names": str(gazetteer)}, "inputs": []}, folder / "run.json")
        found = find_similar(SavedStudy(folder), CHAOS, [], percent=2)
    names = read_names(gazetteer)
    others = (names.kind == "chaos") & ~np.isin(names.name, CHAOS)
    is_found = found.region[parcels.rows_at(names.lon[others], names.lat[others])] > 0
    slope, is_example = parcels.measures["slope_deg"], found.marked(found.like)
    return (
        f"{is_found.sum()} of {others.sum()} other chaos terrains lie in the best 2%: "
        f"{', '.join(names.name[others][is_found])}. The median slope of that ground is "
        f"{np.median(slope[(found.region > 0) & ~is_example]):.2f} degrees, and of the examples "
        f"{np.median(slope[is_example]):.2f}."
    )


def main(data: Path) -> None:
    """Print a line for the dune fields, for each unit, and for the chaos terrains."""
    dem, layers = data / "mars/mola_8ppd.tif", mars_layers(data)
    (features, plan), layered = measured(dem), measured(dem, layers=layers)
    parcels = parcels_for(features, plan)
    # The layers draw edges too, so their study has other parcels.
    studies = {
        "topography": (features, parcels),
        "with layers": (layered[0], parcels_for(*layered, layers=layers)),
    }
    geology = options(UnitOptions, geology=data / "mars/sim3292_rebuilt.gpkg")
    units, covered = (
        assign_units(plan, features.site, geology),
        np.abs(features.lat) < DUNE_LATITUDE,
    )
    dunes, by_unit = [], []
    for name, (own, cut) in studies.items():
        ways = {"geomorphons": by_geomorphons(own)} if name == "topography" else {}
        areas = partial(mean_areas, own, ways | {name: by_search(own, cut)})
        fields = dune_fields(cut, data)
        given = {"dune fields": fields, "their whole sites": whole_sites(cut, fields)}
        dunes.append(pd.DataFrame({n: areas(each, covered) for n, each in given.items()}).T)
        found = {
            units.legend[code].symbol: areas(
                whole_sites(cut, np.flatnonzero(units.codes == code)), units.codes >= 0
            )
            for code in np.flatnonzero(units.sites >= LEAST_SITES)
        }
        by_unit.append(pd.DataFrame(found).T.dropna())
    table = pd.concat(by_unit, axis=1)
    mean = table.mean().to_frame(f"mean of {len(table)} units").T
    print(pd.concat([pd.concat(dunes, axis=1), mean, table]).to_string(float_format="%.3f"))
    print(chaos(features, parcels, data))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
