"""Whether places on Mars are put in the right province, by the map's units and the relief.

Usage: python -m benchmarks.place_names DATA [--places N] [--seed N]. What each province is made of
is model-labelled, from general knowledge of Mars, and owes nothing to the gazetteer's boxes.
"""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import rasterio

from terrasift.ground.sites.place_names import place_name
from terrasift.inputs.maps.geology import open_map
from terrasift.inputs.tables.names import read_names

RADIUS_KM, SIZE_KM = 3396.19, 180
# Patterns of the symbols of SIM 3292. Impact units and aprons lie in any province.
ANYWHERE = r"AHi|\w+a"
LOWLAND, HIGHLAND, VOLCANIC = r"mAl|lHl", r"\w+h[uem]?", r"\w+v[ef]?"
TRANSITION, BASIN, POLAR = r"\w+t[uo]?", r"\w+b", r"\w+p[cdue]?"


@dataclass(frozen=True)
class Province:
    """The ``names`` that match are on these ``units``, and between these heights."""

    names: str
    units: tuple[str, ...]
    lowest_m: float
    highest_m: float

    def fits(self, unit: str, height_m: float) -> bool:
        """Whether ground of this unit and height could be in it."""
        is_own = re.fullmatch("|".join([ANYWHERE, *self.units]), unit)
        return bool(is_own) and self.lowest_m <= height_m <= self.highest_m


# The first that matches counts. Highlands have old lavas in their hollows.
PROVINCES = (
    Province("Hellas|Argyre|Coronae", (BASIN, "HNhu"), -8500, -1000),
    Province("Eridania", (HIGHLAND, VOLCANIC), -1000, 3000),
    Province("Utopia", (LOWLAND, VOLCANIC, "eAb"), -7000, -1500),
    Province("Planitia", (LOWLAND, TRANSITION, VOLCANIC), -7000, -1500),
    Province("Boreum|Australe|Olympia|Angustum", (POLAR,), -5500, 5500),
    Province("Sisyphi|Argentea|Parva|Promethei Planum", (POLAR, HIGHLAND), -500, 4000),
    Province("Aeolis|Zephyria|Lucus|Nepenthes", (TRANSITION,), -4000, 1000),
    Province("Syrtis|Hesperia|Solis|Sinai|Syria|Daedalia|Malea", (VOLCANIC,), -500, 9000),
    Province("Planum", (HIGHLAND, VOLCANIC), -2500, 7000),
    Province("Terra", (HIGHLAND, "lNv|eHv|Nve"), -3500, 6000),
)


def checked_places(data: Path, lon: np.ndarray, lat: np.ndarray) -> pd.DataFrame:
    """Each one's name, unit and height, the province that it is put in, and whether that fits."""
    names = read_names(data / "mars/iau_names.csv", "Mars")
    geology = open_map(data / "mars/sim3292_rebuilt.gpkg")
    with rasterio.open(data / "mars/mola_8ppd.tif") as dem:
        heights = dem.read(1)
    per_degree = len(heights) / 180
    table = pd.DataFrame({"lon": lon, "lat": lat})
    table["unit"] = [geology.units[code].symbol for code in geology.units_at(lon, lat)]
    table["height_m"] = heights[
        ((90 - lat) * per_degree).astype(int), (lon * per_degree).astype(int)
    ]
    table["place"] = [
        place_name(names, *at, RADIUS_KM, SIZE_KM) for at in zip(lon, lat, strict=True)
    ]
    provinces = "|".join(map(re.escape, names.name[names.is_province]))
    table["province"] = table["place"].str.extract(f"({provinces})")[0].fillna("")
    table["fits"] = [
        not row.province or _kind_of(row.province).fits(row.unit, row.height_m)
        for row in table.itertuples()
    ]
    return table


def random_places(count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Evenly by area."""
    east, up = np.random.default_rng(seed).random((2, count))
    return 360 * east, np.degrees(np.arcsin(2 * up - 1))


def _kind_of(name: str) -> Province:
    return next(each for each in PROVINCES if re.search(each.names, name))


def main() -> None:
    """Print the places, or of many only those that do not fit."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--places", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    table = checked_places(given.data, *random_places(given.places, given.seed))
    shown = table if len(table) <= 50 else table[~table["fits"]]
    print(shown.drop(columns="province").round(1).to_string(index=False))
    print(
        f"Of {len(table)} places, {(table['place'] != '').sum()} are named, and "
        f"{(table['province'] != '').sum()} are put in a province. "
        f"{(~table['fits']).sum()} of those are on ground that is not typical of it."
    )


if __name__ == "__main__":
    main()
