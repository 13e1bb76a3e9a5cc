"""Every site's features, with their units and meaning, and their file, features.nc."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from terrasift.ground.flaws.kinds import Flaw, Flaws, LeftOut
from terrasift.ground.sites.seam import western_edge_of_sites
from terrasift.ground.sites.survey import Coverage, Scale, Survey
from terrasift.ground.terrain.description import AVERAGE, describe_group, themes_of
from terrasift.ground.terrain.feature import Feature
from terrasift.inputs.coordinates import directions

if TYPE_CHECKING:
    from terrasift.ground.sites.footprints import Footprints

FORMAT_VERSION = 2
V1_REGIONAL = ("regional_relief_m", "topographic_position", "regional_roughness_deg", "patchiness")
COVERAGE_ATTRIBUTES = {
    "valid_share": {"long_name": "Share of cells that have a height"},
    "surroundings_share": {"long_name": "The same, round the site"},
    "tile": {"long_name": "Place in the list of tiles of the one under the centre"},
    "tile_pixel_m": {"units": "m"},
}
FLAW_ATTRIBUTES = {
    "flag_masks": [int(flaw) for flaw in Flaw],
    "flag_meanings": " ".join(str(flaw.name).lower() for flaw in Flaw),
}


@dataclass(frozen=True)
class Features:
    """Features in physical units, by name. ``name`` is the body's, or the table's file's.

    Sites cut from a DEM have a ``survey``. The rows of a table may have positions.
    """

    source: Literal["dem", "table"]
    name: str
    site: np.ndarray
    values: dict[str, np.ndarray]
    about: dict[str, Feature]
    lon: np.ndarray | None = None
    lat: np.ndarray | None = None
    survey: Survey | None = None
    synthetic: bool = False
    notes: tuple[str, ...] = ()
    alarms: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.site)

    @property
    def dem(self) -> Survey:
        """The survey, for code that only a DEM's sites reach."""
        assert self.survey is not None
        return self.survey

    @cached_property
    def points(self) -> np.ndarray | None:
        """The sites' unit vectors, if they have positions."""
        return None if self.lon is None or self.lat is None else directions(self.lon, self.lat)

    @cached_property
    def neighbours(self) -> np.ndarray:
        """The pairs of rows that share an edge. Listed places and a table's rows have none."""
        from terrasift.ground.space.neighbours import neighbour_pairs

        if self.source == "table" or self.dem.listed:
            return np.empty((0, 2), dtype=np.int64)
        return neighbour_pairs(self.dem.scale.grid, self.dem.ids)

    def gaps(self, names: Iterable[str]) -> np.ndarray:
        """By (site, name): whether the feature is of a layer that has no value there."""
        columns = [np.isnan(self.values[n]) & bool(self.about[n].layer) for n in names]
        return np.reshape(np.array(columns, bool), (-1, len(self))).T

    def layer_gaps(self, names: Iterable[str]) -> dict[str, np.ndarray]:
        """For each layer that gives one of these features and has a gap: the sites in it."""
        gaps = {self.about[n].layer: np.isnan(self.values[n]) for n in names if self.about[n].layer}
        return {layer: sites for layer, sites in gaps.items() if sites.any()}

    def describe(
        self, inside: np.ndarray, against: np.ndarray | None = None, otherwise: str = AVERAGE
    ) -> str:
        """How most of a group's sites differ from those ``against`` it, or else from all others."""
        themes, against = (
            themes_of(self.about, self.source == "dem"),
            ~inside if against is None else against,
        )
        return describe_group(self.values, themes, inside, against) or otherwise

    def footprints(self) -> "Footprints | None":
        """The ground that the sites cover, if they have positions."""
        from terrasift.ground.sites.footprints import Cells, Squares

        if self.lon is None or self.lat is None:
            return None
        if self.source == "table":
            return Squares.spaced(self.lon, self.lat)
        grid = self.dem.scale.grid
        if self.dem.listed:
            return Squares(self.lon, self.lat, grid.size_deg)
        return Cells(self.lon, self.lat, grid, self.dem.ids)


def write_features(features: Features, path: Path) -> None:
    """Write features.nc, for the sites of a DEM."""
    import xarray as xr

    from terrasift.runtime.netcdf import write_dataset

    survey = features.dem
    variables = {
        name: (
            "site",
            features.values[name],
            {"long_name": f.description, "units": f.units}
            | {"transform": f.transform, "default": int(f.core)}
            | {"texture": int(f.texture), "regional": int(f.regional)}
            | ({"layer": f.layer} if f.layer else {}),
        )
        for name, f in features.about.items()
    }
    places = {
        "site": features.site,
        "lon": ("site", features.lon, {"units": "degrees_east"}),
        "lat": ("site", features.lat, {"units": "degrees_north"}),
        **{n: ("site", getattr(survey.coverage, n), a) for n, a in COVERAGE_ATTRIBUTES.items()},
        **({"place": ("site", survey.ids)} if survey.listed else {}),
    }
    if survey.columns:
        places["given_column"] = np.array(list(survey.columns))
        places["given"] = (("given_column", "site"), np.array(list(survey.columns.values())))
    groups = {}
    if survey.flaws:
        places["flaws"] = ("site", survey.flaws.touches, FLAW_ATTRIBUTES)
        left_out = {name: ("row", values) for name, values in vars(survey.flaws.left_out).items()}
        groups["left_out"] = xr.Dataset(left_out)
        groups["left_out"]["flaw"].attrs = FLAW_ATTRIBUTES
    about = {
        "listed": int(survey.listed),
        "body": features.name,
        **asdict(survey.scale),
        "sites_with_gaps": survey.sites_with_gaps,
        "west": survey.west,
        "synthetic": int(features.synthetic),
        **({"notes": list(features.notes)} if features.notes else {}),
        **({"alarms": list(features.alarms)} if features.alarms else {}),
    }
    write_dataset(xr.Dataset(variables, places, about), path, "features", FORMAT_VERSION, **groups)


def read_features(path: Path) -> Features:
    """Load features.nc of any version."""
    from terrasift.runtime.netcdf import read_dataset

    stored = read_dataset(path, "features", FORMAT_VERSION)
    about = {name: np.asarray(value).tolist() for name, value in stored.attrs.items()}
    # Version 1 held its notes as one text of JSON.
    notes = json.loads(about["notes"]) if about["format_version"] == 1 else about.get("notes", [])
    scale = Scale(*(about[each.name] for each in fields(Scale)))
    places = stored["lon"].values, stored["lat"].values, scale.grid.size_deg
    survey = Survey(
        scale,
        Coverage(*(stored[name].values for name in COVERAGE_ATTRIBUTES)),
        stored["place" if about["listed"] else "site"].values,
        bool(about["listed"]),
        about["sites_with_gaps"],
        {str(row["given_column"].item()): row.values for row in stored.coords.get("given", [])},
        Flaws(stored["flaws"].values, _left_out(path)) if "flaws" in stored.coords else None,
        west=about["west"] if "west" in about else western_edge_of_sites(*places),
    )
    described = {}
    for name, v in stored.items():
        marks = v.default, v.attrs.get("texture"), v.attrs.get("regional", name in V1_REGIONAL)
        core, texture, regional = map(bool, marks)
        described[str(name)] = Feature(
            str(name),
            v.units,
            v.long_name,
            v.transform,
            core,
            texture,
            regional,
            v.attrs.get("layer", ""),
        )
    return Features(
        "dem",
        about["body"],
        stored["site"].values,
        {name: stored[name].values for name in described},
        described,
        stored["lon"].values,
        stored["lat"].values,
        survey,
        bool(about["synthetic"]),
        tuple(np.atleast_1d(notes).tolist()),
        tuple(np.atleast_1d(about.get("alarms", [])).tolist()),
    )


def _left_out(path: Path) -> LeftOut:
    import xarray as xr

    stored = xr.load_dataset(path, engine="h5netcdf", group="left_out")
    return LeftOut(**{each.name: stored[each.name].values for each in fields(LeftOut)})
