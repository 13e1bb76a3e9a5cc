"""How much of each parcel each mapped unit covers."""

import numpy as np
from scipy.sparse import coo_array, csr_array

from terrasift.audit.contacts.crossings import UnitsAt
from terrasift.ground.parcels.runs import Runs

RUNS_PER_PASS = 2**16


def unit_shares(ground: Runs, known: np.ndarray, unit_count: int, units_at: UnitsAt) -> csr_array:
    """As (parcels, units). The map is read at each cell, unless its parcel's unit is ``known``."""
    shares = whole_parcels(known, unit_count)
    cell_share = 1 / np.bincount(ground.parcel, ground.length)
    for start in range(0, len(ground.first), RUNS_PER_PASS):
        cells, parcel = ground.cells(slice(start, start + RUNS_PER_PASS))
        if (is_open := known[parcel] < 0).any():
            unit = units_at(*ground.grid.centres(cells[is_open]))
            parcel, unit = parcel[is_open][unit >= 0], unit[unit >= 0]
            shares += coo_array((cell_share[parcel], (parcel, unit)), shares.shape).tocsr()
    return shares


def whole_parcels(units: np.ndarray, unit_count: int) -> csr_array:
    """The shares of parcels that lie wholly in one unit, or in none where that is -1."""
    rows = np.flatnonzero(units >= 0)
    return csr_array((np.ones(len(rows)), (rows, units[rows])), (len(units), unit_count))


def share_of(shares: csr_array, units: np.ndarray) -> np.ndarray:
    """For each row, the share that one unit has of it. That is 0 for the unit -1."""
    return (shares * whole_parcels(units, shares.shape[1])).sum(axis=1)
