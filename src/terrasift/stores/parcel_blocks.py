"""What one job of cutting parcels finds."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class CutBlock:
    """The cells of one block as runs, and the sums over them. Parcels are named by their seeds.

    ``sums``, ``extremes_m`` and ``layer_sums`` have a row for each of ``seeds``. The last holds the
    total and the count of each raster layer, as (seeds, layers, 2). A layer ``is_followed``
    if it is fine enough to draw edges.
    """

    run_first: np.ndarray
    run_length: np.ndarray
    run_seed: np.ndarray
    touching: np.ndarray
    seeds: np.ndarray
    sums: np.ndarray
    extremes_m: np.ndarray
    layer_sums: np.ndarray
    is_followed: np.ndarray
