"""How often a change of a DEM's source becomes a finding, and real ground is taken for one.

Usage: python -m benchmarks.texture_edges DATA [--seeds N] [--first SEED] [GROUND...]
The grounds are synthetic, moon and mars, and "unchanged" for real planets as they are.

The finest relief is smoothed, or given noise, beyond a line. The same change within a winding
outline stands for a real terrain, which should stay a finding. The check was developed on
synthetic ground and the Moon with the seeds 0 and 1, and on the three planets as they are.
"""

import argparse
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import rasterio
from rasterio.windows import Window
from scipy.ndimage import gaussian_filter

from benchmarks.audit_rates import GROUNDS as MAPPED
from benchmarks.flaws import GRID, MARS, RELIEF_M
from benchmarks.studies import measured, options, space_for
from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.options import ClusterOptions
from terrasift.ground.features.record import Features
from terrasift.ground.space.neighbours import connected_patches
from terrasift.ground.units.record import Units
from terrasift.inputs.coordinates import directions
from terrasift.inputs.demo.noise import fractal
from terrasift.inputs.maps.geology import open_map
from terrasift.inputs.maps.unit import Unit
from terrasift.novelty.anomalies.finding import find_anomalies
from terrasift.novelty.cautions import cautions, texture_of
from terrasift.novelty.options import AnomalyOptions

GROUNDS = {"synthetic": "", "moon": "moon_fine/gld100_16ppd.tif", "mars": "mars/mola_8ppd.tif"}
SHAPES, CHANGES = ("parallel", "meridian", "oblique", "cap", "winding"), ("smoothed", "noisy")
SIDE_PX, SITE_PX, SMOOTHING_PX, NOISE = 672, 24, 1.2, 2
# A cap is this many sites in radius, and its study reaches farther.
CAP_SITES, POLAR_SITES = 4, 16
PATCH_SITES = 12
Dem = tuple[np.ndarray, rasterio.Affine, object]


def piece_of(ground: str, data: Path, is_polar: bool, rng: np.random.Generator) -> Dem:
    """Heights, with their grid and coordinate system: a square, or all the ground round a pole."""
    if not GROUNDS[ground]:
        if not is_polar:
            points = np.moveaxis(np.indices((SIDE_PX, SIDE_PX, 1))[..., 0], 0, -1) * 1.0
            return RELIEF_M * fractal(points, 48, 3, 0.7, rng), GRID, MARS
        grid = rasterio.Affine(1 / 8, 0, 0, 0, -1 / 8, 90)
        points = _directions(grid, (POLAR_SITES * SITE_PX, 2880)) * np.degrees(8)
        return RELIEF_M * fractal(points, 48, 3, 0.7, rng), grid, MARS
    with rasterio.open(data / GROUNDS[ground]) as dem:
        top = dem.height // 2 - int(rng.uniform(0.3, 0.7) * SIDE_PX)
        window = Window(rng.integers(dem.width - SIDE_PX), top, SIDE_PX, SIDE_PX)
        if is_polar:
            rows = POLAR_SITES * SITE_PX
            window = Window(0, rng.choice([0, dem.height - rows]), dem.width, rows)
        heights = dem.read(1, window=window) * dem.scales[0]
        return heights, dem.window_transform(window), dem.crs


def _directions(grid: rasterio.Affine, shape: tuple[int, ...]) -> np.ndarray:
    rows, columns = np.indices(shape) + 0.5
    lon, lat = grid @ (columns.ravel(), rows.ravel())
    return directions(lon, lat).reshape(*shape, 3)


def changed_ground(dem: Dem, shape: str, rng: np.random.Generator) -> np.ndarray:
    """The pixels of the other source. Beyond a line they are 8 to 40% of all."""
    heights, grid, _ = dem
    rows, columns = np.indices(heights.shape)
    if shape == "cap":
        lat = np.abs(grid.f + grid.e * (rows + 0.5))
        return lat > 90 - (CAP_SITES + rng.uniform(-0.5, 0.5)) * SITE_PX * grid.a
    if shape == "winding":
        north, east = (axis / SIDE_PX - rng.uniform(0.35, 0.65) for axis in (rows, columns))
        bearing = np.arctan2(north, east)
        lobes = sum(np.cos(n * bearing + rng.uniform(0, 7)) / n for n in range(2, 8))
        return np.hypot(north, east) < rng.uniform(0.13, 0.22) * (1 + 0.4 * lobes)
    angle = {"parallel": 0, "meridian": np.pi / 2, "oblique": rng.uniform(0.2, 1.37)}[shape]
    across = rng.choice([-1, 1]) * (rows * np.cos(angle) + columns * np.sin(angle))
    return across > np.quantile(across, 1 - rng.uniform(0.08, 0.4))


def with_change(heights: np.ndarray, change: str, rng: np.random.Generator) -> np.ndarray:
    """Noise is ``NOISE`` times the median size of the relief that smoothing takes away."""
    smoothed = gaussian_filter(heights.astype(float), SMOOTHING_PX)
    if change == "smoothed":
        return smoothed
    return heights + rng.normal(0, NOISE * np.median(np.abs(heights - smoothed)), heights.shape)


def planted(
    ground: str, data: Path, shape: str, change: str, seed: int
) -> tuple[Features, np.ndarray]:
    """The features of a DEM of two sources, and which sites are centred on the second."""
    rng = np.random.default_rng([seed, SHAPES.index(shape), CHANGES.index(change)])
    dem = heights, grid, crs = piece_of(ground, data, shape == "cap", rng)
    is_changed = changed_ground(dem, shape, rng)
    heights = np.where(is_changed, with_change(heights, change, rng), heights).astype(np.float32)
    with TemporaryDirectory() as folder:
        path = Path(folder, "dem.tif")
        with rasterio.open(path, "w", "GTiff", *heights.shape[::-1], 1, crs, grid, "float32") as f:
            f.write(heights, 1)
        features, _ = measured(path)
    column, row = ~grid @ (features.lon, features.lat)
    return features, is_changed[row.astype(int).clip(0, len(heights) - 1), column.astype(int)]


def findings(features: Features, is_changed: np.ndarray, seed: int) -> Iterator[tuple[str, list]]:
    """The kind and cautions of each that is the changed ground, or follows its edge.

    Those are the anomalies that beat chance, and the clusters that are mostly that ground.
    """
    given = {"seed": seed, "novelty__power": False, "clustering__methods": ["kmeans"]}
    units = Units.whole([Unit("A")], np.zeros(len(features), int))
    space, searching = space_for(features, **given), options(AnomalyOptions, **given)
    pairs, follows = features.neighbours, is_changed.copy()
    follows[pairs[is_changed[pairs].any(axis=1)]] = True
    anomalies = find_anomalies(features, space, units, searching, 1)
    for number, each in enumerate(anomalies.regions, 1):
        if each.p_value <= searching.p_value and follows[anomalies.labels == number].mean() > 0.5:
            yield "anomaly", each.warnings.split()
    labels = cluster_sites(features, space, options(ClusterOptions, **given), 1)[0].labels
    for number, keys in enumerate(cautions(labels, features, units, space.names), 1):
        if (is_changed & (labels == number)).sum() > (is_changed | (labels == number)).sum() / 2:
            yield "cluster", keys


def print_planted(ground: str, data: Path, seeds: range) -> None:
    """For each kind of finding: how many there were, and how many had each caution."""
    rows = [
        (change, shape, kind, 1, "texture_edge" in keys, "latitude" in keys)
        for change, shape, seed in product(CHANGES, SHAPES, seeds)
        for kind, keys in findings(*planted(ground, data, shape, change, seed), seed)
    ]
    table = pd.DataFrame(rows, columns=["change", "shape", "kind", "found", "flaw", "latitude"])
    print(table.groupby(["change", "shape", "kind"], sort=False).sum().unstack(fill_value=0))


def print_unchanged(name: str, data: Path) -> None:
    """How many of a whole planet's clusters, anomalies and mapped patches are taken for flaws."""
    dem, path = MAPPED[name]
    (features, _), geology = measured(data / dem), open_map(data / path)
    units = Units.whole(geology.units, geology.units_at(features.lon, features.lat))
    given = {"novelty__power": False, "novelty__replicates": 39}
    space, texture = space_for(features), texture_of(features)
    assert texture
    patches = connected_patches(features.neighbours, units.codes) + 1
    groups = {
        "clusters": cluster_sites(features, space, options(ClusterOptions), 1)[0].labels,
        "anomalies": find_anomalies(
            features, space, units, options(AnomalyOptions, **given), 1
        ).labels,
        "mapped patches": np.where(np.bincount(patches)[patches] >= PATCH_SITES, patches, 0),
    }
    for kind, labels in groups.items():
        start = time.process_time()
        flaws = [bool(texture.edges_round(labels == n)) for n in np.setdiff1d(labels, [0])]
        print(f"  {sum(flaws)} of {len(flaws)} {kind}, in {time.process_time() - start:.2f} s")


def main() -> None:
    """Print the counts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("grounds", nargs="*", default=[*GROUNDS, "unchanged"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first", type=int, default=100)
    given = parser.parse_intermixed_args()
    for ground in given.grounds:
        if ground in GROUNDS:
            print(f"Planted in {ground}", flush=True)
            print_planted(ground, given.data, range(given.first, given.first + given.seeds))
            continue
        for name in MAPPED:
            print(f"{name}, unchanged", flush=True)
            print_unchanged(name, given.data.resolve())


if __name__ == "__main__":
    main()
