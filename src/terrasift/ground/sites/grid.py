"""Sites: cells of exactly equal area in latitude bands, with one cap on each pole.

The construction is Leopardi's zonal equal-area partition of the sphere. Ids count from the north
pole, eastward along each band, so they depend on the body and the site size alone.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from terrasift.inputs.coordinates import Extent

POINTS_PER_SITE = 233  # A Fibonacci number, for which the lattice of points is most even.
TARGET_PIXELS = 24
ROUND_SIZES = np.array([1, 1.2, 1.5, 1.8, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9, 10])


def default_size_km(pixel_m: float) -> float:
    """The round number nearest to 24 pixels."""
    exact = TARGET_PIXELS * pixel_m / 1000
    sizes = ROUND_SIZES * 10 ** np.floor(np.log10(exact))
    return float(f"{sizes[np.abs(np.log(sizes / exact)).argmin()]:.2g}")


@dataclass(frozen=True)
class SiteGrid:
    """The sites of a whole sphere, each with nearly the area of a square ``size_km`` wide."""

    radius_m: float
    size_km: float

    @cached_property
    def starts(self) -> np.ndarray:
        """The first id of each band, north to south, and then the number of sites."""
        side = 1000 * self.size_km / self.radius_m
        total = max(round(4 * np.pi / side**2), 3)
        cap = np.arccos(1 - 2 / total)
        collars = max(round((np.pi - 2 * cap) / side), 1)
        colatitudes = np.linspace(cap, np.pi - cap, collars + 1)
        inner = np.rint(total * np.sin(colatitudes / 2) ** 2)
        return np.concatenate([[0], inner, [total]]).astype(np.int64)

    @cached_property
    def counts(self) -> np.ndarray:
        """Sites in each band."""
        return np.diff(self.starts)

    @cached_property
    def edges(self) -> np.ndarray:
        """Latitudes that bound the bands, from 90 to -90."""
        return np.degrees(np.arcsin(1 - 2 * self.starts / self.starts[-1]))

    @cached_property
    def latitudes(self) -> np.ndarray:
        """The central latitude of each band."""
        return np.concatenate([[90.0], (self.edges[1:-2] + self.edges[2:-1]) / 2, [-90.0]])

    @property
    def size_deg(self) -> float:
        """A site's width as an arc."""
        return float(np.degrees(1000 * self.size_km / self.radius_m))

    @property
    def area_km2(self) -> float:
        """The area of every site."""
        return float(4 * np.pi * (self.radius_m / 1000) ** 2 / self.starts[-1])

    def band_of(self, sites: np.ndarray) -> np.ndarray:
        """The band that each site is in."""
        return np.searchsorted(self.starts, sites, side="right") - 1

    def centres(self, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Longitude (0..360 E) and latitude of each site."""
        band = self.band_of(sites)
        return self.longitudes(sites, band), self.latitudes[band]

    def longitudes(self, sites: np.ndarray, bands: np.ndarray) -> np.ndarray:
        """Of the centres of sites whose bands are known."""
        return (sites - self.starts[bands] + 0.5) * 360 / self.counts[bands]

    def bounds(self, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """West, south, east and north edges of each site."""
        band = self.band_of(sites)
        place, width = sites - self.starts[band], 360 / self.counts[band]
        return place * width, self.edges[band + 1], (place + 1) * width, self.edges[band]

    def site_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The site that holds each point."""
        band = np.searchsorted(-self.edges[1:-1], -lat)
        place = np.floor(lon % 360 / 360 * self.counts[band]).astype(np.int64)
        return self.starts[band] + place % self.counts[band]

    def holding(self, finer: "SiteGrid", bands: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """As ``site_at`` for centres of a ``finer`` grid, with one search for each of its bands."""
        own_band = np.searchsorted(-self.edges[1:-1], -finer.latitudes)
        place = (lon / 360 * self.counts[own_band][bands]).astype(np.int64)
        return self.starts[own_band][bands] + place

    def runs_in(self, box: Extent) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Band, first place and length of each run of sites whose centres lie in ``box``."""
        bands = np.flatnonzero(
            (self.latitudes >= box.south - 1e-9) & (self.latitudes <= box.north + 1e-9)
        )
        counts = self.counts[bands]
        # Nudged, so that rounding cannot drop a centre that lies on the edge between two tiles.
        first = np.ceil(box.west / 360 * counts - 0.5 - 1e-6).astype(np.int64)
        stop = np.ceil(box.east / 360 * counts - 0.5 + 1e-6).astype(np.int64)
        return bands, first, np.minimum(stop - first, counts)

    def sites_in(self, box: Extent) -> np.ndarray:
        """The sites whose centres lie in ``box``, in order, without listing the whole sphere."""
        bands, first, lengths = self.runs_in(box)
        band = np.repeat(bands, lengths)
        place = np.arange(lengths.sum()) + np.repeat(first - lengths.cumsum() + lengths, lengths)
        return np.sort(self.starts[band] + place % self.counts[band])

    def sample_points(self, sites: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """``count`` points in each site that stand for equal areas: arrays of (sites, count)."""
        west, south, east, north = (edge[:, None] for edge in self.bounds(sites))
        across, up = lattice(count)
        low, high = np.sin(np.radians(south)), np.sin(np.radians(north))
        return west + across * (east - west), np.degrees(np.arcsin(low + up * (high - low)))


def lattice(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Points in the unit square, with no rows or columns for a straight contact to line up with."""
    steps = np.arange(count) + 0.5
    return steps * (np.sqrt(5) - 1) / 2 % 1, steps / count
