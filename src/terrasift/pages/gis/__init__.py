"""Files for QGIS and ArcGIS."""
