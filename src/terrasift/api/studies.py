"""``run`` and ``open_study``, and the ``Study`` that they return."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from terrasift.api.arguments import (
    as_column,
    as_count,
    as_number,
    as_overrides,
    as_path,
    wrong_type,
)
from terrasift.clusters.model_file import read_model
from terrasift.errors import InputError
from terrasift.ground.features.table import features_table
from terrasift.ground.options import SpaceOptions
from terrasift.ground.space.build_space import build_space
from terrasift.settings import load
from terrasift.study.saved_study import SavedStudy

if TYPE_CHECKING:
    from geopandas import GeoDataFrame
    from matplotlib.figure import Figure

PathLike = str | os.PathLike[str]
Given: TypeAlias = PathLike | pd.DataFrame
What = PathLike | tuple[float, float]


class _Table:
    """The CSV file that an attribute is named after, read once."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name, self.__doc__ = name, f"{name}.csv, as a data frame."

    def __get__(self, study: "Study", owner: type) -> pd.DataFrame:
        if study is None:
            return self
        return vars(study).setdefault(self._name, study._saved.table(self._name))


class Study:
    """A results folder, with a data frame for each of its tables.

    A table that the run did not write raises ``InputError``.

    >>> study = Study("results")
    >>> list(study.sites.columns[:6])
    ['site', 'lon', 'lat', 'unit', 'unit_share', 'cluster']
    """

    sites, indexes, choices = _Table(), _Table(), _Table()
    novelty, distances, contingency, power = _Table(), _Table(), _Table(), _Table()
    anomalies, unusual_places = _Table(), _Table()
    units, unit_distances, contacts, mismatches = _Table(), _Table(), _Table(), _Table()
    parcels, looks_like, contact_stretches = _Table(), _Table(), _Table()
    ages, outcrop_ages = _Table(), _Table()

    def __init__(self, folder: PathLike) -> None:
        self._saved = SavedStudy(as_path("folder", folder))

    def __repr__(self) -> str:
        return f"Study({str(self.folder)!r})"

    @property
    def folder(self) -> Path:
        """Where its files are."""
        return self._saved.folder

    @cached_property
    def features(self) -> pd.DataFrame:
        """Each site's name, position, and features in physical units."""
        return self._stored_features()

    def _stored_features(self) -> pd.DataFrame:
        if (self.folder / "features.nc").is_file():
            return features_table(self._saved.features)
        return self._saved.table("features")

    @cached_property
    def scaled_features(self) -> pd.DataFrame:
        """The features that were clustered, as they were scaled, in the order of features.csv."""
        if (path := self.folder / "model.nc").is_file():
            scaling = read_model(path).scaling
        else:
            stated = self._saved.record["settings"]
            use, mode = stated["features"]["use"], stated["features"]["scaling"]
            options = SpaceOptions(tuple(use), mode, bool(stated["clustering"].get("spatial")))
            scaling = build_space(self._saved.features, options).scaling
        values = {str(name): column.to_numpy() for name, column in self._stored_features().items()}
        return pd.DataFrame(scaling.apply(values), columns=scaling.names)

    def to_geodataframe(self) -> "GeoDataFrame":
        """Each site's outline in degrees, with its columns of ``sites`` and ``features``.

        >>> Study("results").to_geodataframe().crs.is_geographic
        True
        """
        from geopandas import GeoDataFrame

        from terrasift.ground.outlines.sites import site_outlines
        from terrasift.study.saved_ground import body_of_study

        ground = self._saved.features.footprints()
        assert ground is not None
        outlines = site_outlines(ground, self._saved.features.dem.west)
        return GeoDataFrame(
            self._by_site(), geometry=outlines, crs=body_of_study(self._saved).crs()
        )

    def similar(
        self,
        like: What | Sequence[What],
        unlike: What | Sequence[What] = (),
        *,
        within: "Study | PathLike | None" = None,
        share: float | None = None,
        out: PathLike | None = None,
    ) -> pd.DataFrame:
        """The table of ``terrasift similar``, whose ``--in`` is ``within``.

        An example may also be a pair of longitude and latitude. With ``out``, the command's files
        are written there. What makes the search doubtful is given as a warning.

        >>> ranked = Study("results").similar("anomaly:1")
        >>> bool(ranked.nsmallest(100, "rank")["example"].mean() > 0.5)
        True
        """
        from terrasift.search.similar.find_similar import find_similar

        other = within if isinstance(within, Study | None) else Study(as_path("within", within))
        out = None if out is None else as_path("out", out)
        liked, unliked = _as_words(like), _as_words(unlike)
        searched, folder = other._saved if other else None, Path(out) if out else None
        found = find_similar(self._saved, liked, unliked, searched, share, folder)
        for doubt in (*found.alarms, *found.notes):
            warnings.warn(doubt, stacklevel=2)
        if out:
            from terrasift.cli.similar import write_search

            write_search(found, out, [*liked, *unliked])
        return found.table

    def draft(
        self,
        labels: Given | Sequence[Given] | None = None,
        *,
        contacts: Given | Sequence[Given] | None = None,
        boundary: Given | None = None,
        field: str | None = None,
        ask: int = 25,
        legend: PathLike | None = None,
        min_area_km2: float | None = None,
        scale: str | float | None = None,
        out: PathLike | None = None,
    ) -> "GeoDataFrame":
        """The polygons of ``terrasift draft``, with ``MapUnit`` and ``probability``.

        Labels are files, or data frames with shapes or with ``lon`` and ``lat``. With ``out`` it
        is the command. Without, it writes nothing, and uses only these labels, or else the study's
        mapping.gpkg. Doubtful labels are given as warnings.

        >>> import pandas as pd
        >>> labels = pd.DataFrame({"lon": [30, 200], "lat": [60, -40], "Unit": ["plains", "hills"]})
        >>> {"hills", "plains"} <= set(Study("results").draft(labels)["MapUnit"])
        True
        """
        from geopandas import GeoDataFrame

        from terrasift.api.labels import as_files
        from terrasift.mapping.draft.words import disputes
        from terrasift.mapping.export.gems_schema import POLYGONS
        from terrasift.mapping.redraft import preview, redraft
        from terrasift.mapping.work.given_files import Named
        from terrasift.study.saved_ground import body_of_study

        ask, least_km2 = as_count("ask", ask, 0), min_area_km2
        with as_files(labels=labels, contacts=contacts, boundary=boundary) as (paths, passing):
            if len(paths["boundary"]) > 1:
                raise wrong_type("boundary", boundary, "one file or data frame")
            named = Named(
                labels=paths["labels"],
                contacts=paths["contacts"],
                legend=None if legend is None else as_path("legend", legend),
                boundary=next(iter(paths["boundary"]), None),
                field=None if field is None else as_column("field", field),
                least_km2=None if least_km2 is None else as_number("min_area_km2", least_km2),
                scale=scale,
                passing=passing,
            )
            if out:
                found = redraft(self._saved, named, ask, as_path("out", out))
            else:
                found = preview(self._saved, named, ask)
        draft, polygons = found.draft, found.tables[POLYGONS.name]
        doubts = [*draft.labels.alarms, *found.losses, *(said for _, said in disputes(draft))]
        for doubt in doubts:
            warnings.warn(doubt, stacklevel=2)
        table = pd.DataFrame([each.fields for each in polygons])
        table = table.reindex(columns=[*dict.fromkeys([*POLYGONS.fields, *table])])
        texts = [name for name, kind in POLYGONS.fields.items() if kind == "TEXT"]
        table[texts] = table[texts].astype(object).fillna("")
        shapes = [each.shape for each in polygons]
        return GeoDataFrame(table, geometry=shapes, crs=body_of_study(self._saved).crs())

    def plot(self, column: str | pd.Series | None = None) -> "Figure":
        """An equal-area map of a column of ``sites`` or ``features``, or of a value for each site.

        By default it shows the clusters, or before there are any the first feature.

        >>> Study("results").plot("relief_m").savefig("relief.png")
        """
        from terrasift.pages.figures.site_plot import plot_sites

        table = self._by_site()
        if column is None:
            column = "cluster" if "cluster" in table else str(table.columns[3])
        if isinstance(column, str) and column not in table:
            raise InputError(f"{column}: is no column. Choose from: {', '.join(table.columns)}.")
        if not isinstance(column, str | Mapping) and np.ndim(column) != 1:
            raise wrong_type("column", column, "a column's name, or a value for each site")
        values = table[column] if isinstance(column, str) else pd.Series(column).sort_index()
        if len(values) != len(table):
            raise InputError(
                f"column: has {len(values):,} values for {len(table):,} sites. Give one for each."
            )
        return plot_sites(self._saved.features, values)

    def _by_site(self) -> pd.DataFrame:
        """In the sites' stored order, however the user has since sorted or cut the tables."""
        table = self._stored_features()
        if self._saved.by_site("site") is not None:
            table = self._saved.table("sites").join(table.drop(columns=["site", "lon", "lat"]))
        # Columns that the user has added to them go by the sites' names.
        for held in (vars(self)[name] for name in ("sites", "features") if name in vars(self)):
            by_name = held.set_index("site") if "site" in held else held
            if by_name.index.name == "site" and by_name.index.is_unique:
                table = table.join(by_name[by_name.columns.difference(table.columns)], on="site")
        return table


def open_study(folder: PathLike) -> Study:
    """The results in a folder, which any release may have written. Nothing is run.

    >>> int(open_study("results").anomalies["anomaly"].iloc[0])
    1
    """
    return Study(folder)


def run(
    study: PathLike | None = None,
    *,
    dem: PathLike | Sequence[PathLike] | None = None,
    geology: PathLike | None = None,
    preset: str | None = None,
    out: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    until: Literal["features", "clusters", "novelty", "report"] = "report",
    cores: int | None = None,
) -> Study:
    """Bring a study up to date, as ``terrasift run`` does, and open its results.

    ``study`` is a study file, and ``settings`` are by dotted key. With no input it analyses the
    synthetic demo planet. Raises ``InputError`` for an input or setting that cannot be used.

    >>> demo = run(out="results", cores=1)
    >>> "novel" in demo.novelty["verdict"].values
    True
    """
    from terrasift.cli.run import update_study

    flags = {"preset": preset, "dem": dem, "geology.path": geology, "out": out}
    file = None if study is None else as_path("study", study)
    resolved = load(file, as_overrides(settings, **flags), "settings")
    if not isinstance(until, str | None):
        raise wrong_type("until", until, "the name of a stage")
    update_study(resolved, until, None if cores is None else as_count("cores", cores, 1), False, [])
    return Study(resolved["out"])


def _as_words(examples: Any) -> list[str]:
    if isinstance(examples, str | os.PathLike):
        return [os.fspath(examples)]
    if not isinstance(examples, Iterable) or isinstance(examples, bytes | Mapping | pd.DataFrame):
        raise wrong_type("example", examples, "a name, a path, or a pair of longitude and latitude")
    examples = list(examples)
    if len(examples) == 2 and all(isinstance(each, Real) for each in examples):
        return ["{:.8f},{:.8f}".format(*examples)]
    if any(isinstance(each, Real) for each in examples):
        raise InputError(f"{examples}: is no place. Give a pair of longitude east and latitude.")
    return [word for each in examples for word in _as_words(each)]
