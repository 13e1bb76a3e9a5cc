"""The kinds of flaw, and the record of where a study has them."""

from dataclasses import dataclass
from enum import IntFlag

import numpy as np


class Flaw(IntFlag):
    """A ``STEP`` is a glaring seam inside one file. Any other ``SEAM`` is levelled or slight."""

    SEAM = 1
    STEP = 2
    INTERPOLATED = 4
    FLAT = 8


FILLED = Flaw.INTERPOLATED | Flaw.FLAT
# Those for which a site is left out.
FLAWED_GROUND = {
    Flaw.FLAT: "dead-flat ground, such as a lake or a filled gap",
    Flaw.INTERPOLATED: "ground that was interpolated, not measured",
    Flaw.STEP: "a sharp step inside one file, such as a seam between its sources",
}


@dataclass(frozen=True)
class LeftOut:
    """Sites, by id, that are no part of a study, each because of one ``flaw``."""

    ids: np.ndarray
    lon: np.ndarray
    lat: np.ndarray
    flaw: np.ndarray


@dataclass(frozen=True)
class Flaws:
    """The sum of the flaws that each of a study's sites ``touches``, and the sites left out."""

    touches: np.ndarray
    left_out: LeftOut
