"""The processor time of cutting parcels, beside scikit-image's SLIC and beside the features.

Usage: python -m benchmarks.parcel_speed DEM
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import rasterio
from scipy import ndimage
from skimage.segmentation import slic

from benchmarks.raster_parcels import cut_raster
from benchmarks.studies import measured, parcels_for
from terrasift.ground.parcels.layout import CELLS_ACROSS
from terrasift.ground.parcels.superpixels import COMPACTNESS, ROUNDS


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of several runs, so that compiling is left out."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def edge_values(dem: Path) -> np.ndarray:
    """Of cells two pixels wide, on the DEM's own grid, since the peer needs a flat raster."""
    with rasterio.open(dem) as raster:
        heights = raster.read(1, masked=True).astype("float32").filled(0)
    cells = ndimage.uniform_filter(heights, 2)[1::2, 1::2]
    values = np.hypot(*np.gradient(cells)), np.abs(ndimage.laplace(cells))
    return np.dstack([ndimage.median_filter(np.log(each + 1), 3) for each in values])


def left_within(values: np.ndarray, labels: np.ndarray) -> float:
    """The share of the values' variance that lies inside parcels."""
    means = [
        ndimage.mean(each, labels, np.arange(labels.max() + 1))
        for each in values.transpose(2, 0, 1)
    ]
    return float(
        ((values - np.column_stack(means)[labels]) ** 2).mean() / values.var(axis=(0, 1)).mean()
    )


def main(dem: Path) -> None:
    """Print each time. The peer runs with its own default of ten rounds, and with ours."""
    values, count = (found := edge_values(dem)), found[..., 0].size // CELLS_ACROSS**2
    # The peer scales its values to run from 0 to 1.
    same = {"compactness": COMPACTNESS / np.ptp(values), "convert2lab": False, "start_label": 0}
    for name, cutting in {
        "terrasift": lambda: cut_raster(values, CELLS_ACROSS),
        "scikit-image, 10 rounds": lambda: slic(values, count, **same),
        f"scikit-image, {ROUNDS} rounds": lambda: slic(values, count, max_num_iter=ROUNDS, **same),
    }.items():
        labels = cutting()
        print(
            f"{name}: {seconds(cutting):.3f} s for {labels.size:,} cells, {labels.max() + 1:,} "
            f"parcels, {left_within(values, labels):.1%} of the variance left inside them"
        )
    study = measured(dem)
    print(f"Features: {seconds(lambda: measured(dem), 1):.2f} s")
    print(f"Parcels, from the DEM to their file: {seconds(lambda: parcels_for(*study), 2):.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
