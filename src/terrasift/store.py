"""Writing and reading result files."""

import io
import json
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from terrasift.errors import InputError

FORMAT_VERSION = 1


def write_dataset(dataset: xr.Dataset, path: Path, kind: str) -> None:
    """Write a NetCDF-4 file marked with what it is and the version of its format."""
    marked = dataset.assign_attrs(terrasift_kind=kind, format_version=FORMAT_VERSION)
    # HDF5 can crash the interpreter when a write fails, as on a full disk.
    image = io.BytesIO()
    marked.to_netcdf(image, engine="h5netcdf")
    path.write_bytes(image.getbuffer())


def read_dataset(path: Path, kind: str) -> xr.Dataset:
    """Load a file that ``write_dataset`` wrote."""
    try:
        dataset = xr.load_dataset(path, engine="h5netcdf", decode_timedelta=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read as a terrasift {kind} file ({error}).") from error
    if dataset.attrs.get("terrasift_kind") != kind:
        raise InputError(f"{path}: is not a terrasift {kind} file. Give one that a run wrote.")
    if dataset.attrs["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path}: was written by a newer terrasift. Upgrade to open it.")
    return dataset


def notes_of(*datasets: xr.Dataset) -> list[str]:
    """What the reader should be told about these results, a sentence or two each."""
    return [note for data in datasets for note in json.loads(data.attrs.get("notes", "[]"))]


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a table in which no text can be taken for a formula by a spreadsheet."""
    safe = table.rename(columns=_as_text)
    for name in safe.select_dtypes(exclude="number"):
        safe[name] = safe[name].map(_as_text)
    safe.to_csv(path, index=False, lineterminator="\n")


def write_json(value: Any, path: Path) -> None:
    """Write JSON for people to read."""
    path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@")) else value
