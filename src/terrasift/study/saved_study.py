"""A results folder of any release, read from the files that users keep."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from terrasift.errors import InputError
from terrasift.ground.features.record import Features, read_features
from terrasift.ground.parcels.files import read_parcels
from terrasift.ground.parcels.record import Parcels
from terrasift.inputs.files import file_of
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.provenance import read_record
from terrasift.runtime.text_files import read_csv

# A unit may be called 1, or NA.
TEXT_COLUMNS = (
    *("unit", "unit_a", "unit_b", "nearest_unit", "lies_on", "looks_like", "mapped_as"),
    *("given_cluster", "verdict", "warnings", "set_apart_by", "place", "crater"),
)
AGE_TEXT_COLUMNS = ("name", "epoch", "legend_age")


@dataclass(frozen=True)
class SavedStudy:
    """Each file is read when it is first asked for."""

    folder: Path

    def __post_init__(self) -> None:
        object.__setattr__(self, "folder", self.folder.absolute())
        ResultsFolder(self.folder).recover()
        if not any((self.folder / name).is_file() for name in ("features.nc", "features.csv")):
            raise InputError(
                f"{self.folder}: is not a study's results, as it has no features.nc. Give the "
                "folder that terrasift run wrote with --out."
            )

    @property
    def name(self) -> str:
        """The folder's own."""
        return self.folder.resolve().name

    @cached_property
    def features(self) -> Features:
        """Those of a study of a DEM."""
        if not (path := self.folder / "features.nc").is_file():
            raise InputError(
                f"{self.folder}: has no features.nc, so it holds no ground. Give the folder that "
                "terrasift run wrote for a DEM."
            )
        return read_features(path)

    @cached_property
    def parcels(self) -> Parcels:
        """Those of a study of a DEM. One from before there were parcels has its sites."""
        return read_parcels(self.folder / "parcels.nc", self.features)

    @cached_property
    def record(self) -> dict[str, Any]:
        """The content of run.json, which is empty if there is none."""
        return read_record(self.folder)

    def has(self, table: str) -> bool:
        """Whether the run got as far as this table."""
        return (self.folder / f"{table}.csv").is_file()

    def table(self, name: str) -> pd.DataFrame:
        """By the name of its file."""
        is_of_ages = name.endswith("ages")
        if is_of_ages and not self.has(name):
            raise InputError(
                f"{self.folder}: has no {name}.csv. Run the study with a catalogue in craters.path."
            )
        if not self.has(name):
            raise InputError(
                f"{self.folder}: has no {name}.csv. Run the study to its end, with this version "
                "of terrasift."
            )
        is_listed = (self.folder / "features.nc").is_file() and self.features.dem.listed
        text = [*TEXT_COLUMNS, *["site"] * is_listed, *AGE_TEXT_COLUMNS * is_of_ages]
        return read_csv(self.folder / f"{name}.csv", text)

    @property
    def significant_anomalies(self) -> pd.DataFrame:
        """Those rows of anomalies.csv. Where it does not say which, its p-values do."""
        if not self.has("anomalies"):
            return pd.DataFrame(columns=["anomaly", "lon", "lat"])
        if "significant" in (table := self.table("anomalies")):
            return table[table["significant"].astype(bool)]
        limit = (
            self.record["settings"].get("novelty", {}).get("thresholds", {}).get("p_value", 0.05)
        )
        return table[table["p_value"] <= limit]

    def by_site(self, column: str) -> np.ndarray | None:
        """A column of sites.csv in the order of the features, if it is there and is filled."""
        if column not in self._sites or self._sites[column].isna().all():
            return None
        values = self._sites[column]
        return values.fillna("").to_numpy(str) if column in TEXT_COLUMNS else values.to_numpy()

    @cached_property
    def parcel_units(self) -> pd.DataFrame:
        """By parcel, its ``unit`` and the ``share`` of it on that unit. Uncut sites count whole."""
        if self.parcels.is_cut and self.has("parcels") and len(table := self.table("parcels")):
            if not np.array_equal(table["parcel"], np.arange(len(self.parcels)) + 1):
                raise InputError(
                    f"{self.folder / 'parcels.csv'}: does not list the parcels of parcels.nc in "
                    "their order, so it was edited. Move it away, and run the study again."
                )
            units, shares = table["unit"].fillna(""), table["unit_share"].fillna(0)
            return pd.DataFrame({"unit": units, "share": shares})
        by_site = self.by_site("unit")
        by_site = np.full(len(self.features), "") if by_site is None else by_site
        return pd.DataFrame({"unit": np.append(by_site, "")[self.parcels.site], "share": 1.0})

    def input_file(self, path: str | None) -> Path | None:
        """An input that the record names, if it is there and still has its size."""
        if not path:
            return None
        file = file_of(Path(path))
        size = next((e["bytes"] for e in self.record["inputs"] if e["path"] == str(file)), None)
        is_same = file.is_dir() or (file.is_file() and size in (None, file.stat().st_size))
        return Path(path) if is_same else None

    @cached_property
    def _sites(self) -> pd.DataFrame:
        if not self.has("sites"):
            return pd.DataFrame()
        table, own = self.table("sites"), self.features.site.astype(str)
        if "site" not in table or not np.array_equal(table["site"].to_numpy(str), own):
            raise InputError(
                f"{self.folder / 'sites.csv'}: does not list the sites of features.nc in their "
                "order, so it was edited. Move it away, and run the study again."
            )
        return table
