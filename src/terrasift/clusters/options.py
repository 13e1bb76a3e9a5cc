"""The options of clustering."""

from dataclasses import dataclass

from terrasift.runtime.options import setting


@dataclass(frozen=True)
class ClusterOptions:
    """For fitting, scoring and choosing clusters."""

    segment_km: float | None = setting("segments.size_km")
    methods: tuple[str, ...] | None = setting("clustering.methods")
    k: tuple[int, ...] = setting("clustering.k")
    chosen_method: str | None = setting("clustering.choose.method")
    chosen_k: int | None = setting("clustering.choose.k")
    model: str | None = setting("clustering.model")
    guidance: float = setting("clustering.guidance")
    indexes: tuple[str, ...] = setting("clustering.indexes")
    covariance: str = setting("clustering.covariance")
    max_fit_sites: int = setting("clustering.max_fit_sites")
    seed: int = setting("seed")
