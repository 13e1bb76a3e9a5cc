"""Cluster a planet's terrain and compare each cluster with its geologic map.

The public Python interface is what ``__all__`` lists. Every module is internal.
"""

from typing import TYPE_CHECKING, Any

from terrasift.errors import InputError

if TYPE_CHECKING:
    from terrasift.api import Assessment, assess

__all__ = ["Assessment", "InputError", "assess"]


def __getattr__(name: str) -> Any:
    # Every job imports this package, and most have no need of scikit-learn.
    if name not in __all__:
        raise AttributeError(f"module 'terrasift' has no attribute '{name}'")
    from terrasift import api

    return getattr(api, name)
