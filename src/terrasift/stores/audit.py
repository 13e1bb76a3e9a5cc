"""The audit store: how each site, unit and contact of the map stands against the ground."""

from dataclasses import dataclass

import numpy as np

from terrasift.findings.audit.contact_lines import Trace
from terrasift.findings.audit.kinds import Kinds
from terrasift.findings.audit.prediction import Prediction
from terrasift.findings.audit.unit_distances import UnitDistances

LEAST_TESTED_SITES = 5


@dataclass(frozen=True)
class Mismatch:
    """A connected area that is mapped as one unit and looks like another, by legend place.

    ``heart`` is the row of its innermost site. ``probability`` is the mean over those of its sites
    that look like that unit. ``warnings`` are spaced keys.
    """

    sites: int
    heart: int
    mapped_as: int
    looks_like: int
    probability: float
    warnings: str
    place: str


@dataclass(frozen=True)
class Contact:
    """A traced contact, and the ``pairs`` of neighbouring sites across it, the first unit's first.

    The numbers are NaN if there are too few pairs to test it.
    """

    trace: Trace
    pairs: np.ndarray
    contrast: float
    p_value: float
    q_value: float


@dataclass(frozen=True)
class Audit:
    """Units are places in the legend. Those that are not ``audited`` measure NaN.

    By site, ``flagged`` marks a mismatch, ``areas`` numbers the listed ones from 1, and a kind of 0
    is none.
    """

    audited: np.ndarray
    prediction: Prediction
    flagged: np.ndarray
    areas: np.ndarray
    distances: UnitDistances
    kinds: Kinds
    mismatches: tuple[Mismatch, ...] = ()
    contacts: tuple[Contact, ...] = ()
    feature_names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def empty(cls, sites: int, units: int) -> "Audit":
        """With no unit audited."""
        none = np.zeros(sites, dtype=int)
        prediction = Prediction(none - 1, *np.full((2, sites), np.nan))
        distances = UnitDistances(*np.full((4, units, units), np.nan))
        kinds = Kinds.untried(none, units)
        return cls(
            audited=np.zeros(units, dtype=bool),
            prediction=prediction,
            flagged=none > 0,
            areas=none,
            distances=distances,
            kinds=kinds,
        )

    @property
    def nearest(self) -> np.ndarray:
        """Each unit's nearest other, or -1."""
        others = np.where(
            np.eye(len(self.audited)), np.inf, np.nan_to_num(self.distances.distance, nan=np.inf)
        )
        return np.array(
            [row.argmin() if np.isfinite(row).any() else -1 for row in others], dtype=int
        )

    def parts(self, codes: np.ndarray) -> np.ndarray:
        """By site, from 1: its kind or, in a unit of one kind, its half. 0 is none."""
        is_split = np.isin(codes, codes[self.kinds.kind > 1])
        return np.where(is_split, self.kinds.kind, self.kinds.halves)

    def recognised(self, codes: np.ndarray) -> np.ndarray:
        """By unit, the share of its sites that look like it. NaN if too little lies elsewhere."""
        tested, count = ~np.isnan(self.prediction.against_mapped), len(self.audited)
        right = np.bincount(codes[tested], (self.prediction.unit == codes)[tested], count)
        sizes = np.bincount(codes[tested], minlength=count)
        return right / np.where(sizes >= LEAST_TESTED_SITES, sizes, np.nan)
