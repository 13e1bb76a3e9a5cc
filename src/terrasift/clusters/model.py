"""A fitted scaling and fitted clusters, which can be given to new ground."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import chdtri, softmax

from terrasift.clusters.methods import Rule, assign
from terrasift.clusters.mixture import VARIANCE_FLOOR, Mixture
from terrasift.clusters.procedure import Rows
from terrasift.clusters.steadying import Steadying
from terrasift.errors import InputError
from terrasift.ground.sites.survey import Scale
from terrasift.ground.space.scaling import Scaling
from terrasift.ground.terrain.fine_texture import FineTexture

RESOLUTION_TOLERANCE = 0.05


@dataclass(frozen=True)
class Reach:
    """Each cluster's ellipsoid: it holds all the cluster's sites, and 99.99% of its Gaussian."""

    typical: np.ndarray
    whitener: np.ndarray
    reach: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, labels: np.ndarray) -> "Reach":
        """For labels from 1."""
        d, found = x.shape[1], []
        for number in range(1, labels.max() + 1):
            mean = x[labels == number].mean(axis=0)
            offsets = x[labels == number] - mean
            covariance = offsets.T @ offsets / len(offsets) + VARIANCE_FLOOR * np.diag(
                x.var(axis=0)
            )
            white = np.linalg.inv(np.linalg.cholesky(covariance)).T
            farthest = np.linalg.norm(offsets @ white, axis=1).max()
            found.append((mean, white, np.fmax(1.001 * farthest, np.sqrt(chdtri(d, 1e-4)))))
        return cls(*map(np.array, zip(*found, strict=True)))

    def holds(self, x: np.ndarray) -> np.ndarray:
        """Which rows lie in some cluster's ellipsoid."""
        each = zip(self.typical, self.whitener, self.reach, strict=True)
        return np.any(
            [np.linalg.norm((x - m) @ w, axis=1) <= reach for m, w, reach in each], axis=0
        )


@dataclass(frozen=True)
class Model:
    """``numbers`` is the cluster of each of the rule's components. A table has no ``scale``.

    With ``factors``, the rule is for segments of ``segment_sites`` sites, in that mix of features.
    They were cut with ``steadying``, or else once.
    ``layers`` has each feature's layer, which is empty for topography. Of the ground that it was
    fitted on it keeps each cluster's description, each feature's 101 ``percentiles``, and the DEM's
    fine ``texture``. A model of format 1 has none of these.
    """

    scaling: Scaling
    rule: Rule
    numbers: np.ndarray
    reach: Reach
    method: str
    k: int
    guidance: float
    body: str
    scale: Scale | None
    synthetic: bool
    factors: np.ndarray | None = None
    segment_sites: float = 1.0
    steadying: Steadying | None = None
    layers: tuple[str, ...] = ()
    descriptions: tuple[str, ...] = ()
    percentiles: dict[str, np.ndarray] = field(default_factory=dict)
    texture: FineTexture | None = None

    def space(self, x: np.ndarray) -> np.ndarray:
        """Scaled features in the space where the rule was fitted."""
        return x if self.factors is None else x @ self.factors

    def predict(self, x: np.ndarray, rows: Rows) -> np.ndarray:
        """The cluster of each scaled site's row, or 0 for a site beyond every cluster's reach."""
        return np.where(
            self.reach.holds(x), self.numbers[assign(self.rule, rows.x)][rows.of_site], 0
        )

    def predict_alone(self, x: np.ndarray) -> np.ndarray:
        """The same for sites that no segment holds, by how each cluster's own sites scatter."""
        return np.where(self.reach.holds(x), self._log_densities(x).argmax(axis=0) + 1, 0)

    def membership(self, x: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """How likely each scaled site, taken alone, is to be of its own cluster. NaN for none."""
        if not x.size:
            return np.ones(len(x))
        shares = softmax(self._log_densities(x), axis=0)
        return np.where(labels > 0, shares[labels - 1, np.arange(len(x))], np.nan)

    def _log_densities(self, x: np.ndarray) -> np.ndarray:
        """Each cluster's sites are read as a Gaussian, and all clusters as equally common."""
        turn = np.eye(x.shape[1]) if self.factors is None else self.factors
        roots = np.linalg.inv(self.reach.whitener) @ turn
        shapes = self.reach.typical @ turn, roots.transpose(0, 2, 1) @ roots
        return Mixture(np.ones(len(roots)), *shapes, "full").log_joint(x @ turn)

    def checked_scale(self, path: str, size_km: float | None, pixel_m: float) -> Scale:
        """Its scale, unless the new features would be measured at another."""
        if self.scale is None:
            raise InputError(
                f"{path}: was fitted on a table. Give a model that a run on a DEM wrote."
            )
        if size_km and size_km != self.scale.size_km:
            raise InputError(
                f"{path}: was fitted with another site size, {self.scale.size_km:g} km and not "
                f"{size_km:g}. Remove sites.size_km, or fit a new model."
            )
        if abs(pixel_m / self.scale.pixel_m - 1) > RESOLUTION_TOLERANCE:
            raise InputError(
                f"{path}: was fitted at another resolution, {self.scale.pixel_m:,.0f} m pixels and "
                f"not {pixel_m:,.0f} m. Give tiles of that resolution, or fit a new model."
            )
        return self.scale

    def check_features(self, path: str, names: list[str], with_layers: bool = True) -> None:
        """Refuse if it needs features other than ``names``."""
        layer_of = dict(zip(self.scaling.names, self.layers, strict=False))
        missing = [name for name in self.scaling.names if name not in names]
        if terrain := [name for name in missing if not layer_of.get(name)]:
            raise InputError(
                f"{path}: was fitted on another feature set, and needs {', '.join(terrain)}. "
                "Give it the same features (features.families), or fit a new model."
            )
        if missing and with_layers:
            layers = dict.fromkeys(layer_of[name] for name in missing)
            raise InputError(
                f"{path}: needs the layers {', '.join(layers)}, for {', '.join(missing)}. "
                "List them under layers, with the same names and bins."
            )
