"""Cluster a planet's terrain and compare each cluster with its geologic map.

The public Python interface is what ``__all__`` lists. Every module is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from terrasift.errors import InputError

if TYPE_CHECKING:
    from terrasift.api.heights import terrain_features
    from terrasift.api.studies import Study, open_study, run
    from terrasift.api.tables import Assessment, assess

__all__ = ["Assessment", "InputError", "Study", "assess", "open_study", "run", "terrain_features"]
_MODULES = {"Assessment": "tables", "assess": "tables", "terrain_features": "heights"}


def __getattr__(name: str) -> Any:
    # Every job imports this package, and most have no need of scikit-learn.
    if name not in __all__:
        raise AttributeError(f"module 'terrasift' has no attribute '{name}'")
    return getattr(import_module(f"terrasift.api.{_MODULES.get(name, 'studies')}"), name)


def __dir__() -> list[str]:
    return __all__
