"""Working files: any frozen record of arrays, stored and read back by its type annotations.

A file is read only by the code that wrote it, as an upgrade reruns every stage. Its version is a
digest of the record's fields, so a file of another shape is refused and never misread.
"""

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
# A larger store is mapped, so that a step holds only the arrays that it uses. Each map keeps a file
# open, and a step may read a thousand small stores.
MAPPED_BYTES, ALIGNMENT = 2**25, 64


def write_store(record: Any, path: Path) -> None:
    """Write a dataclass of arrays, numbers, text, tables, tuples, dicts and other such records.

    The file is NumPy's, of their index, and then the arrays follow end to end.
    """
    arrays = dict(_flatten(record, "store"))
    index = [(key, array.dtype.str, array.shape) for key, array in arrays.items()]
    with path.open("wb") as stream:
        np.save(stream, json.dumps([_version(type(record)), index]).encode())
        for array in arrays.values():
            stream.write(bytes(-stream.tell() % ALIGNMENT))
            stream.write(array.tobytes())


def read_store(kind: type[Record], path: Path) -> Record:
    """Load what ``write_store`` wrote of this kind of record."""
    with path.open("rb") as stream:
        (version, index), end = json.loads(np.load(stream).item()), stream.tell()
    if version != _version(kind):
        raise InputError(f"{path}: is from another terrasift. Run the study again.")
    is_large, found = path.stat().st_size > MAPPED_BYTES, {}
    whole = np.memmap(path, mode="c") if is_large else np.fromfile(path, np.uint8)
    for key, dtype, shape in index:
        found[key] = np.ndarray(shape, dtype, whole, start := end + -end % ALIGNMENT)
        end = start + found[key].nbytes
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
