"""Whether a saved model notices a DEM of another texture, and which features carry over.

Usage: python -m benchmarks.new_tiles DATA, where DATA holds the folders mars and moon_fine.
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.studies import measured, options, space_for
from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.model_file import write_model
from terrasift.clusters.options import ClusterOptions
from terrasift.ground.features.record import Features
from terrasift.ground.terrain.fine_texture import TELLING_SHIFT, FineTexture
from terrasift.search.compare.compare_studies import feature_agreement
from terrasift.search.compare.shared_ground import shared_rows
from terrasift.search.compare.transfer import transferable

GALE = ("mars/regional/gale_ctx_a.tif", "mars/regional/gale_ctx_b.tif")
OTHERS = ("mars/regional/arsia_ctx.tif", "mars/regional/korolev_128ppd.tif", "mars/mola_8ppd.tif")


def halves(features: Features) -> list[np.ndarray]:
    """The western, eastern, southern and northern half of the sites."""
    lower = [axis < np.median(axis) for axis in (features.lon, features.lat)]
    return [half for each in lower for half in (each, ~each)]


def shifts_between_halves(features: Features) -> list[float]:
    """How far each half lies off the other's line."""
    parts = [
        [{name: v[rows] for name, v in features.values.items()} for rows in (half, ~half)]
        for half in halves(features)
    ]
    return [FineTexture.of(own).shift(other) for own, other in parts]


def kept_share(first: Features, second: Features, chosen_on: np.ndarray | None) -> float:
    """Of the other shared sites, those that three clusters of the first give one number on both.

    The features are those that transfer on the shared sites ``chosen_on``, or else the default.
    """
    rows, use = shared_rows(first.footprints(), second.footprints()), []
    if chosen_on is not None:
        table = feature_agreement(first, second, (rows[0][chosen_on], rows[1][chosen_on]))
        use = transferable(table.set_index("feature")["concordance"])
        rows = rows[0][~chosen_on], rows[1][~chosen_on]
    chosen = options(
        ClusterOptions, clustering__k=[3], clustering__methods=["kmeans"], features__use=use
    )
    own, model = cluster_sites(first, space_for(first), chosen, 1)
    with TemporaryDirectory() as folder:
        write_model(model, path := Path(folder, "model.nc"))
        other, _ = cluster_sites(second, space_for(second), replace(chosen, model=str(path)), 1)
    return float(np.mean(own.labels[rows[0]] == other.labels[rows[1]]))


def main(data: Path) -> None:
    """Print the shifts, and the shares that keep their cluster."""
    print(f"A shift beyond {TELLING_SHIFT} gets the warning.")
    for size_km in (None, 0.35, 0.75, 1.0, 0.5):
        first, second = (measured(data / name, sites__size_km=size_km)[0] for name in GALE)
        pair = [
            FineTexture.of(a.values).shift(b.values) for a, b in ((first, second), (second, first))
        ]
        own = np.abs([*shifts_between_halves(first), *shifts_between_halves(second)]).max()
        print(f"Gale, {first.dem.scale.size_km} km: the pair {np.round(pair, 3)}, halves {own:.3f}")
    for name in (*OTHERS, "moon/ldem_4.lbl"):
        print(f"{name}: halves {np.round(shifts_between_halves(measured(data / name)[0]), 3)}")
    rows = shared_rows(first.footprints(), second.footprints())[0]
    print(f"{len(rows)} shared sites; default features: {kept_share(first, second, None):.0%} kept")
    splits = {
        "random halves": [
            np.random.default_rng(s).random(len(rows)) < 0.5 for s in range(100, 110)
        ],
        "west, east, south, north": [
            side(axis[rows], np.median(axis[rows]))
            for axis in (first.lon, first.lat)
            for side in (np.less, np.greater_equal)
        ],
    }
    for name, each in splits.items():
        print(f"chosen on {name}: {np.round([kept_share(first, second, h) for h in each], 2)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
