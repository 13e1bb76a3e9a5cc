"""Labels in data frames, which go through the same reader as those in files."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from geopandas import GeoDataFrame

from terrasift.api.arguments import as_path


@contextmanager
def as_files(**given: Any) -> Iterator[tuple[dict[str, list[Path]], list[Path]]]:
    """Each argument's files or data frames as paths, and those that last only for the block."""
    with TemporaryDirectory() as folder:
        paths = {
            name: [
                _as_file(name, each, Path(folder, f"{name}-{n}"))
                for n, each in enumerate(_several(value), 1)
            ]
            for name, value in given.items()
        }
        yield paths, list(Path(folder).iterdir())


def _several(value: Any) -> list[Any]:
    if isinstance(value, Iterable) and not isinstance(value, str | pd.DataFrame):
        return list(value)
    return [] if value is None else [value]


def _as_file(name: str, labels: Any, stem: Path) -> Path:
    if isinstance(labels, GeoDataFrame):
        # With no coordinate system, the reader takes degrees on the study's body.
        with warnings.catch_warnings(action="ignore"):
            labels.to_file(path := stem.with_suffix(".gpkg"), index=False)
    elif isinstance(labels, pd.DataFrame):
        labels.convert_dtypes().to_csv(path := stem.with_suffix(".csv"), index=False)
    else:
        path = as_path(name, labels)
    return path
