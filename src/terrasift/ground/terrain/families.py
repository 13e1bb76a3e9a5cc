"""The registry of feature families."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from terrasift.ground.terrain import depressions, drainage, landforms, relief, roughness, texture
from terrasift.ground.terrain.feature import Feature
from terrasift.ground.terrain.surface import Surfaces


@dataclass(frozen=True)
class Family:
    """Features that one function computes together."""

    features: tuple[Feature, ...]
    measure: Callable[[Surfaces], dict[str, np.ndarray]]


FAMILIES = {
    "drainage": Family(drainage.FEATURES, drainage.measure),
    "relief": Family(relief.FEATURES, relief.measure),
    "roughness": Family(roughness.FEATURES, roughness.measure),
    "depressions": Family(depressions.FEATURES, depressions.measure),
    "landforms": Family(landforms.FEATURES, landforms.measure),
    "texture": Family(texture.FEATURES, texture.measure),
}


def features_of(families: Iterable[str]) -> list[Feature]:
    """The features of these families, in the registry's order."""
    chosen = set(families)
    return [f for name, family in FAMILIES.items() if name in chosen for f in family.features]


def measure(sites: Surfaces, families: Iterable[str]) -> dict[str, np.ndarray]:
    """Every feature of these families, for each site."""
    return {
        name: values
        for family in families
        for name, values in FAMILIES[family].measure(sites).items()
    }
