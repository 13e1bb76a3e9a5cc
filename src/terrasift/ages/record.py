"""How old each cluster, anomaly and unit is, by its craters."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Fit:
    """The craters of ``from_km`` and more, and under ``to_km``, on some ground, and their age.

    With too few there is only ``high_ga``, a bound. So there is if the count ``is_inflated`` by
    craters that are the ground's own outcrops. With no chronology all the ages are NaN.
    """

    from_km: float
    to_km: float
    craters: int
    area_km2: float
    age_ga: float
    low_ga: float
    high_ga: float
    is_inflated: bool = False

    @property
    def is_bound(self) -> bool:
        """Whether only its greatest age is known."""
        return bool(np.isnan(self.age_ga) and not np.isnan(self.high_ga))

    @property
    def density(self) -> float:
        """Per million km²."""
        return 1e6 * self.craters / self.area_km2


@dataclass(frozen=True)
class Witness:
    """Craters too small to shape the DEM, on a region and on the same unit round it.

    ``ratio`` is of their densities. ``q_value`` allows for all the regions that were tested.
    ``ring_cautions`` are the spaced keys of what may have erased the ring's craters.
    """

    craters: int
    ring_craters: int
    ratio: float
    p_value: float
    copies: int
    q_value: float = np.nan
    ring_cautions: str = ""


@dataclass(frozen=True)
class Dated:
    """A cluster or an anomaly by its ``number``, or a unit by its code.

    ``area_km2`` is the ``covered_share`` of it that the catalogue covers, and ``diameters_km``, in
    order, are of the craters centred there. There is no ``fit`` if that is no ground. ``smaller``
    and ``larger`` are the craters outside the fit, where they disagree with it. ``extremes`` are
    its youngest and its oldest quarter, if it is of several ages. ``cautions`` are spaced keys.
    An anomaly or a distinct cluster ``is_heard``, and has a ``witness`` if it could be tested.
    """

    of: str
    number: int
    name: str
    area_km2: float
    covered_share: float
    diameters_km: np.ndarray
    fit: Fit | None = None
    smaller: Fit | None = None
    larger: Fit | None = None
    extremes: tuple[Fit, ...] = ()
    cautions: str = ""
    is_heard: bool = False
    witness: Witness | None = None

    @property
    def file_stem(self) -> str:
        """That of its page. A unit's symbol may be no name for a file."""
        return f"{self.of}-{self.number + (self.of == 'unit')}"


@dataclass(frozen=True)
class Outcrop:
    """A connected part of a unit that is clearly older or younger than the ``rest`` of it."""

    unit: int
    lon: float
    lat: float
    place: str
    fit: Fit
    rest: Fit
    q_value: float
    cautions: str

    @property
    def is_older(self) -> bool:
        """Whether it has more craters for its area."""
        return self.fit.density > self.rest.density


@dataclass(frozen=True)
class Ages:
    """``body`` names the chronology, and is empty if there is none. ``whole`` is all the ground.

    Only craters under ``witness_km`` bear witness. ``no_witness`` says why none do, or is empty.
    ``level`` is the p-value and the false discovery rate at which a difference is significant.
    """

    catalogue: str
    body: str
    least_km: float
    is_least_given: bool
    is_ground_given: bool
    whole: Dated
    dated: tuple[Dated, ...]
    notes: tuple[str, ...]
    outcrops: tuple[Outcrop, ...] = ()
    outcrops_tested: int = 0
    witness_km: float = np.nan
    no_witness: str = ""
    level: float = 0.05

    def of_kind(self, of: str) -> list[Dated]:
        """The clusters, the anomalies or the units."""
        return [each for each in self.dated if each.of == of]

    def find(self, of: str, number: int) -> Dated | None:
        """None for one that has no ground."""
        return next((each for each in self.of_kind(of) if each.number == number), None)


def oldest_first(dated: list[Dated]) -> list[Dated]:
    """By age, or else by the density of their craters.

    One with only a bound is left out, unless that makes it younger than all that have an age.
    """
    fitted = [(each.fit, each) for each in dated if each.fit]
    youngest_ga = min((fit.age_ga for fit, _ in fitted if not fit.is_bound), default=0)
    ordered = [(fit, d) for fit, d in fitted if not fit.is_bound or fit.high_ga < youngest_ga]
    ordered.sort(key=lambda pair: (np.nan_to_num(pair[0].age_ga), pair[0].density), reverse=True)
    return [each for _, each in ordered]
