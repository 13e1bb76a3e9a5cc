"""The map's legend, and the unit of each site."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from terrasift.inputs.maps.unit import Unit


@dataclass(frozen=True)
class Units:
    """By site: its place in ``legend`` or -1, and the shares that its unit and any unit cover.

    ``legend`` is sorted by symbol. ``listed`` are its places in the order in which they are shown.
    ``at_point`` is the unit at the very position of each listed place.
    """

    legend: tuple[Unit, ...]
    listed: np.ndarray
    codes: np.ndarray
    unit_share: np.ndarray
    mapped_share: np.ndarray
    notes: tuple[str, ...] = ()
    at_point: np.ndarray | None = None

    @classmethod
    def whole(cls, legend: list[Unit], codes: np.ndarray) -> "Units":
        """For sites that lie wholly in their unit, as the rows of a table do."""
        share = np.where(codes < 0, np.nan, 1.0)
        return cls(tuple(legend), np.arange(len(legend)), codes, share, share)

    @cached_property
    def sites(self) -> np.ndarray:
        """How many sites each unit has."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.legend))

    def symbols(self, codes: np.ndarray) -> np.ndarray:
        """The symbols of units by their place in the legend; empty for -1."""
        return np.array([*(unit.symbol for unit in self.legend), ""], dtype=object)[codes]
