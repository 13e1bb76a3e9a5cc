"""What the page sends, checked against the stated limits before any of it is used."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from terrasift.errors import InputError

MOST_BYTES = 2**20
MOST_CORNERS = 20_000
MOST_LETTERS = 200


class RefusedError(InputError):
    """The request is wrong, so sending it again would not help."""


class Request:
    """The values of an action, or of an address. Each is asked for by its kind."""

    def __init__(self, values: object) -> None:
        if not isinstance(values, Mapping):
            raise RefusedError("The request must be a JSON object.")
        self._values: Mapping[str, Any] = values

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def text(self, name: str, most: int = MOST_LETTERS) -> str:
        """One that is left out is empty."""
        value = self._values.get(name, "")
        if not isinstance(value, str) or len(value) > most:
            raise RefusedError(f"The {name} must be text of at most {most:,} characters.")
        # SQLite ends text at a null, and cannot store half of a surrogate pair.
        if any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in value):
            raise RefusedError(f"The {name} has a character that cannot be stored.")
        return value

    def choice(self, name: str, among: Collection[str]) -> str:
        """One of some words."""
        if (value := self.text(name)) not in among:
            raise RefusedError(f"There is no {name} '{value}'.")
        return value

    def number(self, name: str, least: float, most: float) -> float:
        """Within these bounds."""
        try:
            value = float(self._values[name])
        except (KeyError, TypeError, ValueError, OverflowError):
            value = np.nan
        if not least <= value <= most:
            raise RefusedError(f"The {name} must be a number from {least:g} to {most:g}.")
        return value

    def places(self, least: int = 1) -> np.ndarray:
        """A row of longitude and latitude for each of its ``places``."""
        try:
            places = np.array(self._values["places"], dtype=float)
        except (KeyError, TypeError, ValueError, OverflowError):
            places = np.empty(0)
        if places.shape[1:] != (2,) or not (np.abs(places) <= (3600, 90)).all():
            raise RefusedError("The places must be pairs of longitude and latitude.")
        if not least <= len(places) <= MOST_CORNERS:
            raise RefusedError(f"This shape must have from {least} to {MOST_CORNERS:,} corners.")
        return places
