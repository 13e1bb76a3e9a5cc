"""What is recorded about a feature."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Feature:
    """A feature's column name, units and meaning.

    ``transform`` is applied before clustering: ``log`` for skewed positive values, ``share`` for
    parts of a whole, ``root`` for counts. ``core`` features are the ones clustered by default,
    where segments and anomalies add the ``texture`` ones and drop the ``regional``, which are of
    the surroundings. ``layer`` is empty for topography.
    """

    name: str
    units: str
    description: str
    transform: Literal["none", "log", "share", "root"] = "none"
    core: bool = False
    texture: bool = False
    regional: bool = False
    layer: str = ""
