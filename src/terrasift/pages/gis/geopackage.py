"""Writing a new GeoPackage of results, with its own styles for QGIS."""

import errno
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import geopandas as gpd
import pandas as pd
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from terrasift.ground.outlines.longitudes import framed, from_west
from terrasift.inputs.rasters.dem import SYNTHETIC_TAG
from terrasift.pages.folder import SYNTHETIC
from terrasift.pages.gis.database import FIXED_DATE, changing, without_authority
from terrasift.pages.gis.styles import Style, keep_styles

# GDAL passes on SQLite's words, or only says at which step it failed.
NO_ROOM = r"disk is full|disk I/O error|Failed to commit|no such table|unable to open database"


@dataclass(frozen=True)
class GeoPackage:
    """With a ``west``, every shape and ``lon`` is given longitudes from there to 360 further."""

    path: Path
    crs: CRS
    west: float | None
    synthetic: bool

    def add(self, name: str, kind: str, table: pd.DataFrame, shapes: Any) -> None:
        """Write a layer. ``kind`` is that of its geometry."""
        if self.west is not None:
            shapes = framed(shapes, self.west)
            if "lon" in table:
                table = table.assign(lon=from_west(table["lon"].to_numpy(float), self.west))
        geometry = gpd.GeoSeries(shapes, table.index)
        pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": FIXED_DATE})
        try:
            pyogrio.write_dataframe(
                gpd.GeoDataFrame(table, geometry=geometry, crs=without_authority(self.crs)),
                self.path,
                driver="GPKG",
                layer=name,
                geometry_type=kind,
                promote_to_multi=kind.startswith("Multi"),
                layer_metadata={SYNTHETIC_TAG: SYNTHETIC} if self.synthetic else None,
                dataset_options={"VERSION": "1.2"},
            )
        except (DataSourceError, DataLayerError) as error:
            if not re.search(NO_ROOM, str(error)):
                raise
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.path)) from error
        finally:
            pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": None})

    def add_styles(self, styles: Mapping[str, Style]) -> None:
        """With which QGIS opens each of these layers, of those that it has."""
        with changing(self.path) as database:
            keep_styles(database, {name: s for name, s in styles.items() if database.has(name)})
