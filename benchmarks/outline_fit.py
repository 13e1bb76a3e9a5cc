"""How well the clusters' outlines follow the ground, beside the squares of the sites.

Usage: python -m benchmarks.outline_fit DATA. On cells two pixels wide, an outline is on a contact
where it lies within one cell of a mapped one. Chance is the share of all cells that do.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.ndimage import binary_dilation
from scipy.spatial import KDTree
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.studies import measured, options, parcels_for, space_for
from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.options import ClusterOptions
from terrasift.ground.features.record import Features
from terrasift.ground.parcels.record import Parcels
from terrasift.inputs.coordinates import directions
from terrasift.inputs.demo.export import write_planet
from terrasift.inputs.demo.planet import make_planet
from terrasift.inputs.maps.geology import open_map
from terrasift.inputs.rasters.dem import open_tile

# The method was developed on Mars, and on the demo of seed 0.
GROUNDS = {
    "Mars": ("mars/mola_8ppd.tif", "mars/sim3292_rebuilt.tif"),
    "The Moon": ("moon_fine/gld100_16ppd.tif", "moon_geology/ugm_23_groups.tif"),
    "The United States": ("earth/us_prism_4km.tif", "earth/us_provinces.gpkg"),
}
K, DEMO_K, DEMO_SEEDS, LATITUDE, NMI_CELLS = 7, 5, (0, 1, 2), 60, 300_000


def clusters_of(features: Features, k: int) -> np.ndarray:
    """Each site's, by the default method."""
    chosen = {"clustering__choose__k": k, "clustering__k": [k], "clustering__methods": ["kmeans"]}
    space = space_for(features)
    return cluster_sites(features, space, options(ClusterOptions, **chosen), 1)[0].labels


def boundary(classes: np.ndarray) -> np.ndarray:
    """The cells of another class than the next to the east or the south. -1 is no ground."""
    found = np.zeros(classes.shape, bool)
    for here, there in (np.s_[:-1], np.s_[1:]), (np.s_[:, :-1], np.s_[:, 1:]):
        found[here] |= (
            (classes[here] != classes[there]) & (classes[here] >= 0) & (classes[there] >= 0)
        )
    return found


def both_ways(
    parcels: Parcels, labels: np.ndarray, lon: np.ndarray, lat: np.ndarray
) -> dict[str, np.ndarray]:
    """The cluster at each point, or -1."""
    return {
        "squares": np.append(labels, -1)[parcels.sites.rows_at(lon, lat)],
        "parcels": np.append(parcels.carry(labels), -1)[parcels.rows_at(lon, lat)],
    }


def against_the_map(features: Features, parcels: Parcels, dem: Path, geology: Path) -> str:
    """On the ground that the map, the squares and the parcels all cover."""
    grid = open_tile(dem).placement
    box, step = grid.extent(), 2 * grid.step_y
    lon, lat = np.meshgrid(
        np.arange(box.west + step / 2, box.east, step),
        np.arange(min(box.north, LATITUDE) - step / 2, max(box.south, -LATITUDE), -step),
    )
    ways = both_ways(parcels, clusters_of(features, K), lon, lat)
    units = open_map(geology).units_at(lon, lat)
    is_shared = np.min([units, *ways.values()], axis=0) >= 0
    is_near = binary_dilation(boundary(units), np.ones((3, 3)))
    areas = (np.cos(np.radians(lat)) * is_shared).ravel()
    by_area = np.random.default_rng(0).choice(areas.size, NMI_CELLS, p=areas / areas.sum())
    lines = {name: boundary(np.where(is_shared, found, -1)) for name, found in ways.items()}
    return f"chance {is_near[is_shared].mean():.1%}; " + "; ".join(
        f"{name} {is_near[line].mean():.1%}, length {line.sum() / lines['squares'].sum():.2f}, NMI "
        f"{normalized_mutual_info_score(units.flat[by_area], ways[name].flat[by_area]):.3f}"
        for name, line in lines.items()
    )


def against_the_truth(seed: int) -> str:
    """The median distance, in pixels, from the planted terrain's cluster's outline to its own."""
    planet = make_planet(seed)
    with TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("dem.tif", "map.gpkg", "key.csv", "truth.gpkg")]
        write_planet(planet, *files)
        features, plan = measured(files[0])
        parcels = parcels_for(features, plan)
    lon, lat = plan.tiles[0].placement.centres(*map(range, planet.unmapped.shape))
    truth = KDTree(directions(lon, lat)[boundary(planet.unmapped.astype(int))])
    found = []
    for name, clusters in both_ways(parcels, clusters_of(features, DEMO_K), lon, lat).items():
        line = boundary((clusters == np.bincount(clusters[planet.unmapped]).argmax()).astype(int))
        apart = truth.query(directions(lon[line], lat[line]))[0] * len(lat) / np.pi
        found.append(f"{name} {np.median(apart):.1f}")
    return ", ".join(found)


def main(data: Path) -> None:
    """Print a line for each ground, and for each demo planet."""
    for name, (dem, geology) in GROUNDS.items():
        features, plan = measured(data / dem)
        found = against_the_map(features, parcels_for(features, plan), data / dem, data / geology)
        print(f"{name}: {found}", flush=True)
    for seed in DEMO_SEEDS:
        print(
            f"The demo, seed {seed}, pixels from the truth: {against_the_truth(seed)}", flush=True
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
