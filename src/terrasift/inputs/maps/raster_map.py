"""A geologic map stored as a raster of unit ids."""

from pathlib import Path

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.body import body_of
from terrasift.inputs.coordinates import Extent
from terrasift.inputs.layers.class_names import class_names
from terrasift.inputs.maps.legend import Legend
from terrasift.inputs.maps.unit import Unit
from terrasift.inputs.rasters.integrity import check_whole
from terrasift.inputs.rasters.raster import crs_of, data_bands, open_raster, place, read_window

MAX_PIXELS = 2**28
MAX_UNITS = 1000


class RasterMap:
    """Units by pixel. An unlisted 0 is unmapped.

    With no legend, a unit has the name that the file gives to its id, or else the id itself.
    """

    def __init__(self, path: Path, legend: Legend | None) -> None:
        with open_raster(path) as dataset:
            if data_bands(dataset) != 1:
                raise InputError(
                    f"{path}: has {dataset.count} bands. Give one band of unit ids, "
                    "not a picture of the map."
                )
            if dataset.width * dataset.height > MAX_PIXELS:
                raise InputError(
                    f"{path}: has more than {MAX_PIXELS:,} pixels. Give polygons or a coarser map."
                )
            crs = crs_of(dataset)
            self.body, self._placement = body_of(crs), place(dataset, crs)
            check_whole(dataset)
            stored = read_window(
                dataset, self._placement, range(dataset.height), range(dataset.width)
            )
            named = class_names(dataset)
            self.note = dataset.tags().get("NOTE", "")
        if stored.dtype.kind == "f":
            stored[~(np.abs(stored.data) < 1e30)] = np.ma.masked
        self._values = stored
        ids = np.unique(self._values.compressed())
        if len(ids) > MAX_UNITS or (ids % 1).any():
            raise InputError(
                f"{path}: holds {len(ids):,} different values, which do not look like unit ids. "
                f"Give a raster of at most {MAX_UNITS:,} whole numbers."
            )
        own = {i: named.get(i, str(i)) for i in map(int, ids) if i}
        symbols = legend.symbols_by_id() if legend else own
        if legend and (unlisted := [str(int(i)) for i in ids if i and int(i) not in symbols]):
            raise InputError(
                f"{legend.table.path}: does not list the ids {', '.join(unlisted[:10])} that "
                f"{path.name} holds. Add them, or set them to nodata in the map."
            )
        names = list(dict.fromkeys(symbols[int(i)] for i in ids if int(i) in symbols))
        if not names:
            raise InputError(f"{path}: holds no unit. Check that it is the map, and not empty.")
        self.units = [Unit(name) for name in names]
        self._ids = ids
        self._codes = np.array([names.index(symbols[i]) if i in symbols else -1 for i in ids])

    def extent(self) -> Extent:
        """The box in degrees that holds the map."""
        return self._placement.extent()

    def codes_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The index in ``units`` at each point, or -1."""
        inside, rows, columns = self._placement.cells_at(lon, lat)
        values, codes = self._values[rows, columns], np.full(len(lon), -1, dtype=np.int32)
        mapped = np.flatnonzero(inside)[~np.ma.getmaskarray(values)]
        codes[mapped] = self._codes[np.searchsorted(self._ids, values.compressed())]
        return codes
