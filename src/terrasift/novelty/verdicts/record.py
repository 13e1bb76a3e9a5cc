"""How each cluster stands against the units, and against chance."""

from dataclasses import dataclass, fields

import numpy as np

from terrasift.novelty.comparison import Comparison


@dataclass(frozen=True)
class Evidence:
    """By cluster, as novelty.csv has it. Each is NaN where it cannot be had, as without a map."""

    stability: np.ndarray
    stability_error: np.ndarray
    blocks: np.ndarray
    p_value: np.ndarray
    p_low: np.ndarray
    p_high: np.ndarray
    null_planets: np.ndarray
    gap_sd: np.ndarray
    chance_gap_sd: np.ndarray
    distance_low: np.ndarray
    distance_high: np.ndarray
    noise_floor: np.ndarray

    @classmethod
    def unknown(cls, count: int) -> "Evidence":
        """For so many clusters."""
        return cls(*np.full((len(fields(cls)), count), np.nan))


@dataclass(frozen=True)
class Power:
    """The smallest share of the sites that was found when planted at each separation, or NaN."""

    separation_sd: np.ndarray
    smallest_share: np.ndarray


@dataclass(frozen=True)
class Verdicts:
    """Arrays have a row for each of ``numbers``: the clusters that have a site.

    ``counted_sites`` leaves out listed places that overlap others.
    ``differences`` have a column for each of ``feature_names``. ``warnings`` are spaced keys.
    """

    numbers: np.ndarray
    comparison: Comparison
    counted_sites: np.ndarray
    evidence: Evidence
    verdict: np.ndarray
    distinct: np.ndarray
    silhouette: np.ndarray
    warnings: np.ndarray
    feature_names: tuple[str, ...]
    differences: np.ndarray
    power: Power | None
    smallest_group: int
    smallest_unit: int
    block_count: int
    correlated: bool
    notes: tuple[str, ...]
