"""Working files: any frozen record of arrays, stored and read back by its type annotations.

A file is read only by the code that wrote it, as an upgrade reruns every stage. Its version is a
digest of the record's fields, so a file of another shape is refused and never misread.
"""

import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin

import numpy as np
import pandas as pd

from terrasift.errors import InputError
from terrasift.runtime.digests import digest

Record = TypeVar("Record")
# Smaller arrays are stored end to end, as an audit has thousands and each entry is slow to open.
SMALL_BYTES = 2**16


def write_store(record: Any, path: Path) -> None:
    """Write a dataclass of arrays, numbers, text, tables, tuples, dicts and other such records."""
    arrays: dict[str, Any] = dict(_flatten(record, "store"))
    small = {key: arrays.pop(key) for key in list(arrays) if arrays[key].nbytes < SMALL_BYTES}
    arrays["index"] = json.dumps([(key, a.dtype.str, a.shape) for key, a in small.items()])
    arrays["small"] = np.frombuffer(b"".join(a.tobytes() for a in small.values()), np.uint8)
    with path.open("wb") as stream:
        np.savez(stream, version=_version(type(record)), **arrays)


def read_store(kind: type[Record], path: Path) -> Record:
    """Load what ``write_store`` wrote of this kind of record."""
    with np.load(path) as arrays:
        if arrays["version"] != _version(kind):
            raise InputError(f"{path}: is from another terrasift. Run the study again.")
        found = dict(arrays)
    small = io.BytesIO(found.pop("small"))
    for key, dtype, shape in json.loads(found.pop("index").item()):
        found[key] = np.empty(shape, dtype)
        small.readinto(found[key].reshape(-1).view(np.uint8))
    return _build(kind, "store", found)


def _version(kind: Any) -> str:
    if not is_dataclass(kind):
        return digest(list(map(_version, get_args(kind))))
    return digest([(each.name, _version(each.type)) for each in fields(kind)])


def _flatten(value: Any, key: str) -> Iterator[tuple[str, np.ndarray]]:
    if is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in fields(value)}
    elif isinstance(value, tuple | list):
        value = dict(enumerate(value))
    if isinstance(value, dict | pd.DataFrame):
        yield key, np.array(list(value), dtype=str)
        for place, (_, part) in enumerate(value.items()):
            yield from _flatten(part, f"{key}.{place}")
    elif value is not None:
        array = np.asarray(value)
        yield key, array.astype(str) if array.dtype == object else array


def _build(kind: Any, key: str, arrays: Mapping[str, np.ndarray]) -> Any:
    if key not in arrays:
        return None
    kind = get_args(kind)[0] if isinstance(kind, UnionType) else kind
    stored, shape = arrays[key], get_origin(kind) or kind
    if is_dataclass(shape):
        parts = (_build(each.type, f"{key}.{i}", arrays) for i, each in enumerate(fields(kind)))
        return kind(*parts)
    if shape in (tuple, list):
        return shape(_build(get_args(kind)[0], f"{key}.{i}", arrays) for i in range(len(stored)))
    if shape in (dict, pd.DataFrame):
        part = get_args(kind)[1] if shape is dict else np.ndarray
        return shape({n: _build(part, f"{key}.{i}", arrays) for i, n in enumerate(stored.tolist())})
    return stored if shape is np.ndarray else stored.item()
