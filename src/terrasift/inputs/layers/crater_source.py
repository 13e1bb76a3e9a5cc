"""The setting ``craters``."""

from dataclasses import dataclass
from pathlib import Path

from terrasift.inputs.layers.source import LayerSource
from terrasift.runtime.options import setting


@dataclass(frozen=True)
class CraterSource:
    """A catalogue that is complete down to ``least_km`` on the ground that it ``covers``."""

    path: str | None = setting("craters.path")
    least_km: float | None = setting("craters.least_km")
    covers: tuple[float, ...] | str | None = setting("craters.covers")
    size_field: str | None = setting("craters.size_field")
    units: str | None = setting("craters.units")

    @property
    def name(self) -> str:
        """Its file's."""
        return Path(self.path or "").name

    def as_layer(self) -> LayerSource:
        """A layer of points in one class of size, which keeps the sizes in the file's own unit."""
        assert self.path is not None
        return LayerSource(
            name="craters",
            path=self.path,
            size_field=self.size_field,
            bins=(0.0,),
            covers=self.covers,
            kind="points",
        )
