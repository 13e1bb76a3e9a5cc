"""A synthetic catalogue for the demo planet, drawn from the production function of Mars."""

import numpy as np
import pandas as pd

from terrasift.ages.chronology import MARS
from terrasift.inputs.demo.planet import BODY, LEAST_CARVED_KM, UNITS, Planet

LEAST_KM, MOST_KM = 1.0, 110.0
AGES_GA = {"Ap": 0.9, "Hr": 3.5, "Nd": 3.8, "Nc": 4.0}
KNOB_FIELD_GA = 0.2
# Old ground has lost most of its small craters: a crater of 1 km survives with this chance.
SURVIVAL = {"Ap": 1.0, "Hr": 1.0, "Nd": 0.3, "Nc": 0.08}
SURVIVES_FROM_KM = 5.0
# The DEM's own craters are the large ones of these units. The others' are ghosts, with no relief.
CARVED = ("Ap", "Nc")


def demo_craters(planet: Planet, seed: int) -> pd.DataFrame:
    """Each terrain has an age of its own, and the knob field that the map omits is the youngest."""
    rng = np.random.default_rng([seed, 32])
    terrain = np.where(planet.unmapped, len(UNITS), planet.units)
    surfaces = [
        (AGES_GA[unit.symbol], SURVIVAL[unit.symbol], unit.symbol in CARVED) for unit in UNITS
    ]
    body_km2 = 4 * np.pi * (BODY.radius_m / 1000) ** 2
    parts = [planet.craters]
    for place, (age_ga, survival, is_carved) in enumerate([*surfaces, (KNOB_FIELD_GA, 1, True)]):
        edges = np.geomspace(LEAST_KM, LEAST_CARVED_KM if is_carved else MOST_KM, 200)
        lost = np.clip(1 - np.log(edges[:-1]) / np.log(SURVIVES_FROM_KM), 0, 1)
        made = -np.diff(MARS.share_above(edges)) * MARS.n1_at(age_ga) * body_km2
        size = np.repeat(np.arange(len(made)), rng.poisson(made * survival**lost))
        diameter_km = rng.uniform(edges[size], edges[size + 1])
        lon = rng.uniform(0, 360, len(size))
        lat = np.degrees(np.arcsin(rng.uniform(-1, 1, len(size))))
        rows, columns = (np.array([90 - lat, lon]) * len(terrain) / 180).astype(int)
        parts.append(np.column_stack([lon, lat, diameter_km])[terrain[rows, columns] == place])
    return pd.DataFrame(np.concatenate(parts).round(3), columns=["lon", "lat", "diameter_km"])
