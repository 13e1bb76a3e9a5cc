"""The options of the report."""

from dataclasses import dataclass

from terrasift.ground.options import FeatureOptions, LayerOptions, SpaceOptions, UnitOptions
from terrasift.novelty.options import VerdictOptions
from terrasift.runtime.options import setting


@dataclass(frozen=True)
class OutlineOptions:
    """For naming what is outlined."""

    names: str | None = setting("names")


@dataclass(frozen=True)
class ReportOptions:
    """For the report, which states how every stage was run."""

    features: FeatureOptions
    layers: LayerOptions
    units: UnitOptions
    space: SpaceOptions
    verdicts: VerdictOptions
    names: str | None = setting("names")
    images: tuple[str, ...] = setting("images")
    relief_megapixels: float = setting("report.relief_megapixels")
    drainage: bool = setting("report.drainage")
