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
def as_files(labels: Any) -> Iterator[list[Path]]:
    """A path for each file or data frame, for as long as the block lasts."""
    is_several = isinstance(labels, Iterable) and not isinstance(labels, str | pd.DataFrame)
    given = list(labels) if is_several else [labels] * (labels is not None)
    with TemporaryDirectory() as folder:
        yield [_as_file(each, Path(folder, f"labels-{n}")) for n, each in enumerate(given, 1)]


def _as_file(labels: Any, stem: Path) -> Path:
    if isinstance(labels, GeoDataFrame):
        # With no coordinate system, the reader takes degrees on the study's body.
        with warnings.catch_warnings(action="ignore"):
            labels.to_file(path := stem.with_suffix(".gpkg"), index=False)
    elif isinstance(labels, pd.DataFrame):
        labels.convert_dtypes().to_csv(path := stem.with_suffix(".csv"), index=False)
    else:
        path = as_path("labels", labels)
    return path
