"""Writing a GeoPackage, with its own styles for QGIS."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import geopandas as gpd
import pandas as pd
import pyogrio
from pyproj import CRS

from terrasift.ground.outlines.longitudes import framed, from_west
from terrasift.inputs.rasters.dem import SYNTHETIC_TAG
from terrasift.pages.folder import SYNTHETIC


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
        _write(
            gpd.GeoDataFrame(table, geometry=gpd.GeoSeries(shapes, table.index), crs=self.crs),
            self.path,
            layer=name,
            geometry_type=kind,
            promote_to_multi=kind.startswith("Multi"),
            layer_metadata={SYNTHETIC_TAG: SYNTHETIC} if self.synthetic else None,
            dataset_options={"VERSION": "1.2"},
        )

    def add_styles(self, styles: Mapping[str, str]) -> None:
        """The QML with which QGIS opens each of these layers."""
        table = {
            "f_table_catalog": "",
            "f_table_schema": "",
            "f_table_name": list(styles),
            "f_geometry_column": "geom",
            "styleName": "terrasift",
            "styleQML": list(styles.values()),
            "styleSLD": "",
            "useAsDefault": True,
            "description": "The colours of the report",
            "owner": "",
            "ui": "",
            "update_time": pd.Series([pd.NaT] * len(styles), dtype="datetime64[ms]"),
        }
        _write(pd.DataFrame(table), self.path, layer="layer_styles", layer_options={"FID": "id"})


def _write(table: pd.DataFrame, path: Path, **options: Any) -> None:
    """With a fixed date, so that the same results make the same file."""
    pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": "2000-01-01T00:00:00.000Z"})
    try:
        pyogrio.write_dataframe(table, path, driver="GPKG", **options)
    finally:
        pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": None})
