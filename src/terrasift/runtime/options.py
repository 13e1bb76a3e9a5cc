"""Frozen options, each of whose fields names the setting that it is read from."""

from collections.abc import Callable, Iterator
from dataclasses import field, fields
from functools import reduce
from operator import getitem
from pathlib import PurePath
from typing import Any


def setting(key: str, each: Callable[[Any], Any] | None = None) -> Any:
    """A field that holds the setting of this dotted key, or ``each`` of its items."""
    return field(metadata={"key": key, "each": each})


def options_from(kind: Any, settings: dict[str, Any]) -> Any:
    """An instance of a dataclass whose fields are settings, or are such dataclasses themselves."""
    return kind(
        *(
            _frozen(value_of(settings, each.metadata["key"]), each.metadata["each"])
            if each.metadata
            else options_from(each.type, settings)
            for each in fields(kind)
        )
    )


def keys_of(kind: Any) -> list[str]:
    """The dotted keys of the settings that such a dataclass reads."""
    return [
        key
        for each in fields(kind)
        for key in ([each.metadata["key"]] if each.metadata else keys_of(each.type))
    ]


def value_of(settings: dict[str, Any], key: str) -> Any:
    """The setting of a dotted key."""
    return reduce(getitem, key.split("."), settings)


def flat_settings(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each dotted key, with its value."""
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from flat_settings(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def with_paths(value: Any, change: Callable[[str], Any]) -> Any:
    """Nested settings, with ``change`` made to every absolute path in them."""
    if isinstance(value, dict):
        return {key: with_paths(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [with_paths(each, change) for each in value]
    return change(value) if isinstance(value, str) and PurePath(value).is_absolute() else value


def _frozen(value: Any, each: Callable[[Any], Any] | None) -> Any:
    return tuple(map(each, value) if each else value) if isinstance(value, list) else value
