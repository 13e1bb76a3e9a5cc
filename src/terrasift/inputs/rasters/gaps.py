"""Which stored values of a grid stand for no value: one rule for DEMs, layers and arrays."""

from dataclasses import dataclass, replace

import numpy as np
from rasterio.io import DatasetReader

from terrasift.inputs.rasters.raster import Placement, read_window

# Programs write these for a gap without saying so. Single precision rounds the largest up.
FILLS = (-32768, -32767, 65535, -(2**31), 1 - 2**31, 2**31 - 1, 2**31, 2**32 - 1, 2**32)
# A scaled grid passes through these, as LOLA's half metres do through -9999.
UNSCALED_FILLS = (32767, -9999, -99999, -999999)
# These are fills only where they lie far from the file's other values.
DOUBTFUL_FILLS, DOUBTFUL_BYTES = (*UNSCALED_FILLS, -999, 9999, 99999, 999999), (-128, 255)
BEYOND_ANY_VALUE = 1e19
PROBED_ROWS, PROBED_WHOLE_PX = 9, 2**16
# Fewer distinct values than this are classes or flags, among which any may fill the border.
LEAST_DISTINCT = 20
LEAST_ON_OUTLINE, LEAST_EXCESS, LEAST_CLIFF = 6, 10, 4
REACH_PX = 4


@dataclass(frozen=True)
class Gaps:
    """The stored values that are ``fills``, and that of a ``margin``, as gdalwarp leaves of 0.

    The ``doubtful`` values and the margin's are kept where the ground passes through them.
    ``is_rounded`` says that the values are whole numbers.
    """

    fills: tuple[float, ...] = ()
    doubtful: tuple[float, ...] = ()
    margin: float | None = None
    is_rounded: bool = False
    largest: float = BEYOND_ANY_VALUE

    @classmethod
    def of(cls, rows: np.ndarray, scale: float = 1, largest: float = BEYOND_ANY_VALUE) -> "Gaps":
        """From stored ``rows``, perhaps masked, that run from a grid's top to its bottom."""
        sure = UNSCALED_FILLS * (scale == 1) + (32767,) * (rows.dtype == np.int16)
        values = cls(sure, largest=largest).without_fills(rows)
        doubtful: tuple[int, ...] = DOUBTFUL_BYTES if rows.itemsize == 1 else DOUBTFUL_FILLS
        known = values[~np.isnan(values)]
        if rows.itemsize > 1 and len(np.unique(known)) >= LEAST_DISTINCT:
            doubtful += (0,)
        others = known[(known[:, None] != doubtful).all(axis=1)]
        low, high = others.min(initial=np.inf), others.max(initial=-np.inf)
        far = [f for f in doubtful if high > low and not 2 * low - high <= f <= 2 * high - low]
        if len(others) < len(known):
            values[np.isin(values, [fill for fill in far if fill])] = np.nan
        is_rounded = rows.dtype.kind != "f" or bool(others.size and not (others % 1).any())
        return cls(sure, tuple(far), _margin(values), is_rounded, largest)

    def without_fills(self, stored: np.ndarray) -> np.ndarray:
        """As float64, with NaN for what is a gap wherever it lies."""
        return self._without_fills(stored, *_limits(stored))

    def applied(self, stored: np.ndarray) -> np.ndarray:
        """A grid as float64, with NaN in every gap."""
        low, high = _limits(stored)
        values = self._without_fills(stored, low, high)
        for fill in self.unsure:
            if low <= fill <= high:
                values[_in_margin(values, fill, self.is_rounded)] = np.nan
        return values

    def _without_fills(self, stored: np.ndarray, low: float, high: float) -> np.ndarray:
        values = np.ma.getdata(stored).astype(np.float64)
        if np.ma.is_masked(stored):
            values[np.ma.getmask(stored)] = np.nan
        if max(-low, high) >= self.largest:
            values[np.abs(values) >= self.largest] = np.nan
        for fill in (*FILLS, *self.fills):
            if low <= fill <= high:
                values[values == fill] = np.nan
        return values

    @property
    def unsure(self) -> tuple[float, ...]:
        """The doubtful values, and the margin's."""
        return self.doubtful if self.margin is None else (self.margin, *self.doubtful)

    def read(
        self,
        dataset: DatasetReader,
        placement: Placement,
        rows: range,
        columns: range,
        shape: tuple[int, int] | None = None,
        band: int = 1,
    ) -> np.ndarray:
        """A window of stored values, north up, with NaN in every gap."""
        if not self.unsure or shape:
            return self.applied(read_window(dataset, placement, rows, columns, shape, band))
        down, across = (
            range(max(wanted.start - REACH_PX, 0), min(wanted.stop + REACH_PX, size))
            for wanted, size in ((rows, placement.height), (columns, placement.width))
        )
        values = self.applied(read_window(dataset, placement, down, across, band=band))
        top, left = rows.start - down.start, columns.start - across.start
        return values[top : top + len(rows), left : left + len(columns)]

    def notes(self, name: str) -> list[str]:
        """What a user might not expect of the file called ``name``."""
        if self.margin is None:
            return []
        return [
            f"{name} has a margin or a hole in which every value is {self.margin:g}, read as a gap."
        ]


def with_gaps(values: np.ndarray, largest: float = BEYOND_ANY_VALUE) -> np.ndarray:
    """Values in memory as float64, with NaN in every gap. Only a grid can have a margin."""
    if values.ndim != 2:
        gaps = Gaps.of(values.reshape(1, -1), largest=largest)
        return replace(gaps, fills=(*gaps.fills, *filter(None, gaps.doubtful))).without_fills(
            values
        )
    return Gaps.of(values[_probed(0, len(values) - 1)], largest=largest).applied(values)


def probed_rows(dataset: DatasetReader, grid: Placement, band: int = 1) -> np.ma.MaskedArray:
    """A few whole rows from top to bottom, but none at a pole, where any grid is constant."""
    first, last = (
        int(not grid.projected and abs(edge) > 90 - 2 * grid.step_y and grid.height > PROBED_ROWS)
        for edge in (grid.top, grid.top - grid.height * grid.step_y)
    )
    rows, across = _probed(first, grid.height - 1 - last), range(grid.width)
    if grid.height * grid.width <= PROBED_WHOLE_PX:
        return read_window(dataset, grid, range(grid.height), across, band=band)[rows]
    return np.ma.concatenate(
        [read_window(dataset, grid, range(r, r + 1), across, band=band) for r in rows]
    )


def _limits(stored: np.ndarray) -> tuple[float, float]:
    """The lowest and highest value, masked or not. They spare a search for fills beyond them."""
    values = np.ma.getdata(stored)
    if not values.size:
        return np.inf, -np.inf
    if values.dtype.kind != "f":
        return float(values.min()), float(values.max())
    return float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))


def _probed(first: int, last: int) -> list[int]:
    return sorted({first + (last - first) * i // (PROBED_ROWS - 1) for i in range(PROBED_ROWS)})


def _margin(rows: np.ndarray) -> float | None:
    """The commonest value on the outline, or else 0, if the rest does not lead up to it."""
    outline = np.concatenate([rows[0], rows[-1], rows[1:-1, 0], rows[1:-1, -1]])
    values, counts = np.unique(outline[~np.isnan(outline)], return_counts=True)
    if counts.max(initial=0) >= LEAST_ON_OUTLINE and _is_fill(rows, values[counts.argmax()]):
        return float(values[counts.argmax()])
    return 0.0 if (rows == 0).sum() >= LEAST_ON_OUTLINE and _is_fill(rows, 0) else None


def _is_fill(rows: np.ndarray, value: float) -> bool:
    values, counts = np.unique(rows[~np.isnan(rows)], return_counts=True)
    if len(values) < LEAST_DISTINCT:
        return False
    place, others = int(np.searchsorted(values, value)), values[values != value]
    low, high = others[0], others[-1]
    beside = np.delete(counts[max(place - 3, 0) : place + 4], min(place, 3))
    is_common = counts[place] >= LEAST_EXCESS * max(beside.max(), 1 if value == 0 else 3)
    apart = max(low - value, value - high)
    if apart > (high - low) * (0.25 if value == 0 else 1):
        return True
    # A true floor, such as a sea or ground with no dunes, does not end in a cliff.
    steps, is_value = np.abs(np.diff(rows)), rows == value
    at_edge = is_value[:, 1:] != is_value[:, :-1]
    usual, cliffs = steps[~at_edge & (steps > 0)], steps[at_edge & (steps > 0)]
    if not (is_common and usual.size):
        return False
    least = np.median(usual) * (LEAST_CLIFF if apart > 0 else LEAST_CLIFF / 2)
    return bool(np.median(cliffs if cliffs.size else np.abs(values - value)) > least)


def _in_margin(values: np.ndarray, margin: float, is_rounded: bool) -> np.ndarray:
    """The pixels that have the margin's value, but for those where the ground passes through it.

    Only values that are rounded to whole numbers do that. The answer for a pixel depends on those
    within ``REACH_PX`` of it.
    """
    equal = values == margin
    if not (is_rounded and equal.any()):
        return equal
    from scipy.ndimage import maximum_filter, minimum_filter

    other = ~equal & ~np.isnan(values)
    low = minimum_filter(np.where(other, values, np.inf), 3, mode="nearest")
    high = maximum_filter(np.where(other, values, -np.inf), 3, mode="nearest")
    slack = np.maximum(high - low, 2)
    beside_block = maximum_filter(minimum_filter(equal, 3, mode="nearest"), 2 * REACH_PX - 1)
    return equal & (beside_block | (margin < low - slack) | (margin > high + slack))
