"""The likeness store: what the report's map needs to search as ``terrasift similar`` does."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Likeness:
    """Each site's place on the axes of a search: (sites, axes)."""

    z: np.ndarray
