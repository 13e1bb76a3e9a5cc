"""The options of what pages share."""

from dataclasses import dataclass

from terrasift.runtime.options import setting


@dataclass(frozen=True)
class ReliefOptions:
    """For the relief."""

    megapixels: float = setting("report.relief_megapixels")


@dataclass(frozen=True)
class ImageOptions:
    """For the images on the map."""

    paths: tuple[str, ...] = setting("images")
    megapixels: float = setting("report.relief_megapixels")
