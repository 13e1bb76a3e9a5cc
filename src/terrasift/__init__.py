"""Cluster a planet's terrain and compare each cluster with its geologic map.

The public Python interface is what ``__all__`` lists. Every module is internal.
"""

from terrasift.errors import InputError

__all__ = ["InputError"]
