"""One entry of the setting ``layers``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class LayerSource:
    """``covers`` is a box, a path, or None. ``bins`` are the lower edges of classes of size.

    ``band`` is no setting: each band of a raster becomes a layer.
    """

    name: str
    path: str
    size_field: str | None = None
    bins: tuple[float, ...] = ()
    covers: tuple[float, ...] | str | None = None
    units: str | None = None
    kind: str | None = None
    value_field: str | None = None
    band: int = 1

    @classmethod
    def of(cls, entry: dict[str, Any]) -> "LayerSource":
        """From the entry as the settings hold it."""
        given = {key: value for key, value in entry.items() if value is not None}
        given |= {key: tuple(value) for key, value in given.items() if isinstance(value, list)}
        return cls(**given)

    @property
    def files(self) -> list[Path]:
        """Those that it names."""
        return [Path(each) for each in (self.path, self.covers) if isinstance(each, str)]
