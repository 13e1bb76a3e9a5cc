"""Regions that are made of craters, as a map's units of crater materials are.

Each outcrop of such a unit has one large crater, however young it is. And the ground round it has
lost that crater, however old it is. So large craters date neither.
"""

import numpy as np
from pyproj import Geod

from terrasift.ages.counting import CrateredGround, Regions

# A crater is its own outcrop if, of so many bearings, most are in the region just outside its rim,
# and few beyond its ejecta. Lava that only floods an old crater's floor fails the first test.
BEARINGS, RIM_RADII, FEWEST_AT_RIM, OUTCROP_RADII, MOST_BEYOND = 8, 1.1, 6, 4, 2
# A region is made of craters if this share of its large ones are so, and fill this much of it.
LEAST_HOST_SHARE, LEAST_HOSTED_GROUND, MOST_PROBED = 0.2, 0.06, 200
# Other units miss them if such units hold this much more of the large craters than of the ground.
LEAST_TAKEN_SHARE = 0.1


def is_made_of_craters(
    ground: CrateredGround, regions: Regions, label: int, large_km: float
) -> bool:
    """Judged by its craters of ``large_km`` and more."""
    first = np.searchsorted(ground.craters.diameter_km, large_km)
    large = first + np.flatnonzero(regions.of_crater[first:] == label)
    if not len(large):
        return False
    probed = ground.craters[np.repeat(large[:: len(large) // MOST_PROBED + 1], BEARINGS)]
    bearings = np.arange(len(probed)) % BEARINGS * 360 / BEARINGS
    sphere = Geod(a=ground.parcels.radius_m / 1000, f=0)

    def labels_at(radii: float) -> np.ndarray:
        """Beyond the study, nothing shows that the outcrop has ended."""
        lon, lat, _ = sphere.fwd(probed.lon, probed.lat, bearings, radii * probed.diameter_km / 2)
        rows = ground.samples.rows_at(lon, lat).reshape(-1, BEARINGS)
        return np.where(rows >= 0, regions.of_sample[rows], label)

    has_rim = (labels_at(RIM_RADII) == label).sum(axis=1) >= FEWEST_AT_RIM
    is_host = has_rim & ((labels_at(OUTCROP_RADII) == label).sum(axis=1) <= MOST_BEYOND)
    floors_km2 = np.pi / 4 * probed.diameter_km[::BEARINGS] ** 2
    hosted = len(large) * np.mean(np.where(is_host, floors_km2, 0)) / regions.whole_km2[label]
    return bool(is_host.mean() >= LEAST_HOST_SHARE and hosted >= LEAST_HOSTED_GROUND)


def takes_large_craters(
    ground: CrateredGround, units: Regions, of_craters: list[int], large_km: float
) -> bool:
    """Whether the units that are ``of_craters`` leave the others short of large ones."""
    if not of_craters:
        return False
    of_large = units.of_crater[(ground.craters.diameter_km >= large_km) & (units.of_crater >= 0)]
    of_ground = units.of_sample[ground.is_covered & (units.of_sample >= 0)]
    taken = np.isin(of_large, of_craters).mean() - np.isin(of_ground, of_craters).mean()
    return bool(taken >= LEAST_TAKEN_SHARE)
