"""The options of measuring the ground."""

from dataclasses import dataclass

from terrasift.inputs.layers.source import LayerSource
from terrasift.runtime.options import setting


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
