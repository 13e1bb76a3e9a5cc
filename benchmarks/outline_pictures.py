"""The clusters' outlines over the relief of four well-known places, for the eye to judge.

Usage: python -m benchmarks.outline_pictures DATA FOLDER. The README has the first picture.
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import shapely

from benchmarks.outline_fit import K, clusters_of
from benchmarks.studies import measured, parcels_for
from terrasift.ground.outlines.polygons import Polygons, polygons_of_parcels
from terrasift.ground.parcels.record import Parcels
from terrasift.inputs.rasters.dem import Tile
from terrasift.pages.figures.palette import BARE, channels, cluster_colour
from terrasift.pages.maps.backdrop import read_backdrop
from terrasift.pages.maps.shapes import FULL_SIDE, lines_on, painted
from terrasift.pages.maps.views import View
from terrasift.pages.text.formats import round_below, span

# The longitude and latitude of each, and the picture's width and height in degrees of arc.
PLACES = {
    "mars/mola_8ppd.tif": {
        "valles-marineris": (293, -6, 76, 34),
        "olympus-mons": (224, 21, 36, 30),
    },
    "moon_fine/gld100_16ppd.tif": {"mare-crisium": (59, 17, 36, 30)},
    "mars/regional/gale_ctx_a.tif": {"gale": (137.38, -4.74, 0.36, 0.32)},
}
PIXELS = 1400


def picture(
    tiles: list[Tile], parcels: Parcels, drawn: Polygons, place: tuple[float, ...], path: Path
) -> None:
    """Shaded relief in the clusters' colours, with their outlines and a scale bar."""
    wide, tall = np.radians(place[2:]) / 2
    view = View("place", "", "laea", *place[:2], (-wide, wide, -tall, tall), 2 * wide / PIXELS)
    backdrop, (rows, columns) = read_backdrop(view, tiles), view.shape
    near = shapely.clip_by_rect(drawn.shapes, *_box(place))
    codes = painted(view, near, drawn.labels)
    tint = np.array([channels(c) for c in (*map(cluster_colour, range(K + 1)), BARE)])[codes]
    shade = np.where(backdrop.blank, 1, (backdrop.light / 165).clip(0, 1))[..., None]
    axes = plt.figure(figsize=(columns / 100, rows / 100)).add_axes((0, 0, 1, 1))
    axes.imshow((shade * (0.62 + 0.45 * tint / 255)).clip(0, 1), extent=(0, 1, 1, 0))
    lines = lines_on(view, near, drawn.labels)
    for line in np.split(lines["points"] / FULL_SIDE, lines["starts"][1:-1]):
        axes.plot(*line.T, color="black", linewidth=1.1)
    width_km = 2 * wide * parcels.radius_m / 1000
    bar_km = round_below(width_km / 6)
    axes.plot([0.02, 0.02 + bar_km / width_km], [0.96, 0.96], color="black", linewidth=4)
    axes.text(0.02, 0.945, span(bar_km), fontsize=15)
    axes.set(xlim=(0.003, 0.997), ylim=(0.997, 0.003), aspect="auto")
    axes.set_axis_off()
    plt.savefig(path, dpi=100, pil_kwargs={"quality": 80})


def _box(place: tuple[float, ...]) -> tuple[float, ...]:
    lon, lat, wide, tall = place
    return lon - wide, lat - tall, lon + wide, lat + tall


def main(data: Path, folder: Path) -> None:
    """Write a JPEG of each place."""
    folder.mkdir(exist_ok=True)
    for dem, places in PLACES.items():
        features, plan = measured(data / dem)
        parcels = parcels_for(features, plan)
        drawn = polygons_of_parcels(parcels.ground, parcels.carry(clusters_of(features, K)), 0)
        for name, place in places.items():
            picture(plan.tiles, parcels, drawn, place, folder / f"{name}.jpg")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
