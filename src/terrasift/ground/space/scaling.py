"""From features in physical units to the space in which sites are clustered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from terrasift.ground.terrain.feature import Feature

# Added before a logarithm, as a share of the median, so that zeros stay near the other values.
LOG_OFFSET_SHARE = 0.05


@dataclass(frozen=True)
class Scaling:
    """For each feature: transform, subtract ``centre``, divide by ``spread``.

    A value that is undefined takes ``fill``, the feature's mean.
    """

    names: list[str]
    transforms: list[str]
    offset: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    fill: np.ndarray

    def apply(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        """An array of (sites, features) in float64."""
        scaled = np.empty((len(next(iter(features.values()))), len(self.names)))
        for i, (name, transform) in enumerate(zip(self.names, self.transforms, strict=True)):
            values = _transform(features[name].astype(float), transform, self.offset[i])
            scaled[:, i] = np.where(np.isnan(values), self.fill[i], values)
        return (scaled - self.centre) / self.spread


def fit_scaling(
    features: Mapping[str, np.ndarray], about: Mapping[str, Feature], use: Sequence[str], mode: str
) -> tuple[Scaling, list[str]]:
    """Scale the features in ``use``, or else the default ones. Also returns notes for the reader.

    Constant and duplicate features are left out: they carry nothing, and make mixtures singular.
    """
    names = use or [name for name in features if about[name].core]
    kept: dict[str, np.ndarray] = {}
    transforms, numbers, constant, notes = [], [], [], []
    for name in names:
        raw = features[name].astype(float)
        known = ~np.isnan(raw)
        if not known.any() or np.ptp(raw[known]) <= 1e-12 * np.abs(raw[known]).max():
            constant.append(name)
            continue
        transform = "none" if mode == "none" else about[name].transform
        offset = LOG_OFFSET_SHARE * float(np.median(raw[raw > 0])) if transform == "log" else 0.0
        values = _transform(raw, transform, offset)
        mean, spread = values[known].mean(), values[known].std()
        scores = np.where(known, values - mean, 0)
        scores /= np.linalg.norm(scores)
        twin = next((other for other in kept if abs(kept[other] @ scores) > 1 - 1e-10), None)
        if twin is not None:
            notes.append(f"The feature {name} duplicates {twin}, so it was not clustered.")
            continue
        if not known.all():
            what = f"layer {about[name].layer}" if about[name].layer else f"feature {name}"
            notes.append(
                f"The {what} has no value at {(~known).sum():,} of {len(raw):,} sites; "
                "its mean stands in for them."
            )
        kept[name] = scores
        transforms.append(transform)
        numbers.append((offset, *((0, 1) if mode == "none" else (mean, spread)), mean))
    if constant:
        notes.append(f"These features do not vary and were not clustered: {', '.join(constant)}.")
    scaling = Scaling(list(kept), list(transforms), *np.reshape(numbers, (-1, 4)).T)
    return scaling, [*dict.fromkeys(notes)]


def _transform(values: np.ndarray, transform: str, offset: float) -> np.ndarray:
    if transform == "log":
        return np.log(np.maximum(values, 0) + offset)
    if transform == "root":
        return np.sqrt(np.maximum(values, 0))
    if transform == "share":
        return np.arcsin(np.sqrt(np.clip(values, 0, 1)))
    return values
