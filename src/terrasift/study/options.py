"""The options of the steps that belong to no subject."""

from dataclasses import dataclass

from terrasift.runtime.options import setting


@dataclass(frozen=True)
class NoOptions:
    """For a step that only reshapes what earlier ones stored."""


@dataclass(frozen=True)
class DemoOptions:
    """For generating the synthetic planet."""

    seed: int = setting("seed")
