"""Synthetic tables whose truth is known, for the verdicts' tests and error rates."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import rasterio
from rasterio import Affine
from scipy.stats import special_ortho_group

from benchmarks import planets
from benchmarks.studies import measured
from terrasift.ground.features.record import Features
from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.space.scaling import fit_scaling
from terrasift.inputs.coordinates import directions
from terrasift.inputs.demo.noise import fractal

MARS = "IAU_2015:49900"
NOISES = ("round", "elongated", "skewed", "flat")
HARDER_NOISES = ("lognormal", "long_tailed", "turned_box", "mixed_skew")


def _table(x: np.ndarray, classes: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(x).add_prefix("x").assign(unit=np.array(list("ABCDEF"))[classes])


def _direction(d: int, rng: np.random.Generator) -> np.ndarray:
    vector = rng.normal(size=d)
    return vector / np.linalg.norm(vector)


def noise(kind: str, d: int, seed: int, n: int = 600) -> pd.DataFrame:
    """One structureless cloud, and four classes dealt at random."""
    rng = np.random.default_rng([seed, d])
    stretch = np.geomspace(4, 1, d)[:, None] * special_ortho_group.rvs(d, random_state=rng)
    x = {
        "round": lambda: rng.normal(size=(n, d)),
        "elongated": lambda: rng.normal(size=(n, d)) @ stretch,
        "skewed": lambda: rng.exponential(size=(n, d)),
        "flat": lambda: rng.uniform(size=(n, d)),
        "lognormal": lambda: rng.lognormal(0, 0.8, (n, d)),
        "long_tailed": lambda: rng.standard_t(4, (n, d)),
        "turned_box": lambda: rng.uniform(size=(n, d)) @ stretch,
        "mixed_skew": lambda: rng.exponential(size=(n, d)) @ stretch,
    }[kind]()
    return _table(x, rng.integers(4, size=n))


def illustration(d: int, seed: int, n: int = 1000, share: float = 0.04) -> pd.DataFrame:
    """Two classes, and a share of rows from both that lie 4 standard deviations from the nearer."""
    rng = np.random.default_rng([seed, d])
    x, classes, planted = rng.normal(size=(n, d)), np.arange(n) % 2, round(share * n)
    x[planted:, 0] += 6 * classes[planted:]
    x[:planted, 1:] += 4 * _direction(d - 1, rng)
    return _table(x, classes)


def hidden_terrain(d: int, seed: int, n: int = 1000) -> pd.DataFrame:
    """Two classes; 4% of rows, all of the first, lie 5 standard deviations from it."""
    rng = np.random.default_rng([seed, d])
    x, classes, planted = rng.normal(size=(n, d)), np.arange(n) * 2 // n, round(0.04 * n)
    x[:, 0] += 6 * classes
    x[:planted, 1:] += 5 * _direction(d - 1, rng)
    return _table(x, classes)


def three_groups(classes: list[int], seed: int, n: int = 600) -> pd.DataFrame:
    """Three separate groups in five features, with the class of each."""
    group = np.arange(n) % 3
    x = np.random.default_rng(seed).normal(size=(n, 5)) + 7 * np.eye(5)[group]
    return _table(x, np.array(classes)[group])


def twin_classes(seed: int, n: int = 600) -> pd.DataFrame:
    """Two classes with one distribution, and a third that stands apart."""
    classes = np.arange(n) % 3
    return _table(
        np.random.default_rng(seed).normal(size=(n, 5)) + 4 * (classes == 2)[:, None], classes
    )


def correlated_field(d: int, seed: int, wavelength: float = 0.8) -> pd.DataFrame:
    """Features that vary smoothly over a sphere, alike everywhere, under an arbitrary map."""
    rng, grid = np.random.default_rng([seed, d]), SiteGrid(1000, 0.11)
    lon, lat = grid.centres(np.arange(grid.starts[-1]))
    points = directions(lon, lat)
    x = np.column_stack([fractal(points, wavelength, 0.1, 0.7, rng) for _ in range(d)])
    return _table(x, planets.arbitrary_map(points, rng)).assign(lon=lon, lat=lat)


def uniform_planet(seed: int) -> pd.DataFrame:
    """The default features of a fractal DEM that is alike everywhere, under an arbitrary map.

    Its relief swells and fades over several sites, so that the features are correlated in space.
    """
    rng, centres = np.random.default_rng(seed), (np.arange(1080) + 0.5) / 3
    points = directions(*np.meshgrid(centres, 90 - centres[:540]))
    swell = fractal(points, 0.8, 0.2, 0.7, rng)
    heights = 500 * np.exp(0.3 * swell / swell.std()) * fractal(points, 0.4, 0.018, 0.7, rng)
    with TemporaryDirectory() as folder:
        path, corner = Path(folder, "synthetic.tif"), Affine(1 / 3, 0, 0, 0, -1 / 3, 90)
        with rasterio.open(path, "w", "GTiff", 1080, 540, 1, MARS, corner, "float32") as raster:
            raster.write(heights, 1)
        table = _scaled(measured(path, sites__size_km=400)[0])
    classes = planets.arbitrary_map(directions(table["lon"], table["lat"]), rng)
    return table.assign(unit=np.array(list("ABCDEF"))[classes])


def demo_planet(seed: int) -> pd.DataFrame:
    """The demo's default features and units. Sites on its unmapped terrain are named so."""
    planet = planets.demo_planet(seed)
    return _scaled(planet.features).assign(
        site=np.where(planet.planted, "unmapped", "mapped"),
        unit=planet.units.symbols(planet.units.codes),
    )


def _scaled(features: Features) -> pd.DataFrame:
    scaling, _ = fit_scaling(features.values, features.about, [], "standard")
    table = pd.DataFrame(scaling.apply(features.values), columns=scaling.names)
    return table.assign(lon=features.lon, lat=features.lat)
