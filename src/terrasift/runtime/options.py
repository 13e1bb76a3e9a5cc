"""Frozen options, each of whose fields names the setting that it is read from."""

from collections.abc import Callable
from dataclasses import field, fields
from functools import reduce
from operator import getitem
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


def _frozen(value: Any, each: Callable[[Any], Any] | None) -> Any:
    return tuple(map(each, value) if each else value) if isinstance(value, list) else value
