"""How each parcel, unit and contact of the map stands against the ground."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from terrasift.audit.contacts.tracing import Trace
from terrasift.audit.kinds import Kinds
from terrasift.audit.prediction import Prediction
from terrasift.audit.unit_distances import UnitDistances
from terrasift.ground.parcels.runs import Runs

# Not a setting: with its 99 copies, a stretch could pass no much stricter test.
STRETCH_LEVEL = 0.05
SUPPORT = ("supported", "unsupported", "untested")
SUPPORTED, UNSUPPORTED, UNTESTED = range(len(SUPPORT))
# A contact that passes shows only weakly if less than this share of its tested length does.
CLEAR_SHARE = 0.5


class Answer(StrEnum):
    """Whether the ground shows a contact."""

    YES = "yes"
    WEAKLY = "weakly"
    NO = "no"
    UNTESTED = "untested"


@dataclass(frozen=True)
class Mismatch:
    """A connected area that is mapped as one unit and looks like another, by legend place.

    ``rows`` are its sites, and ``lon`` and ``lat`` a point deep in it. ``probability`` is the mean
    over its area. ``warnings`` are spaced keys.
    """

    rows: np.ndarray
    lon: float
    lat: float
    mapped_as: int
    looks_like: int
    probability: float
    warnings: str


@dataclass(frozen=True)
class Contact:
    """A traced contact, and the ``pairs`` of sites that steps across it join, first unit first.

    Each line of the ``trace`` is a stretch. The numbers of what is too short to test are NaN.
    It ``passes`` if, as a whole, its q-value is within the study's level.
    """

    trace: Trace
    pairs: np.ndarray
    contrast: float
    p_value: float
    q_value: float
    passes: bool
    stretch_km: np.ndarray
    stretch_p_values: np.ndarray

    @property
    def support(self) -> np.ndarray:
        """For each stretch, its place in ``SUPPORT``.

        One stretch in twenty beats its copies by chance, so it counts only if its contact passes.
        """
        is_supported = (self.stretch_p_values <= STRETCH_LEVEL) & self.passes
        is_untested = np.isnan(self.stretch_p_values)
        return np.select([is_supported, is_untested], [SUPPORTED, UNTESTED], UNSUPPORTED)

    @property
    def tested_km(self) -> float:
        """The length in stretches that are long enough to test by themselves."""
        return float(self.stretch_km[self.support != UNTESTED].sum())

    @property
    def supported_km(self) -> float:
        """The length across which the ground changes more than chance gives."""
        return float(self.stretch_km[self.support == SUPPORTED].sum())

    @property
    def answer(self) -> Answer:
        """The whole line decides. Its stretches can only tell a clear contact from a weak one."""
        if np.isnan(self.q_value):
            return Answer.UNTESTED
        if not self.passes:
            return Answer.NO
        return Answer.YES if self.supported_km >= CLEAR_SHARE * self.tested_km else Answer.WEAKLY


@dataclass(frozen=True)
class Contacts:
    """All that were tested."""

    each: tuple[Contact, ...]


@dataclass(frozen=True)
class Audit:
    """Units are places in the legend. Only ``audited`` ones have the sites for distances and kinds.

    By parcel: the unit that is ``mapped`` on half of it or more, that unit's ``mapped_share``, and
    the listed mismatch, from 1, in ``areas``. ``overlaps`` sets what is mapped against what it
    looks like, and is the source of every statement by area. A kind of 0 is untested.
    ``cover`` has the ``share`` of each ``parcel`` that each ``unit`` is mapped on.
    Where parcels were cut, ``looks_like`` gives that unit at any point.
    """

    audited: np.ndarray
    by_parcel: Prediction
    by_site: Prediction
    mapped: np.ndarray
    mapped_share: np.ndarray
    areas: np.ndarray
    overlaps: pd.DataFrame
    cover: pd.DataFrame
    distances: UnitDistances
    kinds: Kinds
    looks_like: Runs | None = None
    mismatches: tuple[Mismatch, ...] = ()
    contacts: tuple[Contact, ...] = ()
    feature_names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def empty(cls, sites: int, parcels: int, units: int) -> "Audit":
        """With no unit audited."""
        none = np.zeros(sites, dtype=int)
        distances = UnitDistances(*np.full((4, units, units), np.nan))
        kinds = Kinds.untried(none, units)
        return cls(
            audited=np.zeros(units, dtype=bool),
            by_parcel=Prediction.of_nothing(parcels),
            by_site=Prediction.of_nothing(sites),
            mapped=np.full(parcels, -1),
            mapped_share=np.zeros(parcels),
            areas=np.zeros(parcels, dtype=int),
            overlaps=pd.DataFrame(
                {"unit": none[:0], "looks_like": none[:0]}
                | dict.fromkeys(("area", "tested", "flagged"), np.empty(0))
            ),
            cover=pd.DataFrame({"parcel": none[:0], "unit": none[:0], "share": np.empty(0)}),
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

    @property
    def unit_shares(self) -> csr_array:
        """The ``cover``, as (parcels, units)."""
        share, *places = (self.cover[name].to_numpy() for name in ("share", "parcel", "unit"))
        return csr_array((share, tuple(places)), (len(self.mapped), len(self.audited)))

    @property
    def site_areas(self) -> np.ndarray:
        """The listed mismatch of each site, from 1, or 0."""
        areas = np.zeros(len(self.by_site.unit), dtype=int)
        for number, mismatch in enumerate(self.mismatches, 1):
            areas[mismatch.rows] = number
        return areas

    def parts(self, codes: np.ndarray) -> np.ndarray:
        """By site, from 1: its kind or, in a unit of one kind, its half. 0 is none."""
        is_split = np.isin(codes, codes[self.kinds.kind > 1])
        return np.where(is_split, self.kinds.kind, self.kinds.halves)

    def by_unit(self, areas: pd.Series) -> np.ndarray:
        """The sum for each unit of a value of the rows of ``overlaps``."""
        return np.bincount(self.overlaps["unit"], areas, len(self.audited)).astype(float)

    @property
    def unit_km2(self) -> np.ndarray:
        """The area of each unit within the study."""
        return self.by_unit(self.overlaps["area"])

    @property
    def is_learnt(self) -> np.ndarray:
        """Whether most of each unit could be recognised from the rest of it."""
        return 2 * self.by_unit(self.overlaps["tested"]) > self.unit_km2

    def recognised(self, codes: np.ndarray) -> np.ndarray:
        """By unit, the share of its sites that look like it. NaN for a unit that is not learnt."""
        count, is_mapped = len(self.audited), codes >= 0
        right = np.bincount(codes[is_mapped], (self.by_site.unit == codes)[is_mapped], count)
        sizes = np.bincount(codes[is_mapped], minlength=count)
        return right / np.where(self.is_learnt & (sizes > 0), sizes, np.nan)

    @property
    def taken_for(self) -> pd.DataFrame:
        """The ``overlaps`` that look like some unit, with each one's ``share`` of its own unit."""
        shares = self.overlaps["area"] / self.unit_km2[self.overlaps["unit"]]
        table = self.overlaps.assign(share=shares).query("looks_like >= 0")
        return table.sort_values("share", ascending=False, kind="stable")
