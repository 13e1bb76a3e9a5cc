"""Regions that are unlike their unit, and sites that are unlike all others."""

from dataclasses import dataclass

import numpy as np

from terrasift.novelty.standing import FLAWS


@dataclass(frozen=True)
class Anomaly:
    """Units are places in the legend, or -1. ``heart`` is the row of its innermost site.

    Its ``distance`` and, by feature, its ``differences`` in standard deviations are from the rest
    of the units that it is ``compared_with``, or with none from its surroundings. If it
    ``is_slope``, what only follows from its tilt is no difference. ``other_distance`` is from the
    unit that it ``looks_like``. ``warnings`` are spaced keys. Its name and its shares of the units
    are those of its outline.
    """

    sites: int
    heart: int
    compared_with: tuple[int, ...]
    looks_like: int
    distance: float
    other_distance: float
    score: float
    p_value: float
    p_low: float
    p_high: float
    null_planets: int
    significant: bool
    differences: np.ndarray
    is_slope: bool
    warnings: str

    @property
    def follows_flaw(self) -> bool:
        """Whether it follows a flaw of the DEM, and so is no finding."""
        return not set(self.warnings.split()).isdisjoint(FLAWS)


@dataclass(frozen=True)
class UnusualPlace:
    """One site, by its row, with its features as z-scores."""

    row: int
    differences: np.ndarray
    place: str


@dataclass(frozen=True)
class Yardsticks:
    """What to set an anomaly's distance beside, and how the search fared on other planets.

    The first two are the 5th, 50th and 95th percentiles of the distances between units that touch
    and of the null planets' best regions. ``faintest_sd`` is None if it was not measured, and NaN
    if every patch of ``planted_sites`` was missed.
    """

    between_units: np.ndarray
    by_chance: np.ndarray
    lumpiness: float
    faintest_sd: float | None
    planted_sites: int


@dataclass(frozen=True)
class Anomalies:
    """``labels`` count from 1, and are 0 outside all. Without ``yardsticks`` none was sought."""

    labels: np.ndarray
    unusualness: np.ndarray
    unusual: tuple[UnusualPlace, ...]
    feature_names: tuple[str, ...]
    regions: tuple[Anomaly, ...] = ()
    yardsticks: Yardsticks | None = None
    notes: tuple[str, ...] = ()
