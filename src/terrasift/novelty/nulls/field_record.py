"""The random field from which the null planets of every test are made."""

from dataclasses import dataclass

import numpy as np

from terrasift.novelty.nulls.field import Field


@dataclass(frozen=True)
class NullField:
    """It has a column for each factor, and was fitted on ``fitted_share`` of the sites.

    Sites that have no neighbours have no factors, and no ``field``.
    """

    field: Field | None
    fitted_share: float

    def at(self, rows: np.ndarray, leading: int | None = None) -> Field | None:
        """The field of these sites, in all the factors or in the ``leading`` few."""
        if self.field is None:
            return None
        return self.field.among(rows).mixed(np.eye(len(self.field.axes))[:, :leading])
