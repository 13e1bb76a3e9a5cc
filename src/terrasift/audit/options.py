"""The options of the audit."""

from dataclasses import dataclass

from terrasift.ground.options import MapOptions
from terrasift.runtime.options import setting


@dataclass(frozen=True)
class AuditOptions:
    """For predicting each parcel's unit from the rest of the map."""

    geology: MapOptions
    use: tuple[str, ...] = setting("features.use")
    seed: int = setting("seed")


@dataclass(frozen=True)
class ContactOptions:
    """For testing the map's contacts."""

    geology: MapOptions
    p_value: float = setting("novelty.thresholds.p_value")
    seed: int = setting("seed")


@dataclass(frozen=True)
class KindOptions:
    """For comparing the map's units, and looking for kinds of terrain within each."""

    replicates: int | None = setting("novelty.replicates")
    p_value: float = setting("novelty.thresholds.p_value")
    seed: int = setting("seed")
