"""The parcels that outlines, drafts and searches are made of."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, eye_array

from terrasift.ground.features.record import Features
from terrasift.ground.parcels.carrying import carried, largest_in_rows, likeness_links
from terrasift.ground.parcels.runs import Runs
from terrasift.ground.sites.footprints import Cells, Footprints, Squares
from terrasift.ground.space.neighbours import connected_patches, neighbour_pairs
from terrasift.ground.space.scaling import fit_scaling
from terrasift.inputs.coordinates import directions

# Each measure of a parcel, and the feature that stands for it where the parcels are sites.
MEASURES = {"elevation_m": "elevation_m", "relief_m": "relief_m", "slope_deg": "slope_deg"}


@dataclass(frozen=True)
class Parcels:
    """Every array has a row for each parcel, but ``neighbours``: the pairs of rows that touch.

    ``lon`` (0..360 E) and ``lat`` are a point inside the parcel, near its middle. ``measures`` are
    in physical units, for descriptions. ``own`` is what was measured inside it, for learning. Both
    may hold NaN. Parcels that are not ``is_cut`` are the ``sites`` themselves, row for row.
    ``followed`` names those of ``own`` that come from layers fine enough to have drawn edges, and
    ``from_sites`` those that are features of the site under the parcel.
    """

    ground: Runs | Squares
    sites: Footprints
    is_cut: bool
    radius_m: float
    size_km: float
    lon: np.ndarray
    lat: np.ndarray
    area_km2: np.ndarray
    neighbours: np.ndarray
    measures: dict[str, np.ndarray]
    own: dict[str, np.ndarray]
    followed: tuple[str, ...] = ()
    from_sites: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.lon)

    @cached_property
    def points(self) -> np.ndarray:
        """The unit vectors of ``lon`` and ``lat``."""
        return directions(self.lon, self.lat)

    def rows_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The row of the parcel that holds each point, or -1."""
        return self.ground.rows_at(lon, lat)

    @cached_property
    def overlap_km2(self) -> csr_array:
        """The area that each parcel shares with each site, as (parcels, sites)."""
        if isinstance(self.ground, Runs) and isinstance(self.sites, Cells) and self.is_cut:
            return self.ground.overlap_km2(self.sites)
        return eye_array(len(self), format="csr") * self.area_km2[0]

    @cached_property
    def site(self) -> np.ndarray:
        """The row of the site under most of each parcel, or -1 if none lies under any of it."""
        return largest_in_rows(self.overlap_km2)

    def carry(self, labels: np.ndarray) -> np.ndarray:
        """Each parcel's label, from a whole number for each site. -1 is none, in both."""
        if not self.is_cut or not isinstance(self.sites, Cells):
            return labels
        return carried(
            labels,
            connected_patches(self._site_pairs, labels),
            self.overlap_km2,
            self.area_km2,
            self._links,
            self.sites.grid.size_km / self.size_km,
        )

    @cached_property
    def _site_pairs(self) -> np.ndarray:
        assert isinstance(self.sites, Cells)
        return neighbour_pairs(self.sites.grid, self.sites.sites)

    @cached_property
    def _links(self) -> csr_array:
        edges = [self.own["log_slope"], self.own["log_curvature"]]
        edges += [self.own[n] / (np.nanstd(self.own[n]) or 1) for n in self.followed]
        return likeness_links(self.neighbours, np.column_stack(edges))

    def mean_by_site(self, values: np.ndarray) -> np.ndarray:
        """The mean, over each site's area, of a value of the parcels."""
        with np.errstate(invalid="ignore"):
            return (values @ self.overlap_km2) / self.overlap_km2.sum(axis=0)


def parcels_of_sites(features: Features) -> Parcels:
    """For listed places, the rows of a table with positions, and studies without parcels.nc."""
    sites = features.footprints()
    assert sites is not None
    radius_m = features.survey.scale.radius_m if features.survey else np.nan
    size_km = np.radians(sites.size_deg) * radius_m / 1000
    own = transformed_features(features, list(features.values))
    rows = np.arange(len(features), dtype=np.int32)
    return Parcels(
        ground=Runs.of_cells(sites.grid, sites.sites, rows) if isinstance(sites, Cells) else sites,
        sites=sites,
        is_cut=False,
        radius_m=radius_m,
        size_km=size_km,
        lon=sites.lon % 360,
        lat=sites.lat,
        area_km2=np.full(
            len(rows), sites.grid.area_km2 if isinstance(sites, Cells) else size_km**2
        ),
        neighbours=features.neighbours,
        measures={n: features.values[f] for n, f in MEASURES.items() if f in features.values},
        own=own,
        from_sites=tuple(own),
    )


def transformed_features(features: Features, names: list[str]) -> dict[str, np.ndarray]:
    """Those of these features that vary, as they are before they are brought to a scale."""
    scaling = fit_scaling(features.values, features.about, names, "standard")[0]
    scaled = scaling.apply(features.values) * scaling.spread + scaling.centre
    return {
        name: np.where(np.isnan(features.values[name]), np.nan, column).astype(np.float32)
        for name, column in zip(scaling.names, scaled.T, strict=True)
    }
