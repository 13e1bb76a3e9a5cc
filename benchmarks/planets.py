"""Synthetic planets whose truth is known, as the stores of a gridded study."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import geopandas as gpd
import numpy as np
import rasterio
from rasterio import Affine

from benchmarks.studies import measured, options
from terrasift.ground.features.record import Features
from terrasift.ground.options import UnitOptions
from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.sites.survey import Coverage, Scale, Survey
from terrasift.ground.terrain.feature import Feature
from terrasift.ground.units.assign_units import assign_units
from terrasift.ground.units.record import Units
from terrasift.inputs.coordinates import directions
from terrasift.inputs.demo import landscapes
from terrasift.inputs.demo.export import write_planet
from terrasift.inputs.demo.noise import fractal
from terrasift.inputs.demo.planet import BODY, make_planet
from terrasift.inputs.maps.unit import Unit
from terrasift.inputs.sources import DEMO

# Sites of 24 pixels, 1,551 of them.
ROWS, SITE_KM = 840, 90
GRID = SiteGrid(BODY.radius_m, SITE_KM)
SITES = np.arange(GRID.starts[-1])
POINTS = directions(*GRID.centres(SITES))


@dataclass(frozen=True)
class Planet:
    """``planted`` marks the sites of a terrain that the map does not draw."""

    features: Features
    units: Units
    planted: np.ndarray


def arbitrary_map(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Six units in thirty patches that have nothing to do with the terrain."""
    centres = rng.normal(size=(30, 3))
    return (points @ (centres.T / np.linalg.norm(centres, axis=1))).argmax(axis=1) % 6


def fractal_planet(seed: int, swell: float = 0.0) -> Planet:
    """Alike everywhere. With ``swell``, its relief waxes and wanes by that share."""
    rng, globe = np.random.default_rng([seed, 1]), landscapes.Globe(BODY.radius_m / 1000, ROWS)
    gain = np.exp(swell * fractal(globe.points, 0.8, 0.2, 0.7, rng))
    return _of_heights(gain * _fractal_heights(globe, rng), rng)


def cratered_planet(seed: int, craters: int = 40_000, widest_sites: float = 2) -> Planet:
    """Craters at random, from two pixels wide, whose number above a size falls as its square."""
    rng, globe = np.random.default_rng([seed, 2]), landscapes.Globe(BODY.radius_m / 1000, ROWS)
    radii = 4.5 / np.sqrt(rng.uniform((9 / widest_sites / SITE_KM) ** 2, 1, craters))
    bowls = globe.stamp(np.ones(globe.points.shape[:2]), radii, landscapes.crater, rng)
    return _of_heights(0.3 * _fractal_heights(globe, rng) + bowls, rng)


def rough_patch(seed: int, gain: float = 1.3, sites: int = 25) -> Planet:
    """A uniform fractal planet, but for a round patch anywhere on it that is rougher."""
    rng, globe = np.random.default_rng([seed, 3]), landscapes.Globe(BODY.radius_m / 1000, ROWS)
    centre, edge = rng.normal(size=3), 1 - 2 * sites / len(SITES)
    centre /= np.linalg.norm(centre)
    # The gain rises over a fifth of a site, so that the patch has no cliff round it.
    beyond = np.arccos(np.clip(globe.points @ centre, -1, 1)) - np.arccos(edge)
    inside = np.clip(0.5 - 5 * beyond / np.radians(GRID.size_deg), 0, 1)
    planet = _of_heights((1 + (gain - 1) * inside) * _fractal_heights(globe, rng), rng)
    return replace(planet, planted=POINTS @ centre > edge)


def broad_rise(seed: int, gradient: float = 0.02, sites: int = 40) -> Planet:
    """A uniform fractal planet with one wide cone on it, whose flanks have the same texture."""
    rng, globe = np.random.default_rng([seed, 7]), landscapes.Globe(BODY.radius_m / 1000, ROWS)
    centre, edge = rng.normal(size=3), 1 - 2 * sites / len(SITES)
    centre /= np.linalg.norm(centre)
    within = np.maximum(np.arccos(edge) - np.arccos(np.clip(globe.points @ centre, -1, 1)), 0)
    planet = _of_heights(gradient * BODY.radius_m * within + _fractal_heights(globe, rng), rng)
    return replace(planet, planted=POINTS @ centre > edge)


def smooth_fields(seed: int, features: int = 16, wavelength: float = 0.8) -> Planet:
    """Features that vary smoothly over the sphere, alike everywhere."""
    rng = np.random.default_rng([seed, 4])
    x = np.column_stack([fractal(POINTS, wavelength, 0.1, 0.7, rng) for _ in range(features)])
    return of_values(x, arbitrary_map(POINTS, rng))


def illustration(
    seed: int, share: float = 0.04, separation_sd: float = 4, astride: bool = True
) -> Planet:
    """Sixteen features of two hemispheres, and a round terrain astride their contact or in one."""
    rng = np.random.default_rng([seed, 5])
    x, codes, direction = rng.normal(size=(len(SITES), 16)), POINTS[:, 0] > 0, rng.normal(size=15)
    turn = rng.uniform(0, 2 * np.pi)
    centre = [0, np.cos(turn), np.sin(turn)] if astride else [-1, 0, 0]
    planted = POINTS @ centre > 1 - 2 * share
    x[:, 0] += 6 * (codes & ~planted)
    x[planted, 1:] += separation_sd * direction / np.linalg.norm(direction)
    return of_values(x, codes.astype(int), planted)


def three_provinces(seed: int, units: list[int], terrains: list[int]) -> Planet:
    """Thirds of the sphere, each with its unit and one of three terrains, in five features."""
    third = (GRID.centres(SITES)[0] // 120).astype(int)
    x = np.random.default_rng([seed, 6]).normal(size=(len(SITES), 5))
    return of_values(x + 7 * np.eye(5)[np.array(terrains)[third]], np.array(units)[third])


def demo_planet(seed: int) -> Planet:
    """The demo, with its own map."""
    with TemporaryDirectory() as folder:
        paths = {name: Path(folder, Path(path).name) for name, path in DEMO.items()}
        del paths["craters"]
        write_planet(make_planet(seed), **paths)
        features, plan = measured(paths["dem"])
        units = assign_units(plan, features.site, options(UnitOptions, geology=paths["geology"]))
        outline = gpd.read_file(paths["unmapped"]).union_all()
    return Planet(features, units, gpd.points_from_xy(features.lon, features.lat).within(outline))


def of_values(x: np.ndarray, codes: np.ndarray, planted: np.ndarray | None = None) -> Planet:
    """A row of features and a unit for each of ``SITES``."""
    values = {f"x{i}": column for i, column in enumerate(x.T)}
    about = {name: Feature(name, "1", "", core=True) for name in values}
    scale, whole = Scale(BODY.radius_m, SITE_KM, 24, SITE_KM / 0.024), np.ones(len(SITES))
    survey = Survey(scale, Coverage(whole, whole, whole, whole), SITES, False, 0)
    features = Features("dem", BODY.name, SITES, values, about, *GRID.centres(SITES), survey, True)
    units = Units.whole([Unit(symbol) for symbol in "ABCDEF"], codes)
    return Planet(features, units, whole < 0 if planted is None else planted)


def _fractal_heights(globe: landscapes.Globe, rng: np.random.Generator) -> np.ndarray:
    return 500 * fractal(globe.points * ROWS / np.pi, 96, 3, 0.7, rng)


def _of_heights(heights: np.ndarray, rng: np.random.Generator) -> Planet:
    grid = 2 * ROWS, ROWS, 1, BODY.crs().to_wkt(), Affine(180 / ROWS, 0, 0, 0, -180 / ROWS, 90)
    with TemporaryDirectory() as folder:
        with rasterio.open(path := Path(folder, "dem.tif"), "w", "GTiff", *grid, "float32") as dem:
            dem.write(heights, 1)
        features, _ = measured(path, sites__size_km=SITE_KM)
    return replace(of_values(POINTS, arbitrary_map(POINTS, rng)), features=features)
