"""The options of verdicts and anomalies."""

from dataclasses import dataclass

from terrasift.runtime.options import setting


@dataclass(frozen=True)
class ThresholdOptions:
    """What each verdict asks for."""

    stability: float = setting("novelty.thresholds.stability")
    confirms: float = setting("novelty.thresholds.confirms")
    subdivides: float = setting("novelty.thresholds.subdivides")
    merges: float = setting("novelty.thresholds.merges")
    p_value: float = setting("novelty.thresholds.p_value")


@dataclass(frozen=True)
class VerdictOptions:
    """For comparing clusters with units, and testing them against chance."""

    thresholds: ThresholdOptions
    min_sites: int | None = setting("novelty.min_sites")
    max_units: int | None = setting("novelty.max_units")
    unit_model: str = setting("novelty.unit_model")
    replicates: int | None = setting("novelty.replicates")
    resamples: int = setting("novelty.resamples")
    power: bool = setting("novelty.power")
    seed: int = setting("seed")


@dataclass(frozen=True)
class AnomalyOptions:
    """For finding anomalies and unusual places, and naming where they are."""

    count: int = setting("anomalies.count")
    replicates: int | None = setting("novelty.replicates")
    p_value: float = setting("novelty.thresholds.p_value")
    power: bool = setting("novelty.power")
    names: str | None = setting("names")
    seed: int = setting("seed")
