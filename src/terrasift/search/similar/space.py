"""Where a search sees the ground: a few axes through many descriptors."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

AXES = 32
# The descriptors' covariance is shrunk toward this many times the identity.
SHRINKAGE = 30
MOST_FITTED = 40_000


@dataclass(frozen=True)
class Ground:
    """Some parcels or sites: their place on each axis, and their standardised ``ruggedness``."""

    z: np.ndarray
    ruggedness: np.ndarray

    def __len__(self) -> int:
        return len(self.z)

    def __getitem__(self, rows: np.ndarray | slice) -> "Ground":
        return Ground(self.z[rows], self.ruggedness[rows])

    def averaged(self, weights: csr_array) -> "Ground":
        """The mean of each row of ``weights``."""
        return Ground(weights @ self.z, weights @ self.ruggedness)


def on_axes(own: np.ndarray, of_sites: np.ndarray, shares: csr_array) -> np.ndarray:
    """Each parcel on the principal axes of its ``own`` descriptors and those of its sites.

    ``shares`` is (parcels, sites). What the descriptors say twice is partly discounted.
    """
    some = slice(None, None, len(own) // MOST_FITTED + 1)
    sample = np.hstack([own[some], shares[some] @ of_sites], dtype=float)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(sample.T)))
    axes = (axes / np.sqrt(variances / SHRINKAGE + 1))[:, -AXES:].astype(np.float32)
    z = own @ axes[: own.shape[1]]
    z += shares @ (of_sites @ axes[own.shape[1] :])
    z -= sample.mean(axis=0) @ axes
    return z
