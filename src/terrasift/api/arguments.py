"""Checking the types of what the public functions are given."""

import os
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from terrasift.errors import InputError


def wrong_type(name: str, value: Any, wanted: str) -> InputError:
    """The error for the argument ``name``."""
    shown = repr(value) if isinstance(value, str | int | float | None) else type(value).__name__
    return InputError(f"{name}: cannot be {shown}. Give {wanted}.")


def as_path(name: str, value: Any) -> Path:
    """With ``~`` expanded."""
    if not isinstance(value, str | os.PathLike):
        raise wrong_type(name, value, "a path")
    return Path(value).expanduser()


def as_count(name: str, value: Any, least: int) -> int:
    """From any kind of whole number."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise wrong_type(name, value, f"a whole number from {least}")
    return int(value)


def as_number(name: str, value: Any) -> float:
    """From any kind of real number."""
    if not isinstance(value, Real) or isinstance(value, bool):
        raise wrong_type(name, value, "a number")
    return float(value)


def as_overrides(settings: Any, **flags: Any) -> list[tuple[str, Any]]:
    """Pairs of a dotted key and a value, with those ``flags`` that are given last."""
    settings = {} if settings is None else settings
    if not isinstance(settings, Mapping) or not all(isinstance(key, str) for key in settings):
        raise wrong_type("settings", settings, 'a dictionary such as {"sites.size_km": 100}')
    given = ((key, value) for key, value in flags.items() if value is not None)
    return [*settings.items(), *((k, v) for k, v in given if not isinstance(v, str) or v)]


def as_column(name: str, value: Any) -> str:
    """A data frame's columns may be numbered."""
    if not isinstance(value, str | Integral):
        raise wrong_type(name, value, "the name of a column of the table")
    return str(value)


def as_columns(name: str, value: Any) -> list[str]:
    """One name or several."""
    is_several = isinstance(value, Iterable) and not isinstance(value, str)
    return [
        as_column(name, each) for each in (value if is_several else [value] * (value is not None))
    ]
