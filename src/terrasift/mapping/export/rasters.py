"""A draft's units and probabilities as GeoTIFFs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from terrasift.inputs.maps.drafted import NOT_INDEPENDENT
from terrasift.mapping.draft.record import Draft
from terrasift.mapping.labels.record import UNMAPPED_ID
from terrasift.pages.figures.palette import RAMP, heat_colour
from terrasift.pages.gis.geotiff import NODATA, RasterGrid, raster_grid, write_geotiff
from terrasift.pages.gis.styles import Symbol, raster_style
from terrasift.study.saved_ground import body_of_study


@dataclass(frozen=True)
class DraftRasters:
    """Unit ids, and the percent chance that each is right, on the grid of clusters.tif."""

    grid: RasterGrid
    ids: np.ndarray
    percent: np.ndarray

    @classmethod
    def of(cls, draft: Draft) -> "DraftRasters":
        """Burnt from the polygons, so that the two agree."""
        grid = raster_grid(draft.study.features)
        polygons = draft.polygons[draft.polygons["id"] != UNMAPPED_ID]
        holder = grid.burn(polygons["geometry"].to_numpy(), range(len(polygons)), len(polygons))
        ids = np.append(polygons["id"], NODATA).astype(np.uint8)[holder]
        percent = np.append(np.rint(100 * polygons["probability"]), NODATA).astype(np.uint8)[holder]
        is_drafted = np.append(polygons["feature"] < 0, False)
        # Where a smoothed outline strays into another unit's cell, the polygon's mean stands.
        own_ids = np.append(np.where(draft.probability < 1, draft.ids, -1), -1).astype(np.int16)
        own_percent = np.append(np.rint(100 * draft.probability).clip(0, 99), 0).astype(np.uint8)
        lon, lats = grid.centres()
        runs = draft.ground.runs
        bands = runs.grid.band_of(runs.grid.site_at(np.zeros(len(lats)), lats))
        for band in np.unique(bands):
            rows = slice(*np.searchsorted(bands, [band, band + 1]))
            under = runs.rows_at(lon, np.full(len(lon), lats[rows.start]))
            agrees = is_drafted[holder[rows]] & (own_ids[under] == ids[rows])
            percent[rows] = np.where(agrees, own_percent[under], percent[rows])
        return cls(grid, ids, percent)

    def write(self, draft: Draft, units: Path, probability: Path) -> None:
        """Each with its colours, and the units with their names in a style beside them."""
        place = self.grid.transform, body_of_study(draft.study).crs()
        by_id, synthetic = (
            dict(enumerate(draft.units_by_id[:UNMAPPED_ID])),
            draft.study.features.synthetic,
        )
        colours = {n: unit.colour for n, unit in by_id.items()}
        write_geotiff(units, self.ids, *place, "unit id", colours, synthetic, NOTE=NOT_INDEPENDENT)
        ramp = {n: heat_colour(n / 100, RAMP) for n in range(101)}
        write_geotiff(probability, self.percent, *place, "probability (%)", ramp, synthetic)
        symbols = [Symbol(n, unit.symbol, unit.colour) for n, unit in by_id.items()]
        units.with_suffix(".qml").write_text(raster_style(symbols), "utf-8")
