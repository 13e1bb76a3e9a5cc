"""A grid saved as a table, with a row for each cell."""

from dataclasses import dataclass

import numpy as np

from terrasift.inputs.coordinates import Extent, extent_of_points

# Coordinates are often saved with few decimals, as thirds of a degree are.
STEP_WITHIN, LEAST_REGULAR_SHARE, LEAST_ACROSS = 0.15, 0.8, 3
# Bands are told apart by adding this to their longitudes.
BAND = 1000.0


@dataclass(frozen=True)
class TableGrid:
    """Cells in even bands of latitude. Each band has its own step, as in an equal-area grid.

    ``keys`` place the cells in order, and ``rows`` are theirs in the table.
    """

    lats: np.ndarray
    step_lat: float
    steps_lon: np.ndarray
    keys: np.ndarray
    rows: np.ndarray

    def rows_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The row of the cell that holds each point, or -1."""
        band = np.searchsorted((self.lats[1:] + self.lats[:-1]) / 2, lat)
        lon, reach = lon % 360, (1 + STEP_WITHIN / 2) / 2
        first, stop = (np.searchsorted(self.keys, BAND * each) for each in (band, band + 1))
        after = np.searchsorted(self.keys, BAND * band + lon)
        # A band's last cell lies before its first, across the seam.
        cells = first + (np.array([after - 1, after]) - first) % (stop - first)
        apart = np.abs((self.keys[cells] - BAND * band - lon + 180) % 360 - 180)
        inside = apart.min(axis=0) <= reach * self.steps_lon[band]
        inside &= np.abs(lat - self.lats[band]) <= reach * self.step_lat
        return np.where(inside, self.rows[np.where(apart[0] < apart[1], *cells)], -1)

    def extent(self) -> Extent:
        """The box that holds the cells' centres."""
        return extent_of_points(self.keys % BAND, self.lats)


def could_be_grid(lon: np.ndarray, lat: np.ndarray) -> bool:
    """From some rows alone: whether they share their latitudes or longitudes as cells do."""
    return LEAST_ACROSS * min(len(np.unique(lon)), len(np.unique(lat))) <= len(lon)


def grid_of(lon: np.ndarray, lat: np.ndarray) -> TableGrid | None:
    """None unless most points are one step from the next, and none is repeated.

    A catalogue with rounded positions is one or the other, but never both.
    """
    lats = np.unique(lat.round(6))
    if len(lats) < LEAST_ACROSS or len(lon) < LEAST_ACROSS * len(lats):
        return None
    keys = BAND * np.searchsorted(lats, lat.round(6)) + lon.round(6) % 360
    keys, rows = np.unique(keys, return_index=True)
    # A grid from 0 to 360 has its first column twice.
    if len(lon) - len(keys) > len(lats):
        return None
    bands = np.split(keys, np.searchsorted(keys, BAND * np.arange(1, len(lats))))
    steps, regular = np.array([_usual_step(band) for band in bands]).T
    step_lat, even = _usual_step(lats)
    is_regular = regular.sum() >= LEAST_REGULAR_SHARE * (len(keys) - len(lats))
    if not is_regular or even < LEAST_REGULAR_SHARE * (len(lats) - 3):
        return None
    # Bands differ in step only if they circle the body; otherwise a wide step is a gap.
    circles = np.abs(steps * [len(band) for band in bands] - 360) < STEP_WITHIN * steps + 3
    usual = np.median(steps[regular > 0])
    return TableGrid(lats, step_lat, np.where(circles, steps, usual), keys, rows)


def _usual_step(ordered: np.ndarray) -> tuple[float, int]:
    """The usual distance from one to the next, and how many are that far apart."""
    if len(ordered) < 2:
        return 360.0, 0
    steps = np.diff(ordered)
    usual = steps[np.abs(steps / np.quantile(steps, 0.4, method="lower") - 1) <= STEP_WITHIN]
    return float(usual.mean()), len(usual)
