"""The NetCDF-4 files that users keep, marked with what they are and their format's version."""

import io
from pathlib import Path

import xarray as xr

from terrasift.errors import InputError


def write_dataset(
    dataset: xr.Dataset, path: Path, kind: str, version: int, **groups: xr.Dataset
) -> None:
    """Write a file of this kind. Its ``groups`` have dimensions of their own."""
    marked = dataset.assign_attrs(terrasift_kind=kind, format_version=version)
    # HDF5 can crash the interpreter when a write fails, as on a full disk.
    image = io.BytesIO()
    marked.to_netcdf(image, engine="h5netcdf")
    for name, group in groups.items():
        group.to_netcdf(image, mode="a", group=name, engine="h5netcdf")
    path.write_bytes(image.getbuffer())


def read_dataset(path: Path, kind: str, newest: int) -> xr.Dataset:
    """Load a file of this kind, of any version up to ``newest``."""
    try:
        dataset = xr.load_dataset(path, engine="h5netcdf", decode_timedelta=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read as a terrasift {kind} file ({error}).") from error
    if dataset.attrs.get("terrasift_kind") != kind:
        raise InputError(f"{path}: is not a terrasift {kind} file. Give one that a run wrote.")
    if dataset.attrs["format_version"] > newest:
        raise InputError(f"{path}: was written by a newer terrasift. Upgrade to open it.")
    return dataset
