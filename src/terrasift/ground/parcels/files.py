"""Parcels on disk: parcels.nc, and the working copy that a run's steps read far more quickly."""

from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np

from terrasift.ground.features.record import Features
from terrasift.ground.parcels.record import Parcels, parcels_of_sites, transformed_features
from terrasift.ground.parcels.runs import Runs
from terrasift.ground.sites.grid import SiteGrid
from terrasift.runtime.working import read_store, write_store

FORMAT_VERSION = 1
RUN_FIELDS = ("first", "length", "parcel")


@dataclass(frozen=True)
class _Cut:
    """What ``Parcels`` hold apart from their sites."""

    ground: Runs
    radius_m: float
    size_km: float
    lon: np.ndarray
    lat: np.ndarray
    area_km2: np.ndarray
    neighbours: np.ndarray
    measures: dict[str, np.ndarray]
    own: dict[str, np.ndarray]
    followed: tuple[str, ...]


@dataclass(frozen=True)
class _Working:
    """With nothing ``cut``, the sites serve."""

    cut: _Cut | None


def write_working_parcels(parcels: Parcels | None, path: Path) -> None:
    """Write the working copy."""
    if parcels is None:
        write_store(_Working(None), path)
    else:
        cut = _Cut(**{each.name: getattr(parcels, each.name) for each in fields(_Cut)})
        write_store(_Working(cut), path)


def read_working_parcels(path: Path, features: Features) -> Parcels:
    """Load the working copy."""
    cut = read_store(_Working, path).cut
    return parcels_of_sites(features) if cut is None else _on_sites(cut, features)


def save_working_parcels(working: Path, path: Path) -> None:
    """Write parcels.nc from the working copy."""
    write_parcels(read_store(_Working, working).cut, path)


def write_parcels(parcels: Parcels | _Cut | None, path: Path) -> None:
    """Write parcels.nc. With no parcels, as for listed places, it says that the sites serve."""
    import xarray as xr

    from terrasift.runtime.netcdf import write_dataset

    stored = xr.Dataset(attrs={"is_cut": 0})
    if parcels is not None:
        runs = parcels.ground
        assert isinstance(runs, Runs)
        sizes = {"size_km": parcels.size_km, "cell_km": runs.grid.size_km}
        stored = xr.Dataset(
            {
                "area_km2": ("parcel", parcels.area_km2),
                **{n: ("parcel", v, {"role": "measure"}) for n, v in parcels.measures.items()},
                **{
                    n: ("parcel", v, {"role": "descriptor", "followed": int(n in parcels.followed)})
                    for n, v in parcels.own.items()
                },
                "neighbours": (("pair", "side"), parcels.neighbours),
                **{f"run_{n}": ("run", getattr(runs, n)) for n in RUN_FIELDS},
            },
            {
                "lon": ("parcel", parcels.lon, {"units": "degrees_east"}),
                "lat": ("parcel", parcels.lat, {"units": "degrees_north"}),
            },
            {"is_cut": 1, "radius_m": parcels.radius_m, **sizes},
        )
    write_dataset(stored, path, "parcels", FORMAT_VERSION)


def read_parcels(path: Path, features: Features) -> Parcels:
    """Load parcels.nc. Without one, the parcels are the sites."""
    from terrasift.runtime.netcdf import read_dataset

    if not path.is_file():
        return parcels_of_sites(features)
    stored = read_dataset(path, "parcels", FORMAT_VERSION)
    if not stored.attrs["is_cut"]:
        return parcels_of_sites(features)

    def in_role(role: str) -> dict[str, np.ndarray]:
        return {str(n): v.values for n, v in stored.items() if v.attrs.get("role") == role}

    radius_m = float(stored.attrs["radius_m"])
    grid = SiteGrid(radius_m, float(stored.attrs["cell_km"]))
    cut = _Cut(
        ground=Runs(grid, *(stored[f"run_{n}"].values for n in RUN_FIELDS)),
        radius_m=radius_m,
        size_km=float(stored.attrs["size_km"]),
        lon=stored["lon"].values,
        lat=stored["lat"].values,
        area_km2=stored["area_km2"].values,
        neighbours=stored["neighbours"].values,
        measures=in_role("measure"),
        own=in_role("descriptor"),
        followed=tuple(str(n) for n, v in stored.items() if v.attrs.get("followed")),
    )
    return _on_sites(cut, features)


def _on_sites(cut: _Cut, features: Features) -> Parcels:
    sites, own = features.footprints(), dict(cut.own)
    assert sites is not None
    # Counts, classes and directions have no plain mean over a parcel, so it takes its site's.
    names = [n for n, f in features.about.items() if f.layer and f"{f.layer}_level" not in own]
    of_sites = transformed_features(features, names) if names else {}
    if of_sites:
        site = sites.rows_at(cut.lon, cut.lat)
        for name, values in of_sites.items():
            own[name] = np.where(site >= 0, values[site], np.float32("nan"))
    return Parcels(
        **vars(replace(cut, own=own)), sites=sites, is_cut=True, from_sites=tuple(of_sites)
    )
