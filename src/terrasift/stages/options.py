"""Each stage's options. A stage sees no other setting, and reruns when one of its own changes."""

from dataclasses import dataclass

from terrasift.inputs.layers.source import LayerSource
from terrasift.runtime.options import setting


@dataclass(frozen=True)
class NoOptions:
    """For a step that only reshapes what earlier ones stored."""


@dataclass(frozen=True)
class DemoOptions:
    """For generating the synthetic planet."""

    seed: int = setting("seed")


@dataclass(frozen=True)
class FeatureOptions:
    """For measuring the terrain of sites."""

    families: tuple[str, ...] = setting("features.families")
    min_valid_share: float = setting("sites.min_valid_share")
    mask: str | None = setting("mask")


@dataclass(frozen=True)
class LayerOptions:
    """For measuring rasters and catalogues."""

    layers: tuple[LayerSource, ...] = setting("layers", LayerSource.of)


@dataclass(frozen=True)
class PlanOptions:
    """For laying out sites. ``default_size_km`` is that of the study's first run."""

    tiles: tuple[str, ...] = setting("resolved.tiles")
    default_size_km: float | None = setting("resolved.default_size_km")
    dem_crs: str | None = setting("dem_crs")
    region: tuple[float, float, float, float] | None = setting("region")
    size_km: float | None = setting("sites.size_km")
    places: str | None = setting("sites.path")
    mask: str | None = setting("mask")
    model: str | None = setting("clustering.model")
    families: tuple[str, ...] = setting("features.families")


@dataclass(frozen=True)
class ParcelOptions:
    """For cutting and measuring parcels."""

    size_km: float | None = setting("parcels.size_km")
    region: tuple[float, float, float, float] | None = setting("region")
    mask: str | None = setting("mask")
    layers: tuple[LayerSource, ...] = setting("layers", LayerSource.of)


@dataclass(frozen=True)
class MapOptions:
    """For reading the geologic map: the arguments of ``open_map``."""

    path: str | None = setting("geology.path")
    unit_field: str = setting("geology.unit_field")
    legend: str | None = setting("geology.legend")
    layer: str | None = setting("geology.layer")
    group_by: str | None = setting("geology.group_by")


@dataclass(frozen=True)
class UnitOptions:
    """For giving each site a unit."""

    geology: MapOptions
    min_share: float = setting("sites.min_unit_share")


@dataclass(frozen=True)
class SpaceOptions:
    """For building the space in which terrain is compared."""

    use: tuple[str, ...] = setting("features.use")
    mode: str = setting("features.scaling")
    spatial: bool = setting("clustering.spatial")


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


@dataclass(frozen=True)
class ThresholdOptions:
    """What each verdict asks for."""

    stability: float = setting("novelty.thresholds.stability")
    confirms: float = setting("novelty.thresholds.confirms")
    subdivides: float = setting("novelty.thresholds.subdivides")
    merges: float = setting("novelty.thresholds.merges")
    p_value: float = setting("novelty.thresholds.p_value")


@dataclass(frozen=True)
class VerdictOptions:
    """For comparing clusters with units, and testing them against chance."""

    thresholds: ThresholdOptions
    min_sites: int | None = setting("novelty.min_sites")
    max_units: int | None = setting("novelty.max_units")
    unit_model: str = setting("novelty.unit_model")
    replicates: int | None = setting("novelty.replicates")
    resamples: int = setting("novelty.resamples")
    power: bool = setting("novelty.power")
    seed: int = setting("seed")


@dataclass(frozen=True)
class AnomalyOptions:
    """For finding anomalies and unusual places, and naming where they are."""

    count: int = setting("anomalies.count")
    replicates: int | None = setting("novelty.replicates")
    p_value: float = setting("novelty.thresholds.p_value")
    power: bool = setting("novelty.power")
    names: str | None = setting("names")
    seed: int = setting("seed")


@dataclass(frozen=True)
class AuditOptions:
    """For predicting each parcel's unit from the rest of the map."""

    geology: MapOptions
    use: tuple[str, ...] = setting("features.use")
    names: str | None = setting("names")
    seed: int = setting("seed")


@dataclass(frozen=True)
class ContactOptions:
    """For testing the map's contacts."""

    geology: MapOptions
    seed: int = setting("seed")


@dataclass(frozen=True)
class KindOptions:
    """For comparing the map's units, and looking for kinds of terrain within each."""

    replicates: int | None = setting("novelty.replicates")
    p_value: float = setting("novelty.thresholds.p_value")
    seed: int = setting("seed")


@dataclass(frozen=True)
class ReportOptions:
    """For the report, which states how every stage was run."""

    features: FeatureOptions
    layers: LayerOptions
    units: UnitOptions
    space: SpaceOptions
    verdicts: VerdictOptions
    names: str | None = setting("names")
    relief_megapixels: float = setting("report.relief_megapixels")
    drainage: bool = setting("report.drainage")
