"""Writing one layer of a GeoPackage."""

from pathlib import Path
from typing import Any

import geopandas as gpd
import pandas as pd
import pyogrio

from terrasift.inputs.body import Body
from terrasift.inputs.rasters.dem import SYNTHETIC_TAG
from terrasift.report.folder import SYNTHETIC


def write_layer(
    path: Path, name: str, kind: str, table: pd.DataFrame, shapes: Any, body: Body, synthetic: bool
) -> None:
    """``kind`` is that of the geometry, which is in degrees."""
    pyogrio.write_dataframe(
        gpd.GeoDataFrame(table, geometry=gpd.GeoSeries(shapes, table.index), crs=body.crs()),
        path,
        layer=name,
        driver="GPKG",
        geometry_type=kind,
        promote_to_multi=kind != "Point",
        layer_metadata={SYNTHETIC_TAG: SYNTHETIC} if synthetic else None,
        dataset_options={"VERSION": "1.2"},
    )
