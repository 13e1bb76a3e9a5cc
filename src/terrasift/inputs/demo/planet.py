"""The demo planet: four mapped terrains, and a field of knobs that its map leaves out."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from terrasift.inputs.body import Body
from terrasift.inputs.coordinates import directions
from terrasift.inputs.demo import landscapes
from terrasift.inputs.demo.landscapes import Globe
from terrasift.inputs.maps.unit import Unit

BODY = Body("Synthetic demo planet", 1_000_000.0)
UNITS = [
    Unit("Ap", "Smooth plains (synthetic)", "#8fbf7f", "Amazonian"),
    Unit("Hr", "Ridged plains (synthetic)", "#c98bb9", "Hesperian"),
    Unit("Nd", "Dissected terrain (synthetic)", "#e3b75f", "Noachian"),
    Unit("Nc", "Cratered highlands (synthetic)", "#9a6a44", "Noachian"),
]
KNOB_FIELD_RADIUS_DEG = 27
LEAST_CARVED_KM = 9.0
# Provinces blend over this arc. On a grid of so few rows, an arc is known to within the slack.
BLEND, ROUGH_ROWS, ROUGH_SLACK = 0.03, 128, 0.06


@dataclass(frozen=True)
class Planet:
    """Global grids from 0 E and 90 N: heights, indexes into ``UNITS``, and the unmapped terrain.

    ``craters`` has the longitude, latitude and diameter in km of each that is carved in them.
    """

    heights_m: np.ndarray
    units: np.ndarray
    unmapped: np.ndarray
    craters: np.ndarray


def make_planet(seed: int, rows: int = 1024, cores: int = 1) -> Planet:
    """The same terrains for any seed, with other outlines and other landforms."""
    rng = np.random.default_rng(seed)
    globe = Globe(BODY.radius_m / 1000, rows, cores)
    weights, knobs = _provinces(globe, rng)
    plains, ridged, dissected, cratered = weights * (1 - knobs)
    lowland = plains + ridged
    heights = np.tensordot([-500, -300, 300, 600], weights, 1) * (1 - knobs) - 350 * knobs
    heights += plains * 40 * globe.noise(plains, 200, 6, 0.9, rng)
    heights += ridged * 50 * globe.noise(ridged, 200, 6, 0.8, rng)
    ridge_axis = directions(np.array(165), np.array(-15))
    heights += ridged * landscapes.ridges(globe, ridged, ridge_axis, rng)
    heights += dissected * 120 * globe.noise(dissected, 200, 6, 0.8, rng)
    heights += dissected * landscapes.valleys(globe, dissected > 0, rng)
    heights += cratered * 260 * globe.noise(cratered, 200, 6, 0.7, rng)
    bowls, of_highland = _craters(
        globe, cratered, _radii(22_000, LEAST_CARVED_KM / 2, 55, rng), rng
    )
    heights += cratered * bowls
    bowls, of_lowland = _craters(globe, lowland, _radii(90, 4, 12, rng), rng)
    heights += 0.3 * lowland * bowls
    hills = globe.stamp(knobs, rng.uniform(3, 6, 26_000), landscapes.knob, rng)
    heights += knobs * (hills + 50 * globe.noise(knobs, 100, 6, 0.7, rng))
    craters = np.concatenate([of_highland, of_lowland])
    return Planet(heights, weights.argmax(axis=0).astype(np.uint8), knobs > 0.5, craters)


def _craters(
    globe: Globe, where: np.ndarray, radii_km: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Their heights, and a row for each that is at least half as deep as it would be."""
    _, rows, columns = globe.strewn(len(radii_km), deepcopy(rng))
    lon, colatitude = (np.array([columns, rows]) + 0.5) * 180 / globe.rows
    listed = np.column_stack([lon, 90 - colatitude, 2 * radii_km])[where[rows, columns] > 0.5]
    return globe.stamp(where, radii_km, landscapes.crater, rng), listed


def _provinces(globe: Globe, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each unit's share of each pixel, and that of the knob field, which lies where three meet."""
    rough = Globe(globe.radius_km, ROUGH_ROWS)
    everywhere = np.ones((ROUGH_ROWS, 2 * ROUGH_ROWS), dtype=bool)
    rough_arcs = _arcs(rough, everywhere, deepcopy(rng)).reshape(-1, *everywhere.shape)
    nearest, second = np.sort(rough_arcs, axis=0)[:2]
    off_junction = _off_junction(rough_arcs)
    is_open = second - nearest < BLEND + 2 * ROUGH_SLACK
    is_open |= off_junction - off_junction.min() < 7 * ROUGH_SLACK

    # Only ground near a border needs the noise at every pixel.
    under = ((np.arange(2 * globe.rows) + 0.5) * ROUGH_ROWS / globe.rows).astype(int)
    under_pixels = np.ix_(under[: globe.rows], under)
    is_open = is_open[under_pixels]
    arcs = _arcs(globe, is_open, rng)
    shares = np.clip(1 - (arcs - arcs.min(axis=0)) / BLEND, 0, 1)
    weights = np.array([(arc == nearest)[under_pixels] for arc in rough_arcs], dtype=float)
    weights[:, is_open] = shares / shares.sum(axis=0)

    junction = tuple(np.argwhere(is_open)[_off_junction(arcs).argmin()])
    from_junction = np.arccos(np.clip(globe.points @ globe.points[junction], -1, 1))
    from_junction += 0.04 * globe.noise(from_junction < 0.7, 400, 100, 1.0, rng)
    knobs = np.clip(0.5 + (np.radians(KNOB_FIELD_RADIUS_DEG) - from_junction) / 0.02, 0, 1)
    return weights, knobs


def _arcs(globe: Globe, where: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How far some pixels lie from the heart of each province, by a wavering measure."""
    centres = directions(np.array([290, 75, 0, 185]), np.array([48, 35, -28, -35]))
    arcs = np.arccos(np.clip(centres @ globe.points[where].T, -1, 1))
    arcs -= np.array([0.0, -0.03, -0.12, 0.15])[:, None]
    for arc in arcs:
        arc += 0.09 * globe.noise(where, 1200, 150, 1.0, rng)[where]
    return arcs


def _off_junction(arcs: np.ndarray) -> np.ndarray:
    """It is least where the first three provinces meet."""
    return 3 * np.ptp(arcs[:3], axis=0) + arcs[2]


def _radii(count: int, least_km: float, most_km: float, rng: np.random.Generator) -> np.ndarray:
    """Crater radii, with the number above a radius falling as its square."""
    return least_km / np.sqrt(rng.uniform((least_km / most_km) ** 2, 1, count))
