"""The options of dating."""

from dataclasses import dataclass

from terrasift.ground.options import LayerOptions, MapOptions
from terrasift.inputs.layers.crater_source import CraterSource
from terrasift.runtime.options import setting


@dataclass(frozen=True)
class AgeOptions:
    """For dating a study. ``layers`` tells whether the search for anomalies saw the craters."""

    craters: CraterSource
    geology: MapOptions
    layers: LayerOptions
    names: str | None = setting("names")
    p_value: float = setting("novelty.thresholds.p_value")
    seed: int = setting("seed")
