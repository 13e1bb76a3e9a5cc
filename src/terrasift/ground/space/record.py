"""The one space in which sites are clustered, searched and compared."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from terrasift.ground.space.scaling import Scaling


@dataclass(frozen=True)
class Space:
    """By (site, feature): the ``scaled`` values, and the ``gaps`` where a layer has none.

    Where sites have ``neighbours``, the (features, factors) matrix gives the mixes that persist
    from one to the next. The ``leading`` few are clustered, or none if single sites are.
    """

    scaling: Scaling
    scaled: np.ndarray
    gaps: np.ndarray
    neighbours: np.ndarray
    factors: np.ndarray | None
    leading: int
    notes: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        """Of the features."""
        return tuple(self.scaling.names)

    @property
    def leading_factors(self) -> np.ndarray | None:
        """Their columns of the matrix."""
        return (
            self.factors[:, : self.leading] if self.factors is not None and self.leading else None
        )

    @property
    def x(self) -> np.ndarray:
        """The sites where they are clustered, and where every distance is measured."""
        return self.scaled if self.leading_factors is None else self.scaled @ self.leading_factors

    @property
    def persistent(self) -> np.ndarray:
        """The sites on all the factors, for searches: a small region makes only a faint one."""
        return self.scaled if self.factors is None else self.scaled @ self.factors

    def filled_by_unit(self, codes: np.ndarray) -> "Space":
        """With its unit's median in each of a layer's gaps, which so is unlike nothing."""
        if not self.gaps.any():
            return self
        known = pd.DataFrame(np.where(self.gaps, np.nan, self.scaled))
        filled = known.fillna(known.groupby(codes).transform("median")).to_numpy()
        return replace(self, scaled=np.where(np.isnan(filled), self.scaled, filled))
