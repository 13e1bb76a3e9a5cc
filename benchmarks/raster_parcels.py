"""Parcels cut on a plain raster, where a peer can cut them too."""

import numpy as np

from terrasift.ground.parcels.superpixels import cut


def sides_on_raster(valid: np.ndarray) -> np.ndarray:
    """For the ``valid`` cells, row by row, the one on each side, or -1."""
    rows = np.full(np.add(valid.shape, 2), -1, np.int32)
    rows[1:-1, 1:-1][valid] = np.arange(valid.sum())
    shifted = rows[1:-1, :-2], rows[1:-1, 2:], rows[:-2, 1:-1], rows[2:, 1:-1]
    return np.column_stack([each[valid] for each in shifted])


def cut_raster(values: np.ndarray, width_cells: float) -> np.ndarray:
    """The parcel, from 0, of each cell of (rows, columns, values). It is -1 where one is NaN."""
    valid = ~np.isnan(values).any(axis=-1)
    positions = (np.argwhere(valid) + 0.5) / width_cells
    seeds = np.ones(np.ceil(np.divide(valid.shape, width_cells)).astype(int) + 1, bool)
    home = np.ravel_multi_index(tuple(positions.astype(int).T), seeds.shape)
    found = cut(
        values[valid], positions, sides_on_raster(valid), home, sides_on_raster(seeds), width_cells
    )
    numbers = np.cumsum(np.bincount(found + 1)[1:] > 0) - 1
    labels = np.full(valid.shape, -1, np.int32)
    labels[valid] = np.append(numbers, -1)[found]
    return labels
