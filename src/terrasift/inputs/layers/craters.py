"""The catalogue of the setting ``craters``: positions, and diameters in kilometres."""

from dataclasses import dataclass

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.body import Body
from terrasift.inputs.coordinates import extent_of_points
from terrasift.inputs.layers.catalogue import Catalogue
from terrasift.inputs.layers.crater_source import CraterSource
from terrasift.inputs.layers.reading import read_layer
from terrasift.inputs.tables.sizes import METRES

# Even saturated ground is not covered by its craters so many times over.
MOST_COVER = 5


@dataclass(frozen=True)
class Craters:
    """Their centres, in degrees east from 0 to 360 and north."""

    lon: np.ndarray
    lat: np.ndarray
    diameter_km: np.ndarray
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.lon)

    def __getitem__(self, which: np.ndarray) -> "Craters":
        return Craters(self.lon[which], self.lat[which], self.diameter_km[which], self.notes)


def read_craters(source: CraterSource, body: Body) -> Craters:
    """Every crater that has a diameter, from any file that a layer's catalogue may be."""
    catalogue = read_layer(source.as_layer(), body)
    assert isinstance(catalogue, Catalogue)
    lon, lat, sizes = map(np.concatenate, zip(*catalogue.parts, strict=True))
    has_size = sizes > 0
    notes = list(catalogue.notes)
    if missing := np.count_nonzero(~has_size):
        notes.append(f"Left out of the catalogue for want of a diameter: {missing:,} of its rows.")
    unit = catalogue.size_units or source.units
    # Rounded, so that 2000 m is no less than 2 km.
    diameter_km = (sizes * METRES[unit or "km"] / METRES["km"]).round(9)
    craters = Craters(lon, lat, diameter_km, tuple(notes))[has_size]
    if not unit and _are_too_large(craters, body):
        raise InputError(
            f"{source.path}: its diameters run up to {craters.diameter_km.max():g}, which is too "
            "large for kilometres, and it states no unit. If they are metres, set craters.units "
            "to m."
        )
    return craters


def _are_too_large(craters: Craters, body: Body) -> bool:
    """Whether they could not fit on the body, or on the ground that their centres span."""
    radius_km = body.radius_m / 1000
    box = extent_of_points(craters.lon, craters.lat)
    height = np.sin(np.radians(box.north)) - np.sin(np.radians(box.south))
    spanned_km2 = np.radians(box.east - box.west) * height * radius_km**2
    # By the median, as one basin may truly be larger than all the ground that was counted.
    covered_km2 = len(craters) * np.pi / 4 * np.median(craters.diameter_km) ** 2
    is_crowded = 0 < MOST_COVER * spanned_km2 < covered_km2
    return bool(is_crowded or craters.diameter_km.max() > np.pi * radius_km)
