"""From a DEM and layers to what is measured of the ground."""
